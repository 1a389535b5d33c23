"""Cuts text at its gaps into chunks, and looks up the pieces of each, analysing it only the first time."""

import re
from typing import NamedTuple

import numpy as np

from annotator.arrays import Growing, offsets_of, ranges
from annotator.kernels.preparing import Chunker, StringTable
from annotator.text.characters import INVISIBLE, SEPARATORS, gap_kind
from annotator.text.dictionary import Analyser
from annotator.text.pieces import Entry, cut_chunks

_CHUNKER = Chunker(
    opens_gap=re.compile(f"[{SEPARATORS}]").match,
    continues_gap=re.compile(f"[{SEPARATORS}{INVISIBLE}]").match,
    ends_word=re.compile("[a-ząćęłńóśźż]").match,
    gap_kind=gap_kind,
)
_CHUNKS_AT_ONCE = 200
"""So few that their graphs stay in the processor's cache, and are gone before the garbage collector comes."""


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
        self._numbers = StringTable()
        self._extents = Growing(np.int32, 2)  # first row in _pieces, number of pieces
        self._pieces = Growing(np.int32, 4)  # start and end in the chunk, entry, whether a segment begins

    def chunks(self, text: str, cuts: list[int]) -> Chunks:
        """No chunk crosses a cut. The first cut is 0, and the last the text's end."""
        start, end, gap = _CHUNKER.cut(text, cuts)
        return Chunks(start, end, self._numbers_of(text, start, end), gap)

    def read_again(self, chunks: Chunks, text: str, positions: list[int]) -> None:
        """Updates the chunks at these positions, where the text's letters have changed but not its gaps."""
        changed = np.unique(np.searchsorted(chunks.end, positions, "right"))
        chunks.number[changed] = self._numbers_of(text, chunks.start[changed], chunks.end[changed])

    def pieces(self, chunks: Chunks) -> Cutting:
        first_rows, counts = self._extents.take(chunks.number).T
        start, end, entry, must_begin = self._pieces.take(ranges(first_rows, counts)).T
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

    def _numbers_of(self, text: str, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        numbers = self._numbers.numbers_in(text, starts, ends)
        if len(new := np.flatnonzero(numbers < 0)):
            spans = zip(starts[new].tolist(), ends[new].tolist(), strict=True)
            self._add(list(dict.fromkeys([text[start:end] for start, end in spans])))
            numbers[new] = self._numbers.numbers_in(text, starts[new], ends[new])
        return numbers

    def _add(self, chunks: list[str]) -> None:
        rows: list[int] = []
        counts = []
        for first in range(0, len(chunks), _CHUNKS_AT_ONCE):
            for pieces in cut_chunks(chunks[first : first + _CHUNKS_AT_ONCE], self._analyser):
                counts.append(len(pieces))
                for start, end, entry, begins in pieces:
                    rows += (start, end, self.entry_id(entry), begins)
        self._extents.extend(np.stack([len(self._pieces) + offsets_of(counts)[:-1], counts], 1))
        self._pieces.extend(np.array(rows, np.int32).reshape(-1, 4))
        self._numbers.extend(chunks)
        self.n_characters += sum(map(len, chunks))
