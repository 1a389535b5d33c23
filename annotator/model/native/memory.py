"""The arrays that a forward pass reads and writes. Steps know them by number, as each run has its own."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import DTypeLike

from annotator.kernels.forward import scratch_rows
from annotator.model.features import Arrays
from annotator.model.native.matrix import CACHE_LINE, aligned_zeros, padded_width


@dataclass(frozen=True)
class Rows:
    """Some columns of an array. Widths count items."""

    array: int
    dtype: np.dtype
    width: int
    stride: int
    follows_batch: bool = False
    """Whether it has a row for each piece of the batch. Scratch has rows only for the group at hand."""
    start: int = 0

    def columns(self, start: int, width: int = 1) -> "Rows":
        if not 0 <= start <= start + width <= self.width:
            raise ValueError(f"there are no columns {start} to {start + width} among {self.width}")
        return replace(self, start=self.start + start, width=width)

    def split(self, *widths: int) -> list["Rows"]:
        return [self.columns(sum(widths[:index]), width) for index, width in enumerate(widths)]


class Memory:
    """Gives out `Rows`, and then makes the arrays behind them for each run."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._constants: Arrays = {}
        self._scratch: dict[str, tuple[int | None, int]] = {}
        self._outputs: dict[str, tuple[tuple[int, ...], DTypeLike]] = {}
        self._squares: list[str] = []
        self._cleared: list[str] = []
        # Scratch from finished runs, with its number of rows. New memory would cost a fault for each page.
        self._idle: list[tuple[int, Arrays]] = []

    def given(self, name: str, dtype: DTypeLike, width: int = 1, *, is_table: bool = False) -> Rows:
        """An array that comes with each batch: a row for each piece, unless it is a table."""
        return Rows(self._number(name), np.dtype(dtype), width, width, follows_batch=not is_table)

    def constant(self, name: str, table: np.ndarray) -> Rows:
        self._constants[name] = table
        return self.given(name, table.dtype, table.shape[1], is_table=True)

    def output(self, name: str, dtype: DTypeLike, *row_shape: int) -> Rows:
        self._outputs[name] = row_shape, dtype
        return self.given(name, dtype, math.prod(row_shape))

    def squares(self, name: str) -> Rows:
        """An output with a square of scores for each sentence."""
        self._squares.append(name)
        return self.given(name, np.float32, is_table=True)

    def scratch(self, name: str, dtype: DTypeLike, width: int, n_rows: int | None = None) -> Rows:
        """Rows of one name share their memory, so that little passes through the cache."""
        size = np.dtype(dtype).itemsize
        # An odd number of lines, as rows a power of two apart would compete for places in the cache.
        row_bytes = (-(-width * size // CACHE_LINE) | 1) * CACHE_LINE
        self._scratch[name] = n_rows, max(row_bytes, self._scratch.get(name, (None, 0))[1])
        return Rows(self._number(name), np.dtype(dtype), width, row_bytes // size)

    def zeros(self, name: str, width: int, n_rows: int | None = None) -> Rows:
        """Scratch of integers that are 0 when a run starts."""
        self._cleared.append(name)
        return self.scratch(name, np.int32, width, n_rows)

    def floats(self, name: str, width: int) -> Rows:
        return self.scratch(name, np.float32, padded_width(width))

    def bytes(self, name: str, width: int) -> Rows:
        return self.scratch(name, np.uint8, padded_width(width))

    def new_outputs(self, n_pieces: int, n_scores: int) -> Arrays:
        rows = {name: np.zeros((n_pieces, *shape), dtype) for name, (shape, dtype) in self._outputs.items()}
        return rows | {name: np.empty(n_scores, np.float32) for name in self._squares}

    @contextmanager
    def arrays(self, of_batch: Arrays, lengths: np.ndarray) -> Iterator[list[np.ndarray]]:
        """All of them by their numbers, with scratch for sentences of those lengths that no other run has."""
        try:
            n_rows, scratch = self._idle.pop()
        except IndexError:
            n_rows, scratch = 0, {}
        if n_rows < (needed := scratch_rows(lengths.max(initial=0))):
            n_rows = needed
            scratch = {
                name: aligned_zeros((own_rows or n_rows, row_bytes), np.uint8)
                for name, (own_rows, row_bytes) in self._scratch.items()
            }
        for name in self._cleared:
            scratch[name].fill(0)
        arrays = self._constants | of_batch | scratch
        yield [arrays[name] for name in self._numbers]
        self._idle.append((n_rows, scratch))

    def _number(self, name: str) -> int:
        return self._numbers.setdefault(name, len(self._numbers))
