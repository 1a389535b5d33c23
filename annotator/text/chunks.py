"""Cuts text at its gaps into chunks, and looks up the pieces of each, analysing it only the first time."""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from annotator.arrays import Growing, offsets_of, ranges
from annotator.text.characters import GAP, gap_kind
from annotator.text.dictionary import Analyser
from annotator.text.pieces import Entry, cut_chunks

# A chunk ends at a gap, and before a final comma, so that "word," need not be analysed besides "word".
_CHUNK_END = re.compile(rf"{GAP.pattern[:-1]}|(?=,\s)(?<=[a-ząćęłńóśźż]))")


class Chunks(NamedTuple):
    """A text's chunks. Every array has a value for each."""

    start: np.ndarray
    end: np.ndarray
    number: np.ndarray
    gap: np.ndarray


class Cutting(NamedTuple):
    """A text's pieces. Every array has a value for each."""

    start: np.ndarray
    end: np.ndarray
    entry: np.ndarray
    gap: np.ndarray
    space_after: np.ndarray
    must_begin: np.ndarray


class ChunkTable:
    def __init__(self, analyser: Analyser) -> None:
        self.entries: list[Entry] = []
        self.n_characters = 0
        self._analyser = analyser
        self._entry_ids: dict[Entry, int] = {}
        self._numbers: dict[str, int] = {}
        self._extents = Growing(np.int32, 2)  # first row in _pieces, number of pieces
        self._pieces = Growing(np.int32, 4)  # start and end in the chunk, entry, whether a segment begins

    def chunks(self, text: str, cuts: list[int]) -> Chunks:
        """No chunk crosses a cut. The first cut is 0, and the last the text's end."""
        items: list[str] = []  # gaps and chunks in turn
        for low, high in pairwise(cuts):
            items.append("")
            items += _CHUNK_END.split(text[low:high])
        gaps = items[::2]
        kinds = {gap: gap_kind(gap) for gap in set(gaps)}
        ends = np.cumsum(np.fromiter(map(len, items), np.int64, len(items)))
        gap = np.fromiter(map(kinds.__getitem__, gaps), np.int8, len(gaps))
        return Chunks(ends[::2], ends[1::2], self._numbers_of(items[1::2]), gap)

    def read_again(self, chunks: Chunks, text: str, positions: list[int]) -> None:
        """Updates the chunks at these positions, where the text's letters have changed but not its gaps."""
        changed = np.unique(np.searchsorted(chunks.end, positions, "right"))
        spans = zip(chunks.start[changed].tolist(), chunks.end[changed].tolist(), strict=True)
        chunks.number[changed] = self._numbers_of([text[start:end] for start, end in spans])

    def pieces(self, chunks: Chunks) -> Cutting:
        first_rows, counts = self._extents.array[chunks.number].T
        start, end, entry, must_begin = self._pieces.array[ranges(first_rows, counts)].T
        shift = np.repeat(chunks.start, counts)
        # A chunk may have no piece, so several gaps may stand before one piece: the widest counts.
        gap = np.zeros(len(entry) + 1, np.int8)
        np.maximum.at(gap, offsets_of(counts)[:-1], chunks.gap)
        entry = np.ascontiguousarray(entry)
        return Cutting(start + shift, end + shift, entry, gap[:-1], gap[1:] > 0, must_begin > 0)

    def entry_id(self, entry: Entry) -> int:
        entry_id = self._entry_ids.setdefault(entry, len(self.entries))
        if entry_id == len(self.entries):
            self.entries.append(entry)
        return entry_id

    def _numbers_of(self, chunks: list[str]) -> np.ndarray:
        self._add([chunk for chunk in dict.fromkeys(chunks) if chunk not in self._numbers])
        return np.fromiter(map(self._numbers.__getitem__, chunks), np.int64, len(chunks))

    def _add(self, chunks: list[str]) -> None:
        rows: list[tuple[int, int, int, bool]] = []
        extents = []
        first_row = len(self._pieces)
        for chunk, pieces in zip(chunks, cut_chunks(chunks, self._analyser), strict=True):
            extents.append((first_row + len(rows), len(pieces)))
            self._numbers[chunk] = len(self._numbers)
            self.n_characters += len(chunk)
            rows += [(start, end, self.entry_id(entry), begins) for start, end, entry, begins in pieces]
        self._extents.extend(extents)
        self._pieces.extend(rows)
