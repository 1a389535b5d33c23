"""Text built a column at a time, with no Python object for each row."""

from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from annotator.kernels import splice

Rows = NDArray[np.intp]
Text = bytes | memoryview


class Picked(NamedTuple):
    """A column given as its different values and each row's index into them."""

    values: pa.Array
    index_: np.ndarray


Part: TypeAlias = str | pa.Array | np.ndarray | Picked


def strings(values: pa.Array | np.ndarray) -> pa.Array:
    """Numbers as decimal text; text as it is."""
    return pc.cast(pa.array(values) if isinstance(values, np.ndarray) else values, pa.string())


def small_numbers(numbers: np.ndarray) -> Picked:
    """Integers of a narrow range, each spelt out only once."""
    least = int(numbers.min(initial=0))
    return Picked(strings(np.arange(least, numbers.max(initial=0) + 1)), numbers - least)


def join(*parts: Part) -> pa.Array:
    """The parts of each row, put together. Null wherever one of them is."""
    return _join(parts, skip_nulls=False)


def join_present(*parts: Part) -> pa.Array:
    """Like `join`, with a null part left out."""
    return _join(parts, skip_nulls=True)


def _join(parts: tuple[Part, ...], *, skip_nulls: bool) -> pa.Array:
    operands: list[tuple[pa.Array, np.ndarray | None]] = []
    n_rows = 1
    for part in parts:
        if isinstance(part, str):
            operands.append((_constant(part), None))
        elif isinstance(part, Picked):
            operands.append((part.values, np.ascontiguousarray(part.index_, np.int32)))
            n_rows = len(part.index_)
        else:
            operands.append((strings(part), None))
            n_rows = len(part)
    return splice.join(operands, n_rows, skip_nulls)


@lru_cache(maxsize=1024)
def _constant(text: str) -> pa.Array:
    return pa.array([text], pa.string())


def join_groups(values: pa.Array, starts: Rows) -> pa.Array:
    """One string for each run of values, the runs beginning at `starts`."""
    offsets = pa.array(np.append(starts, len(values)), pa.int32())
    return pc.binary_join(pa.ListArray.from_arrays(offsets, values), "")


def only(mask: pa.Array | np.ndarray, values: str | pa.Array) -> pa.Array:
    """The values where the mask is true, and null elsewhere."""
    return pc.if_else(mask, values, pa.scalar(None, pa.string()))


def coded(labels: pa.Array) -> Picked:
    """The different labels, with null if it occurs, and each row's index. A column may be coded already."""
    found = labels if pa.types.is_dictionary(labels.type) else labels.dictionary_encode()
    if not found.null_count:
        return Picked(found.dictionary, np.asarray(found.indices))
    index = found.indices.fill_null(len(found.dictionary))
    return Picked(pa.concat_arrays([found.dictionary, pa.nulls(1, pa.string())]), np.asarray(index))


def map_labels(labels: pa.Array, function: Callable[[str], str | None]) -> pa.Array:
    """A function of a column with few different values, called once for each. Nulls stay."""
    values, index = coded(labels)
    mapped = [None if value is None else function(value) for value in values.to_pylist()]
    return join(Picked(pa.array(mapped, pa.string()), index))


def mend(values: pa.Array, pattern: str, function: Callable[[str], str]) -> pa.Array:
    """Apply a function to the rare values in which a regular expression (RE2) finds something.

    A value of letters alone is sound in every format, and is spared the search.
    """
    rows = np.flatnonzero(~pc.utf8_is_alpha(values).fill_null(True).to_numpy(zero_copy_only=False))
    rows = rows[pc.match_substring_regex(values.take(rows), pattern).to_numpy(zero_copy_only=False)]
    if not len(rows):
        return values
    index = np.arange(len(values))
    index[rows] = len(values) + np.arange(len(rows))
    mended = pa.array(map(function, values.take(rows).to_pylist()), pa.string())
    return join(Picked(pa.concat_arrays([values, mended]), index))


class Lines:
    """Bits of text, each tied to a row. They come out by row, and within a row in the order of adding."""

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

    def encode(self) -> Text:
        """All the text, in UTF-8."""
        return self.split(np.zeros(1, np.intp))[0]

    def split(self, starts: Rows) -> list[Text]:
        """The text of each run of rows, the runs beginning at `starts`."""
        rows = np.concatenate(self._rows)
        order = np.argsort(rows, kind="stable")
        _, offsets, data = join(Picked(pa.concat_arrays(self._texts), order)).buffers()
        cuts = np.frombuffer(offsets, np.int32)[np.append(np.searchsorted(rows[order], starts), len(rows))]
        return [memoryview(data).cast("B")[start:end] for start, end in pairwise(cuts.tolist())]


class Written:
    """Text as it goes to the disk, for counting what it really holds."""

    def __init__(self, data: Text) -> None:
        offsets = splice.line_offsets(data)
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
        self.lines = pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, buffers)

    def starting(self, prefix: str) -> int:
        return int(pc.starts_with(self.lines, prefix).true_count)

    def ending(self, suffix: str) -> int:
        return int(pc.ends_with(self.lines, suffix + "\n").true_count)


def occurrences(values: pa.Array, *texts: str) -> int:
    """How often the texts occur in a column."""
    data = join_present(values, "\n").buffers()[2].to_pybytes()
    return sum(data.count(text.encode()) for text in texts)
