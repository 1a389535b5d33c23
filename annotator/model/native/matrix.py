"""Stored linear layers, and the layout in which the kernel multiplies by them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from annotator.kernels.forward import SPAN

CACHE_LINE = 64


def padded_width(width: int) -> int:
    return -(-width // SPAN) * SPAN


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """A vector that straddles two cache lines takes twice as long to load."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    return memory[-memory.ctypes.data % CACHE_LINE :][:size].view(dtype).reshape(shape)


def padded(array: np.ndarray, widths: Sequence[int] | None = None) -> np.ndarray:
    """The last axis, or each of its parts of those `widths`, filled up with zeros to whole spans."""
    widths = widths or [array.shape[-1]]
    result = aligned_zeros((*array.shape[:-1], sum(map(padded_width, widths))), array.dtype)
    start = 0
    for part in np.split(array, np.cumsum(widths)[:-1], -1):
        result[..., start : start + part.shape[-1]] = part
        start += padded_width(part.shape[-1])
    return result


def shared_scale(input_scales: Sequence[float]) -> float:
    """Layers with one input are quantised with one scale, so that the input is rounded only once."""
    if len(set(input_scales)) > 1:
        raise ValueError(f"layers with one input have the scales {sorted(set(input_scales))}")
    return input_scales[0]


@dataclass(frozen=True)
class Linear:
    """`round(inputs * input_scale) @ matrix * scale + bias`"""

    input_scale: float
    matrix: np.ndarray
    scale: np.ndarray
    bias: np.ndarray

    @property
    def n_outputs(self) -> int:
        return len(self.scale)

    def times(self, factors: ArrayLike) -> "Linear":
        factors = np.asarray(factors, np.float32)
        return replace(self, scale=self.scale * factors, bias=self.bias * factors)

    def beside(self, other: "Linear") -> "Linear":
        """One layer for two that have the same input."""
        input_scale = shared_scale([self.input_scale, other.input_scale])
        pairs = (self.matrix, other.matrix), (self.scale, other.scale), (self.bias, other.bias)
        return Linear(input_scale, *(np.concatenate(pair, -1) for pair in pairs))

    def padded(
        self, *, inputs: Sequence[int] | None = None, outputs: Sequence[int] | None = None
    ) -> "Linear":
        """For inputs or outputs that are in parts of those widths, each starting at a whole span."""
        matrix = padded(self.matrix.T, inputs).T
        return Linear(self.input_scale, *(padded(item, outputs) for item in (matrix, self.scale, self.bias)))


class Matrix:
    """A linear layer in panels of columns. A panel has four inputs' weights for each column, then four more.

    The kernel's bytes have 128 added, and the starts of its sums take that away. With AVX2 it sums each span
    of inputs in 16 bits, as two halves: the first two of every four inputs, and the last two. A half's limit
    is the largest squared norm of inputs for which no column's sum can overflow.
    """

    def __init__(self, linear: Linear, panel: int) -> None:
        linear = linear.padded()
        self.scale, self.bias = linear.scale, linear.bias
        n_inputs, n_outputs = linear.matrix.shape
        # [panel, span, four inputs, column, half, pair]
        weights = linear.matrix.reshape(n_inputs // SPAN, SPAN // 4, 2, 2, n_outputs // panel, panel)
        self.weights = padded(weights.transpose(4, 0, 1, 5, 2, 3).ravel())

        halves = weights.reshape(*weights.shape[:4], n_outputs).astype(np.int32)
        sums = halves.sum((1, 3), dtype=np.int32)
        self.starts = padded(-128 * sums.sum((0, 1), dtype=np.int32))
        by_panel = sums.reshape(-1, 2, n_outputs // panel, panel).transpose(2, 0, 3, 1)
        self.span_starts = padded((-128 * by_panel).astype(np.int16).ravel())
        largest = np.square(halves).sum((1, 3)).max(-1).clip(min=1)
        # The kernel's squared norms may be short by one part in 128, and stop at 2 ** 16 - 1.
        self.span_limits = ((2**15 - 1) ** 2 * 127 // 128 // largest).clip(max=2**16 - 2).astype(np.uint16)
