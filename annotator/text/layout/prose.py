"""A block's pieces as the sentence splitter reads them: with the layout resolved and the marks set aside."""

import re
from dataclasses import dataclass

import numpy as np

from annotator.arrays import offsets_of, ranges
from annotator.kernels.preparing import Scanner
from annotator.text.characters import Gap
from annotator.text.layout import marks
from annotator.text.layout.breaks import BOUNDARY, EVEN, LIKELY, WRAP
from annotator.text.parts import Part
from annotator.text.word_cache import BEGINS, CONTINUES, Pieces

MAX_NUMBER_PIECES = 10

_LIST_NUMBERS = re.compile(rf"(?:{marks.LIST_NUMBER.pattern}\s*){{1,3}}")
_EMOJI = Scanner(marks.EMOJI), Scanner(marks.EMOTICON)
_NOTES = Scanner(marks.NOTE_IN_BRACKETS), Scanner(marks.RAISED_NOTE), Scanner(marks.FLAT_NOTE)
_LINE_BREAK_TAG = Scanner(marks.LINE_BREAK_TAG)


@dataclass(slots=True)
class Prose:
    """The pieces that are not emoji or footnote marks. Every array has a value for each of them."""

    piece: np.ndarray
    """Its index among all pieces."""
    entry: np.ndarray
    opener: np.ndarray
    """The piece that would open a sentence here: this one, or a mark before it that opens the line."""
    gap: np.ndarray
    """The widest since the last piece of prose. `LINE` is a break that may be a boundary, or an emoji."""
    odds: np.ndarray
    """Of a boundary before it, as far as the layout shows."""
    follows_emoji: np.ndarray

    def __len__(self) -> int:
        return len(self.piece)


class _Places:
    """Finds pieces by their positions in the parts' texts, laid end to end."""

    def __init__(self, parts: list[Part], pieces: Pieces) -> None:
        self._texts = [part.text for part in parts]
        self._part_starts = offsets_of([len(text) for text in self._texts])[:-1].tolist()
        self.shifts = [start - part.start for start, part in zip(self._part_starts, parts, strict=True)]
        shift = np.array(self.shifts, np.int64)[pieces.part]
        self.starts, self.ends = pieces.start + shift, pieces.end + shift

    def search(self, *scanners: Scanner) -> np.ndarray:
        """The starts and the ends of their matches [2, n]."""
        spans = [
            (start + match.start(), start + match.end())
            for start, text in zip(self._part_starts, self._texts, strict=True)
            for scanner in scanners
            for match in scanner.matches(text)
        ]
        return np.array(spans, np.int64).reshape(-1, 2).T

    def pieces_of(self, *scanners: Scanner) -> np.ndarray:
        """The pieces that lie wholly inside a match."""
        starts, ends = self.search(*scanners)
        firsts = np.asarray(np.searchsorted(self.starts, starts))
        return ranges(firsts, np.maximum(np.searchsorted(self.ends, ends, "right") - firsts, 0))


def read_prose(parts: list[Part], pieces: Pieces) -> Prose:
    """Also rewrites `pieces.gap`: a wrap becomes a space, and a sure boundary a paragraph's."""
    places = _Places(parts, pieces)
    _apply_setting(parts, pieces)
    odds = _apply_breaks(parts, pieces, places)
    emoji = places.pieces_of(*_EMOJI)
    is_prose = np.ones(len(pieces), bool)
    is_prose[emoji] = False
    is_prose[places.pieces_of(*_NOTES)] = False
    kept = np.flatnonzero(is_prose)
    if not len(kept):
        return Prose(kept, pieces.entry[kept], kept, pieces.gap[kept], odds[kept], is_prose[kept])

    # Each piece of prose closes a run: the marks before it, and itself.
    run_starts, end = np.append(0, kept[:-1] + 1), kept[-1] + 1
    gap = np.where(pieces.starts_part, np.int8(Gap.PARAGRAPH), pieces.gap)
    leaders = np.flatnonzero(is_prose | (gap >= Gap.LINE))
    is_emoji = np.zeros(len(pieces), bool)
    is_emoji[emoji] = True
    gap[emoji] = np.maximum(gap[emoji], Gap.LINE)
    return Prose(
        piece=kept,
        entry=pieces.entry[kept],
        opener=leaders[np.searchsorted(leaders, run_starts)],
        gap=np.maximum.reduceat(gap[:end], run_starts),
        odds=np.nan_to_num(np.maximum.reduceat(odds[:end], run_starts), neginf=EVEN),
        follows_emoji=np.logical_or.reduceat(is_emoji[:end], run_starts),
    )


def ends_of_list_numbers(parts: list[Part], pieces: Pieces, starts: np.ndarray) -> np.ndarray:
    """Those of the sentences' starts that would leave a list's number as a sentence, within a line."""
    firsts, nexts = starts[:-1], starts[1:]
    is_suspect = (nexts - firsts <= MAX_NUMBER_PIECES) & (pieces.gap[nexts] <= Gap.SPACE)
    firsts, nexts = firsts[is_suspect], nexts[is_suspect]
    spans = np.stack([pieces.part[firsts], pieces.start[firsts], pieces.end[nexts - 1]], 1).tolist()
    matches = [_LIST_NUMBERS.fullmatch(parts[part].document.text, start, end) for part, start, end in spans]
    return nexts[np.array([match is not None for match in matches], bool)]


def _apply_setting(parts: list[Part], pieces: Pieces) -> None:
    """Makes of each single line break what its document says it is, or else a wrap."""
    settings = np.array([part.document.line_breaks for part in parts])
    is_listed = (settings == "sentences")[pieces.part]
    pieces.given_sentence[is_listed] = np.where(pieces.gap[is_listed] >= Gap.LINE, BEGINS, CONTINUES)
    breaks = np.flatnonzero(pieces.gap == Gap.LINE)
    pieces.gap[breaks] = np.where((settings == "paragraphs")[pieces.part[breaks]], Gap.PARAGRAPH, Gap.SPACE)


def _apply_breaks(parts: list[Part], pieces: Pieces, places: _Places) -> np.ndarray:
    """The odds before each piece where the layout is in doubt, and elsewhere those of a wrap."""
    breaks = [
        (position + shift, value)
        for part, shift in zip(parts, places.shifts, strict=True)
        for position, value in part.breaks
    ]
    breaks += [(position, LIKELY) for position in places.search(_LINE_BREAK_TAG)[0].tolist()]
    positions, values = np.array(breaks, np.float64).reshape(-1, 2).T
    following = np.searchsorted(places.starts, positions)
    # A word broken at a line's end has its break inside.
    is_between = (np.searchsorted(places.ends, positions, "right") == following) & (following < len(pieces))
    following, values = following[is_between], values[is_between]
    is_open = np.array(
        [part.document.line_breaks != "sentences" and not part.document.has_sentences for part in parts]
    )
    applies = is_open[pieces.part[following]] & (pieces.gap[following] != Gap.NONE)
    following, values = following[applies], values[applies]

    pieces.gap[following[values == WRAP]] = Gap.SPACE
    pieces.gap[following[values == BOUNDARY]] = Gap.PARAGRAPH
    following, values = following[np.isfinite(values)], values[np.isfinite(values)]
    pieces.gap[following] = np.maximum(pieces.gap[following], Gap.LINE)
    odds = np.full(len(pieces), WRAP, np.float32)
    np.maximum.at(odds, following, values)
    return odds
