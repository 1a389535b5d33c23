"""Turns blocks of text into flat arrays of pieces, analysing each distinct chunk once."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from annotator.arrays import Growing, offsets_of, ranges
from annotator.text.characters import GAP, Gap, gap_kind
from annotator.text.dictionary import MAX_CHUNK, Analyser, analyses_of
from annotator.text.parts import Part
from annotator.text.pieces import Entry, cut_chunks

FREE, BEGINS, CONTINUES = -1, 1, 0

# A chunk ends at a gap, and before a final comma, so that "word," need not be analysed besides "word".
_CHUNK_END = re.compile(rf"{GAP.pattern[:-1]}|(?=,\s)(?<=[a-ząćęłńóśźż]))")


@dataclass(slots=True)
class Pieces:
    """A block's pieces. Every array has a value for each piece."""

    part: np.ndarray
    start: np.ndarray
    """Code points into the piece's document."""
    end: np.ndarray
    entry: np.ndarray
    """Index into `WordCache.entries`."""
    gap: np.ndarray
    """The `Gap` before the piece. A document starts with a paragraph."""
    space_after: np.ndarray
    given_segment: np.ndarray
    """BEGINS or CONTINUES where the document gives its segments or one must begin, otherwise FREE."""
    given_sentence: np.ndarray

    def __len__(self) -> int:
        return len(self.entry)

    @property
    def starts_part(self) -> np.ndarray:
        return np.diff(self.part, prepend=-1) != 0


class WordCache:
    """A cache that only grows: its owner bounds it by replacing it once `n_characters` is large."""

    def __init__(self, analyser: Analyser) -> None:
        self.analyser = analyser
        self.entries: list[Entry] = []
        self.n_characters = 0
        self._entry_ids: dict[Entry, int] = {}
        self._segment_entries: dict[str, int] = {}
        self._chunk_ids: dict[str, int] = {}
        self._chunks = Growing(np.int32, 2)  # first row in _pieces, number of pieces
        self._pieces = Growing(np.int32, 3)  # start and end in the chunk, entry

    def cut(self, parts: list[Part]) -> Pieces:
        """The pieces of the parts. Each given segment is a whole number of pieces."""
        part_starts = offsets_of([part.end - part.start for part in parts])
        shifts = np.array([part.start for part in parts]) - part_starts[:-1]
        text = "".join(part.text for part in parts)
        segments, sentence_starts = _given_spans(parts, shifts)
        cuts = part_starts
        while True:
            start, end, entry, gap, space_after = self._cut_text(text, cuts.tolist())
            # A given boundary inside a piece, as in a typing error, cuts the chunk before it is analysed.
            inside = segments[np.searchsorted(start, segments) > np.searchsorted(end, segments, "right")]
            if not len(inside):
                break
            cuts = np.union1d(cuts, inside)

        part = np.searchsorted(part_starts, start, "right") - 1
        is_segmented = np.array([item.sentences is not None for item in parts])[part]
        is_kept = is_segmented | np.array([item.is_sentence for item in parts])[part]
        pieces = Pieces(
            part=part,
            start=(start + shifts[part]).astype(np.int32),
            end=(end + shifts[part]).astype(np.int32),
            entry=entry,
            gap=gap,
            space_after=space_after,
            given_segment=np.where(is_segmented, _begins(start, segments), FREE).astype(np.int8),
            given_sentence=np.where(is_kept, _first_from(start, sentence_starts), FREE).astype(np.int8),
        )
        firsts = np.flatnonzero(pieces.starts_part)
        for first, last in zip(firsts.tolist(), np.append(firsts[1:], len(start)).tolist(), strict=False):
            item = parts[part[first]]
            if item.start == 0:
                gap[first] = Gap.PARAGRAPH
            space_after[last - 1] = bool(GAP.search(item.document.text, pieces.end[last - 1], item.end + 1))
        _bound_segments(pieces)
        return pieces

    def segment_entry(self, form: str) -> int:
        """The entry of a segment made of several pieces."""
        if form not in self._segment_entries:
            self._segment_entries[form] = self._entry_id(Entry(form, analyses_of(self.analyser, form), ()))
            self.n_characters += len(form)
        return self._segment_entries[form]

    def _cut_text(self, text: str, cuts: list[int]) -> tuple[np.ndarray, ...]:
        items: list[str] = []  # gaps and chunks in turn
        for low, high in pairwise(cuts):
            items.append("")
            items += _CHUNK_END.split(text[low:high])
        gaps, chunks = items[::2], items[1::2]
        self._add_chunks([chunk for chunk in dict.fromkeys(chunks) if chunk not in self._chunk_ids])
        kinds = {gap: gap_kind(gap) for gap in set(gaps)}

        chunk_starts = np.cumsum(np.fromiter(map(len, items), np.int64, len(items)))[::2]
        chunk_ids = np.fromiter(map(self._chunk_ids.__getitem__, chunks), np.int64, len(chunks))
        first_rows, counts = self._chunks.array[chunk_ids].T
        start, end, entry = self._pieces.array[ranges(first_rows, counts)].T
        shift = np.repeat(chunk_starts, counts)
        # A chunk may have no piece, so several gaps may stand before one piece: the widest counts.
        gap = np.zeros(len(entry) + 1, np.int8)
        np.maximum.at(
            gap, offsets_of(counts)[:-1], np.fromiter(map(kinds.__getitem__, gaps), np.int8, len(gaps))
        )
        return start + shift, end + shift, np.ascontiguousarray(entry), gap[:-1], gap[1:] != Gap.NONE

    def _add_chunks(self, chunks: list[str]) -> None:
        rows: list[tuple[int, int, int]] = []
        extents = []
        first_row = len(self._pieces)
        for chunk, pieces in zip(chunks, cut_chunks(chunks, self.analyser), strict=True):
            extents.append((first_row + len(rows), len(pieces)))
            self._chunk_ids[chunk] = len(self._chunk_ids)
            self.n_characters += len(chunk)
            rows += [(start, end, self._entry_id(entry)) for start, end, entry in pieces]
        self._chunks.extend(extents)
        self._pieces.extend(rows)

    def _entry_id(self, entry: Entry) -> int:
        entry_id = self._entry_ids.setdefault(entry, len(self.entries))
        if entry_id == len(self.entries):
            self.entries.append(entry)
        return entry_id


