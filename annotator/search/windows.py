"""A corpus as a run of windows, which is what bounds the memory of a search.

As in the big engines, the segments form one row across sentences, documents and shards. A window answers for
the matches that begin in its middle, and has margins wide enough for all that can bear on those.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annotator.plumbing.strings import Picked
from annotator.search.rows import DOCUMENT_START, SENTENCE_START, spans_column

WINDOW_ROWS = 2**20
# The first windows are smaller, so that the first lines come at once.
FIRST_WINDOW_ROWS = 2**16


class Window:
    """Its own rows are those from `start` up to `stop`."""

    def __init__(self, rows: pa.Table, start: int, stop: int) -> None:
        self.rows = rows
        self.start = start
        self.stop = stop
        self._values: dict[str, Picked] = {}
        self._spans: dict[str, pa.Table] = {}

    def __len__(self) -> int:
        return len(self.rows)

    def values(self, column: str) -> Picked:
        """A coded column. A value stands once for each shard that has it."""
        if column not in self._values:
            chunks = self.rows[column].chunks
            index, row, n_values = np.empty(len(self), np.int32), 0, 0
            for chunk in chunks:
                np.add(np.asarray(chunk.indices), n_values, out=index[row : row + len(chunk)])
                row, n_values = row + len(chunk), n_values + len(chunk.dictionary)
            self._values[column] = Picked(pa.concat_arrays([chunk.dictionary for chunk in chunks]), index)
        return self._values[column]

    def spans(self, kind: str) -> pa.Table:
        """The spans that begin here: their attributes, their `<first>` row, and their `<length>`."""
        if kind not in self._spans:
            lists = self.rows[spans_column(kind)].combine_chunks()
            table = pa.Table.from_struct_array(lists.flatten())
            self._spans[kind] = table.append_column("<first>", pc.list_parent_indices(lists))
        return self._spans[kind]


def windows(pieces: Iterable[pa.Table], margin: int, *, whole_documents: bool) -> Iterator[Window]:
    """`margin` is in sentences. Windows are cut between sentences, or else between `whole_documents`."""
    unread, size = iter(pieces), min(FIRST_WINDOW_ROWS, WINDOW_ROWS)
    held: list[pa.Table] = []
    start, wanted, is_last = 0, size, False
    while True:
        n_rows = sum(map(len, held))
        while n_rows <= wanted and not is_last:
            if (piece := next(unread, None)) is None:
                is_last = True
            else:
                held.append(piece)
                n_rows += len(piece)
        if start == n_rows:
            return
        rows = pa.concat_tables(held)
        sentences = _edges(rows[SENTENCE_START])
        cuts = _edges(rows[DOCUMENT_START]) if whole_documents else sentences
        stop = _next_edge(cuts, start + size)
        after = int(np.searchsorted(sentences, stop)) + margin
        if after >= len(sentences) and not is_last:
            wanted = n_rows + margin
            continue
        end = _next_edge(cuts, sentences[min(after, len(sentences) - 1)])
        yield Window(rows.slice(0, end), start, stop)
        before = sentences[max(int(np.searchsorted(sentences, stop)) - margin, 0)]
        kept = int(cuts[np.searchsorted(cuts, before, side="right") - 1])
        held, start, size = [rows.slice(kept)], stop - kept, min(2 * size, WINDOW_ROWS)
        wanted = start + size


def _edges(starts: pa.ChunkedArray) -> np.ndarray:
    """The rows that begin something, and last the end of the rows."""
    return np.append(np.asarray(pc.indices_nonzero(starts)).astype(np.intp), len(starts))


def _next_edge(edges: np.ndarray, row: int) -> int:
    return int(edges[min(int(np.searchsorted(edges, row)), len(edges) - 1)])
