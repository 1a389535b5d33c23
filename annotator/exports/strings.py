"""Text built a column at a time, which is what keeps exports free of a Python object for each segment."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Rows = NDArray[np.intp]
Part = str | pa.Array | np.ndarray


def strings(values: pa.Array | np.ndarray) -> pa.Array:
    """Numbers as decimal text; text as it is."""
    return pc.cast(pa.array(values) if isinstance(values, np.ndarray) else values, pa.string())


def join(*parts: Part, separator: str = "") -> pa.Array:
    """The parts of each row, put together. Null wherever one of them is."""
    return pc.binary_join_element_wise(*map(_operand, parts), separator)


def join_present(*parts: Part) -> pa.Array:
    """Like `join`, with a null part left out."""
    return pc.binary_join_element_wise(*map(_operand, parts), "", null_handling="replace")


def _operand(part: Part) -> str | pa.Array:
    return part if isinstance(part, str) else strings(part)


def join_groups(values: pa.Array, starts: Rows) -> pa.Array:
    """One string for each run of values, the runs beginning at `starts`."""
    offsets = pa.array(np.append(starts, len(values)), pa.int32())
    return pc.binary_join(pa.ListArray.from_arrays(offsets, values), "")


def only(mask: pa.Array | np.ndarray, values: str | pa.Array) -> pa.Array:
    """The values where the mask is true, and null elsewhere."""
    return pc.if_else(mask, values, pa.scalar(None, pa.string()))


def map_labels(labels: pa.Array, function: Callable[[str], str | None]) -> pa.Array:
    """A function of a column with few different values, called once for each. Nulls stay."""
    coded = labels.dictionary_encode()
    return pa.array(map(function, coded.dictionary.to_pylist()), pa.string()).take(coded.indices)


def mend(values: pa.Array, pattern: str, function: Callable[[str], str]) -> pa.Array:
    """Apply a function to the rare values in which a regular expression (RE2) finds something."""
    mask = pc.match_substring_regex(values, pattern).fill_null(False)
    if not mask.true_count:
        return values
    mended = pa.array(map(function, values.filter(mask).to_pylist()), pa.string())
    return pc.replace_with_mask(values, mask, mended)


class Lines:
    """Pieces of text, each tied to a row. They come out by row, and within a row in the order of adding."""

    def __init__(self) -> None:
        self._rows: list[Rows] = []
        self._texts: list[pa.Array] = []

    def add(self, rows: Rows, text: str | list[str] | pa.Array) -> None:
        if isinstance(text, str):
            text = pa.repeat(text, len(rows))
        elif isinstance(text, list):
            text = pa.array(text, pa.string())
        if text.null_count or len(text) != len(rows):
            raise ValueError("each row needs its text")
        self._rows.append(rows)
        self._texts.append(text)

    def encode(self) -> bytes:
        """All the text, in UTF-8."""
        return self.split(np.zeros(1, np.intp))[0]

    def split(self, starts: Rows) -> list[bytes]:
        """The text of each run of rows, the runs beginning at `starts`."""
        rows = np.concatenate(self._rows)
        order = np.argsort(rows, kind="stable")
        _, offsets, data = pa.concat_arrays(self._texts).take(order).buffers()
        cuts = np.frombuffer(offsets, np.int32)[np.append(np.searchsorted(rows[order], starts), len(rows))]
        return [data[start:end].to_pybytes() for start, end in pairwise(cuts.tolist())]


class Written:
    """Text as it goes to the disk, for counting what it really holds."""

    def __init__(self, data: bytes) -> None:
        breaks = np.flatnonzero(np.frombuffer(data, np.uint8)[:-1] == ord("\n"))
        offsets = np.concatenate([[0], breaks + 1, [len(data)]])
        buffers = [None, pa.py_buffer(offsets.astype(np.int64)), pa.py_buffer(data)]
        self.lines = pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, buffers)

    def starting(self, prefix: str) -> int:
        return int(pc.starts_with(self.lines, prefix).true_count)

    def ending(self, suffix: str) -> int:
        return int(pc.ends_with(self.lines, suffix + "\n").true_count)


def occurrences(values: pa.Array, text: str) -> int:
    """How often a text occurs in a column."""
    return int(pc.sum(pc.count_substring(values, text)).as_py() or 0)