def _bound_segments(pieces: Pieces) -> None:
    """In a long run with no space, a segment must begin in each stretch of `MAX_CHUNK` characters."""
    begins_run = (pieces.gap != Gap.NONE) | pieces.starts_part
    firsts = np.maximum.accumulate(np.where(begins_run, np.arange(len(pieces)), 0))
    stretch = (pieces.start - pieces.start[firsts]) // MAX_CHUNK
    pieces.given_segment[(np.diff(stretch, prepend=0) > 0) & (pieces.given_segment == FREE)] = BEGINS


def _given_spans(parts: list[Part], shifts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The given segments' spans [n, 2] and the given sentences' starts, in the block's text."""
    segments, sentence_starts = [], []
    for part, shift in zip(parts, shifts.tolist(), strict=True):
        for sentence in part.sentences or []:
            sentence_starts.append(sentence[0][0] - shift)
            segments += [(start - shift, end - shift) for start, end in sentence]
    return np.array(segments, np.int64).reshape(-1, 2), np.array(sentence_starts, np.int64)


def _first_from(starts: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Marks the first piece at or after each position."""
    marks = np.zeros(len(starts) + 1, bool)
    marks[np.searchsorted(starts, positions)] = True
    return marks[:-1]


def _begins(starts: np.ndarray, segments: np.ndarray) -> np.ndarray:
    """Marks each piece that begins a given segment, or lies outside all of them."""
    is_outside = np.searchsorted(segments.ravel(), starts, "right") % 2 == 0
    return _first_from(starts, segments[:, 0]) | is_outside
