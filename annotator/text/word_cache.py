"""Turns blocks of text into flat arrays of pieces, analysing each distinct chunk once."""

import unicodedata
from bisect import bisect_right
from dataclasses import dataclass

import numpy as np

from annotator.arrays import offsets_of, ranges
from annotator.text.characters import GAP, Gap
from annotator.text.chunks import ChunkTable, Cutting
from annotator.text.dictionary import MAX_CHUNK, Analyser, analyses_of
from annotator.text.parts import Part
from annotator.text.pieces import Entry
from annotator.text.spelling.edits import Respelling, edited, keeps_segments
from annotator.text.spelling.speller import Speller

FREE, BEGINS, CONTINUES = -1, 1, 0


@dataclass(slots=True)
class Pieces:
    """A block's pieces. Every array has a value for each piece."""

    part: np.ndarray
    start: np.ndarray
    """Code points into the piece's document."""
    end: np.ndarray
    entry: np.ndarray
    """Index into `WordCache.entries`. An entry's form is the normal spelling."""
    gap: np.ndarray
    """The `Gap` before the piece. A document starts with a paragraph."""
    space_after: np.ndarray
    given_segment: np.ndarray
    """BEGINS or CONTINUES where the document gives its segments or one must begin, otherwise FREE."""
    given_sentence: np.ndarray
    is_respelt: np.ndarray
    """Whether the entry's form may differ from what was written."""

    def __len__(self) -> int:
        return len(self.entry)

    @property
    def starts_part(self) -> np.ndarray:
        return np.diff(self.part, prepend=-1) != 0


class WordCache:
    """A cache that only grows: its owner bounds it by replacing it once `n_characters` is large."""

    def __init__(self, analyser: Analyser) -> None:
        self.analyser = analyser
        self._table = ChunkTable(analyser)
        self._speller = Speller(analyser)
        self.entries: list[Entry] = self._table.entries
        self._segment_entries: dict[str, int] = {}
        self._n_segment_characters = 0

    @property
    def n_characters(self) -> int:
        return self._table.n_characters + self._speller.n_characters + self._n_segment_characters

    def cut(self, parts: list[Part]) -> Pieces:
        """The pieces of the parts. Each given segment is a whole number of pieces."""
        part_starts = offsets_of([part.end - part.start for part in parts])
        shifts = np.array([part.start for part in parts]) - part_starts[:-1]
        segments, sentence_starts = _given_spans(parts, shifts)
        cutting, edits = self._cut_as_meant(parts, part_starts, segments)
        start, end, entry, gap, space_after, must_begin = cutting

        part = np.searchsorted(part_starts, start, "right") - 1
        found_segment = np.where(must_begin, BEGINS, FREE)
        is_segmented = np.array([item.sentences is not None for item in parts])[part]
        is_kept = is_segmented | np.array([item.is_sentence for item in parts])[part]
        pieces = Pieces(
            part=part,
            start=(start + shifts[part]).astype(np.int32),
            end=(end + shifts[part]).astype(np.int32),
            entry=entry,
            gap=gap,
            space_after=space_after,
            given_segment=np.where(is_segmented, _begins(start, segments), found_segment).astype(np.int8),
            given_sentence=np.where(is_kept, _first_from(start, sentence_starts), FREE).astype(np.int8),
            is_respelt=_is_edited(cutting, edits),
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
            self._segment_entries[form] = self._table.entry_id(
                Entry(form, analyses_of(self.analyser, form), ())
            )
            self._n_segment_characters += len(form)
        return self._segment_entries[form]

    def segment_form(self, pieces: Pieces, span: slice) -> str:
        """The normal spelling of a segment made of several pieces."""
        members = zip(pieces.entry[span].tolist(), pieces.space_after[span].tolist(), strict=True)
        form = "".join(self.entries[entry].form + (" " if space else "") for entry, space in members)
        return unicodedata.normalize("NFC", form.rstrip(" "))

    def _cut_as_meant(
        self, parts: list[Part], part_starts: np.ndarray, segments: np.ndarray
    ) -> tuple[Cutting, list[Respelling]]:
        """Cuts a copy of the block's text that is spelt as it was meant, and has the same offsets."""
        texts, edits = [], []
        for part, part_start in zip(parts, part_starts.tolist(), strict=False):
            mended, own_edits = self._speller.mend(part)
            texts.append(mended)
            edits += [Respelling(part_start + start, replacement) for start, replacement in own_edits]
        text, table = "".join(texts), self._table
        chunks = table.chunks(text, part_starts.tolist())
        cutting = table.pieces(chunks)

        respellings, word_cuts = self._speller.respell(text, cutting, self.entries, part_starts)
        if boundaries := segments.ravel().tolist():
            respellings = [edit for edit in respellings if keeps_segments(edit, boundaries)]
            word_cuts = [cut for cut in word_cuts if bisect_right(boundaries, cut) % 2 == 0]
        if respellings:
            text = edited(text, respellings)
            table.read_again(chunks, text, [edit.start for edit in respellings])
            cutting = table.pieces(chunks)

        # A boundary inside a piece, as in a typing error, cuts the chunk before it is analysed.
        cuts, needed = part_starts, np.append(segments, np.array(word_cuts, np.int64))
        while len(inside := needed[_is_inside_piece(cutting, needed)]):
            cuts = np.union1d(cuts, inside)
            cutting = table.pieces(table.chunks(text, cuts.tolist()))
        cutting.must_begin[np.isin(cutting.start, word_cuts)] = True
        return cutting, edits + respellings


def _is_inside_piece(cutting: Cutting, positions: np.ndarray) -> np.ndarray:
    return np.searchsorted(cutting.start, positions) > np.searchsorted(cutting.end, positions, "right")


def _is_edited(cutting: Cutting, edits: list[Respelling]) -> np.ndarray:
    firsts = np.searchsorted(cutting.end, [edit.start for edit in edits], "right")
    ends = np.searchsorted(cutting.start, [edit.end for edit in edits])
    is_edited = np.zeros(len(cutting.start), bool)
    is_edited[ranges(firsts, ends - firsts)] = True
    return is_edited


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
