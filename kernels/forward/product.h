/* Products of bytes and int8 weights, a tile of TILE_ROWS rows and PANEL columns at a time. They are exact. */

typedef Integers Tile[TILE_ROWS][2];

INLINE Integers splat_four_bytes(const uint8_t *bytes) {
    int32_t four;
    memcpy(&four, bytes, 4);
    return splat_integer(four);
}

INLINE void sum_tile(const Matrix *matrix, int64_t column, const uint8_t *inputs, int64_t stride, Tile sums) {
    const int8_t *weights = matrix->weights + column * matrix->n_inputs;
    EACH(row, TILE_ROWS) EACH(half, 2) sums[row][half] = load_integers(matrix->starts + column + half * LANES);
    const uint8_t *end = inputs + matrix->n_inputs;
    do {
        EACH(step, 2) {
            Integers halves[2] = {load_integers(weights), load_integers(weights + 4 * LANES)};
            EACH(row, TILE_ROWS) {
                Integers bytes = splat_four_bytes(inputs + row * stride);
                EACH(half, 2) sums[row][half] = add_products(sums[row][half], bytes, halves[half]);
            }
            inputs += 4, weights += 4 * PANEL;
        }
    } while (inputs < end);
}

INLINE void store_tile(const Matrix *matrix, int64_t column, Tile sums, float *outputs, int64_t stride,
                       int adds) {
    Floats scale[2], bias[2];
    EACH(half, 2) scale[half] = load(matrix->scale + column + half * LANES);
    EACH(half, 2) bias[half] = load(matrix->bias + column + half * LANES);
    EACH(row, TILE_ROWS) EACH(half, 2) {
        float *output = outputs + row * stride + column + half * LANES;
        Floats result = multiply_add(to_floats(sums[row][half]), scale[half], bias[half]);
        if (adds) result += load(output);
        store(output, result);
    }
}

#ifdef SUMS_IN_16_BITS
#include "short_sums.h"
#endif

TARGET static void multiply(const Matrix *shared, const uint8_t *inputs, int64_t input_stride, int64_t n_rows,
                            float *outputs, int64_t stride, int adds) {
    const Matrix matrix = *shared; /* A copy, which the compiler knows that no store changes. */
    for (; n_rows > 0; n_rows -= TILE_ROWS, inputs += TILE_ROWS * input_stride, outputs += TILE_ROWS * stride) {
#ifdef SUMS_IN_16_BITS
        if (sums_are_short(&matrix, inputs, input_stride)) {
            for (int64_t column = 0; column < matrix.n_outputs; column += PANEL) {
                Tile sums;
                sum_tile_in_spans(&matrix, column, inputs, input_stride, sums);
                store_tile(&matrix, column, sums, outputs, stride, adds);
            }
            continue;
        }
#endif
        for (int64_t column = 0; column < matrix.n_outputs; column += PANEL) {
            Tile sums;
            sum_tile(&matrix, column, inputs, input_stride, sums);
            store_tile(&matrix, column, sums, outputs, stride, adds);
        }
    }
}
