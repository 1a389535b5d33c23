"""Operations on flat arrays with offsets, the form in which all batches travel."""

import numpy as np
from numpy.typing import ArrayLike


def offsets_of(lengths: ArrayLike) -> np.ndarray:
    """Where each run starts, and last the total."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`arange(start, start + length)` for each run, end to end."""
    offsets = offsets_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


def distinct(values: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """`np.unique` with the inverse, without sorting, for values from 0 to below a small `limit`."""
    is_used = np.zeros(limit, bool)
    is_used[values] = True
    return np.flatnonzero(is_used), (np.cumsum(is_used, dtype=np.int32) - 1).take(values)


class Growing:
    """An array that rows are appended to, in amortised constant time. Views taken earlier stay valid."""

    def __init__(self, dtype: type, *row_shape: int) -> None:
        self._storage: np.ndarray = np.zeros((256, *row_shape), dtype)
        self._length = 0

    def __len__(self) -> int:
        return self._length

    @property
    def array(self) -> np.ndarray:
        return self._storage[: self._length]

    def take(self, rows: np.ndarray) -> np.ndarray:
        """`array[rows]`, which is several times slower."""
        return self.array.take(rows, 0)

    def extend(self, rows: ArrayLike) -> None:
        added = np.asarray(rows, self._storage.dtype)
        end = self._length + len(added)
        if end > len(self._storage):
            grown = np.zeros((end + end // 2, *self._storage.shape[1:]), self._storage.dtype)
            grown[: self._length] = self.array
            self._storage = grown
        if len(added):
            self._storage[self._length : end] = added
        self._length = end
