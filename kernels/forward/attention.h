/* Products in floating point between the rows of a sentence. Up to PANEL of its rows lie across the lanes,
so no sum runs across a vector. */

/* Makes `n_rows` rows, rounded up to whole vectors, the columns of a panel [width, PANEL]. */
INLINE void transpose(const float *rows, int64_t stride, int64_t n_rows, int64_t width, float *panel) {
    for (int64_t first = 0; first < (n_rows + LANES - 1) / LANES * LANES; first += 8)
        for (int64_t column = 0; column < width; column += 4) {
            const float *corner = rows + first * stride + column;
            __m256 in[4];
            EACH(row, 4)
                in[row] = _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(corner + row * stride)),
                                               _mm_loadu_ps(corner + (row + 4) * stride), 1);
            __m256 low[2] = {_mm256_unpacklo_ps(in[0], in[1]), _mm256_unpacklo_ps(in[2], in[3])};
            __m256 high[2] = {_mm256_unpackhi_ps(in[0], in[1]), _mm256_unpackhi_ps(in[2], in[3])};
            float *out = panel + column * PANEL + first;
            _mm256_storeu_ps(out, _mm256_shuffle_ps(low[0], low[1], 0x44));
            _mm256_storeu_ps(out + PANEL, _mm256_shuffle_ps(low[0], low[1], 0xee));
            _mm256_storeu_ps(out + 2 * PANEL, _mm256_shuffle_ps(high[0], high[1], 0x44));
            _mm256_storeu_ps(out + 3 * PANEL, _mm256_shuffle_ps(high[0], high[1], 0xee));
        }
}

/* Sums left[row * row_step + k * depth_step] * right[k * right_stride + lane] over k, for `n_vectors` (1 or 2)
vectors of lanes. `results` is [row, PANEL], and gets up to 7 rows too many. */
INLINE void multiply_floats(const float *left, int64_t row_step, int64_t depth_step, int64_t n_rows,
                            int64_t depth, const float *right, int64_t right_stride, const int n_vectors,
                            float *results) {
    const int tile_rows = 8 / n_vectors;
    for (int64_t first = 0; first < n_rows; first += tile_rows) {
        Floats sums[8] = {0};
        const float *factors = left + first * row_step, *lanes = right;
        for (int64_t k = 0; k < depth; k++, factors += depth_step, lanes += right_stride)
            EACH(row, tile_rows) EACH(part, n_vectors) {
                Floats *sum = &sums[row * n_vectors + part];
                *sum = multiply_add(splat(factors[row * row_step]), load(lanes + part * LANES), *sum);
            }
        EACH(row, tile_rows) EACH(part, n_vectors)
            store(results + (first + row) * PANEL + part * LANES, sums[row * n_vectors + part]);
    }
}

/* products[row, lane] = rows[row] . across[lane], for the first `n_across` rows of `across`. */
TARGET static void dot_products(const float *rows, int64_t stride, int64_t n_rows, const float *across,
                                int64_t across_stride, int64_t n_across, int64_t width, float *panel,
                                float *products) {
    transpose(across, across_stride, n_across, width, panel);
    if (n_across > LANES)
        multiply_floats(rows, stride, 1, n_rows, width, panel, PANEL, 2, products);
    else
        multiply_floats(rows, stride, 1, n_rows, width, panel, PANEL, 1, products);
}

/* Turns a vector of queries' scores [key, PANEL] into weights, and gives what makes those sum to one. */
INLINE Floats weigh(float *scores, int64_t length, int64_t first_query, const float *bias) {
    Floats top = splat(-INFINITY), sum = splat(0);
    for (int64_t key = 0; key < length; key++) {
        int64_t distance = first_query - key;
        distance = distance < -REACH ? -REACH : distance > REACH - LANES ? REACH - LANES : distance;
        Floats score = load(scores + key * PANEL) + load(bias + REACH + distance);
        store(scores + key * PANEL, score);
        top = larger(top, score);
    }
    for (int64_t key = 0; key < length; key++) {
        Floats weight = power_of_two(load(scores + key * PANEL) - top);
        store(scores + key * PANEL, weight);
        sum += weight;
    }
    return splat(1) / sum;
}

TARGET static void attend(const float *queries, const float *keys, const float *values, int64_t input_stride,
                          int64_t length, int64_t width, const float *bias, float *spare, uint8_t *outputs,
                          int64_t stride) {
    float *panel = spare, *sums = panel + width * PANEL, *scores = sums + PANEL * PANEL, factors[PANEL];
    for (int64_t first = 0; first < length; first += PANEL) {
        int64_t n_queries = length - first < PANEL ? length - first : PANEL;
        dot_products(keys, input_stride, length, queries + first * input_stride, input_stride, n_queries, width,
                     panel, scores);
        for (int64_t lane = 0; lane < n_queries; lane += LANES)
            store(factors + lane, weigh(scores + lane, length, first + lane, bias));
        for (int64_t column = 0; column < width; column += PANEL) {
            multiply_floats(scores, 1, PANEL, n_queries, length, values + column, input_stride, 2, sums);
            for (int64_t query = 0; query < n_queries; query++) {
                Floats results[2];
                EACH(half, 2) results[half] = load(sums + query * PANEL + half * LANES) * splat(factors[query]);
                store_bytes(outputs + (first + query) * stride + column, results);
            }
        }
    }
}

TARGET static void pair(const float *left, int64_t left_stride, const float *right, int64_t right_stride,
                        int64_t length, int64_t width, float *spare, float *scores) {
    float *panel = spare, *products = panel + width * PANEL;
    for (int64_t first = 0; first < length; first += PANEL) {
        int64_t n_across = length - first < PANEL ? length - first : PANEL;
        dot_products(left, left_stride, length, right + first * right_stride, right_stride, n_across, width,
                     panel, products);
        for (int64_t row = 0; row < length; row++)
            memcpy(scores + row * length + first, products + row * PANEL, n_across * sizeof(float));
    }
}
