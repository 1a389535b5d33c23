"""Checks on arrays bound for the kernels, which index memory without checking."""

import numpy as np
from numpy.typing import NDArray


def checked_offsets(offsets: np.ndarray, n_tokens: int) -> NDArray[np.int64]:
    offsets = np.ascontiguousarray(offsets, np.int64)
    if not len(offsets) or offsets[0] != 0 or offsets[-1] != n_tokens or (np.diff(offsets) < 0).any():
        raise ValueError(f"offsets must rise from 0 to the number of tokens, {n_tokens}")
    return offsets


def checked_ids(
    name: str, ids: np.ndarray, shape: tuple[int, ...], limit: int | np.ndarray
) -> NDArray[np.int32]:
    """The ids as a kernel takes them, each from 0 up to but not including its limit."""
    if ids.shape != shape:
        raise ValueError(f"{name} must have the shape {shape}, not {ids.shape}")
    if (ids < 0).any() or (ids >= limit).any():
        raise ValueError(f"{name} holds a value out of range")
    return np.ascontiguousarray(ids, np.int32)
