"""Matches as text: a line of a concordance for each."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annotator.arrays import offsets_of, ranges
from annotator.plumbing.strings import Picked, Rows, join, join_groups
from annotator.search.rows import DOCUMENT_START, stored_column
from annotator.search.windows import Window

CONCORDANCE = pa.schema(
    [
        ("doc_id", pa.string()),
        *((name, pa.int32()) for name in ("sentence", "start", "end")),
        *((name, pa.string()) for name in ("left", "match", "right")),
    ]
)

STORED = ("doc_id", "sentence", "space_after")
"""What a concordance is made from, besides the attribute `word`."""
OFFSETS = ("start", "end")

_SEPARATORS = pa.array(["", " ", " ¶ "])
_NOTHING, _SPACE, _NEXT_DOCUMENT = range(3)


def joined(values: Picked, first: Rows, next_: Rows, separators: np.ndarray | None = None) -> pa.Array:
    """The values of each range of rows, with a space between them or the separator that each row has."""
    lengths = next_ - first
    rows, offsets = ranges(first, lengths), offsets_of(lengths)
    after = np.full(len(rows), _SPACE) if separators is None else separators[rows]
    after[offsets[1:][lengths > 0] - 1] = _NOTHING
    return join_groups(
        join(Picked(values.values, values.index_[rows]), Picked(_SEPARATORS, after)), offsets[:-1]
    )


class Concordance:
    """The lines of one window. Their context ends where the document does."""

    def __init__(self, window: Window, context: int) -> None:
        self._window = window
        self._context = context

    @cached_property
    def _starts(self) -> Rows:
        return np.asarray(pc.indices_nonzero(self._window.rows[DOCUMENT_START])).astype(np.intp)

    @cached_property
    def _separators(self) -> np.ndarray:
        spaces = self._window.rows[stored_column("space_after")].fill_null(True).to_numpy()
        separators = np.where(spaces, np.int8(_SPACE), np.int8(_NOTHING))
        separators[self._starts[self._starts > 0] - 1] = _NEXT_DOCUMENT
        return separators

    def lines(self, first: Rows, next_: Rows) -> pa.RecordBatch:
        edges = np.union1d(self._starts, [0, len(self._window)])
        opening = np.searchsorted(edges, first, side="right") - 1
        closing = np.searchsorted(edges, next_)
        before = np.maximum(first - self._context, edges[opening])
        after = np.minimum(next_ + self._context, edges[closing])
        words, doc_ids = self._window.values("word"), self._window.values(stored_column("doc_id"))
        columns = [
            doc_ids.values.take(doc_ids.index_[first]),
            self._stored("sentence", pa.array(first)),
            self._stored("start", pa.array(first)),
            self._stored("end", pa.array(next_ - 1, mask=closing > opening + 1)),
            joined(words, before, first, self._separators),
            joined(words, first, next_, self._separators),
            joined(words, next_, after, self._separators),
        ]
        return pa.record_batch(columns, schema=CONCORDANCE)

    def _stored(self, name: str, rows: pa.Array) -> pa.Array:
        if stored_column(name) not in self._window.rows.column_names:
            return pa.nulls(len(rows), pa.int32())
        return self._window.rows[stored_column(name)].take(rows).combine_chunks()
