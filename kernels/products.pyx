"""Products with a fixed matrix in eight bits, for processors with AVX2 and no faster type than float32.

Libraries widen every few products to 32 bits, which halves their speed. Here 128 products are summed in 16 bits.
Each block of 128 inputs, and of weights, is scaled to a norm so small that, by the Cauchy-Schwarz inequality,
their sum fits. Inputs are shifted by 128 to be unsigned; each sum starts at minus what that adds, and may wrap
around on its way. A row's result depends on no other row.
"""

from libc.stdint cimport int8_t, int16_t, int64_t, uint32_t

import numpy as np

cdef extern from "products.h" nogil:
    enum:
        BLOCK
        PANEL
        TILE
    bint has_avx2()
    float round_block(const float* inputs, const float* centre, float norm, uint32_t* pairs)
    void multiply_tile(
        const uint32_t* pairs, const float* scales, const int8_t* weights, const int16_t* starts,
        const float* factors, const float* bias, int64_t n_blocks, int64_t n_rows, float* outputs, int64_t stride,
    )

# Rounding adds at most sqrt(128) / 2 to each norm, and 180.7 squared is below 2 ** 15.
cdef float NORM = 175
# Pairs of products saturate at 2 ** 15, which 2 * 255 * 63 stays below.
WEIGHT_LIMIT = 63
# Rows that are rounded together. They stay in the cache while all the weights pass.
cdef enum:
    CHUNK = 32 * TILE


def fits(n_outputs, n_inputs):
    """Whether this processor can multiply by a matrix of that shape."""
    return has_avx2() and n_outputs % PANEL == 0 and n_inputs % BLOCK == 0


cdef class Matrix:
    """`inputs @ weights.T + bias`, with weights [output, input].

    Only an input's distance from `centre` is rounded. A transformer has a few inputs that are always large,
    and would leave little precision for the rest of their block.
    """

    cdef const int8_t[:, ::1] weights
    cdef const int16_t[:, ::1] starts
    cdef const float[::1] factors, centre, bias
    cdef readonly Py_ssize_t n_outputs, n_inputs

    def __init__(self, weights, bias, centre):
        if not fits(*weights.shape):
            raise ValueError(f"no eight-bit product for the shape {weights.shape} on this processor")
        self.n_outputs, self.n_inputs = weights.shape
        blocks = np.ascontiguousarray(weights, np.float32).reshape(self.n_outputs, -1, BLOCK)
        norms = np.sqrt(np.einsum("obi,obi->ob", blocks, blocks).max(1))
        factors = np.maximum(norms / NORM, np.abs(blocks).max((1, 2)) / WEIGHT_LIMIT) + 1e-30
        rounded = np.rint(blocks / factors[:, None, None]).astype(np.int8)
        n_panels = self.n_outputs // PANEL
        pairs = rounded.view(np.int16).reshape(n_panels, PANEL, -1).transpose(0, 2, 1)
        starts = (-128 * rounded.sum(2, dtype=np.int32)).astype(np.int16).reshape(n_panels, PANEL, -1)
        self.weights = pairs.reshape(n_panels, -1).view(np.int8)
        self.starts = np.ascontiguousarray(starts.transpose(0, 2, 1)).reshape(n_panels, -1)
        self.factors = factors
        self.centre = np.array(centre, np.float32).reshape(self.n_inputs)
        self.bias = (bias + np.einsum("oi,i->o", weights, centre)).astype(np.float32).reshape(self.n_outputs)

    def multiply(self, const float[:, ::1] inputs, float[:, ::1] outputs):
        cdef Py_ssize_t n_rows = inputs.shape[0], n_blocks = self.n_inputs // BLOCK
        if (inputs.shape[1], outputs.shape[0], outputs.shape[1]) != (self.n_inputs, n_rows, self.n_outputs):
            raise ValueError("the shapes do not match")
        cdef uint32_t[:, :, :, ::1] pairs = np.zeros((CHUNK // TILE, n_blocks, TILE, BLOCK // 2), np.uint32)
        cdef float[:, :, ::1] scales = np.zeros((CHUNK // TILE, n_blocks, TILE), np.float32)
        cdef Py_ssize_t first = 0, size, row, block, panel, tile
        with nogil:
            while first < n_rows:
                size = min(<Py_ssize_t>CHUNK, n_rows - first)
                for row in range(size):
                    for block in range(n_blocks):
                        scales[row // TILE, block, row % TILE] = round_block(
                            &inputs[first + row, block * BLOCK], &self.centre[block * BLOCK], NORM,
                            &pairs[row // TILE, block, row % TILE, 0]
                        )
                for panel in range(self.n_outputs // PANEL):
                    for tile in range((size + TILE - 1) // TILE):
                        multiply_tile(
                            &pairs[tile, 0, 0, 0], &scales[tile, 0, 0], &self.weights[panel, 0],
                            &self.starts[panel, 0], &self.factors[panel * PANEL], &self.bias[panel * PANEL],
                            n_blocks, min(<Py_ssize_t>TILE, size - tile * TILE),
                            &outputs[first + tile * TILE, panel * PANEL], self.n_outputs,
                        )
                first += size
