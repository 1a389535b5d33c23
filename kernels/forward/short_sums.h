/* Without VNNI, widening each pair of products to 32 bits takes as long as making it. So a SPAN of inputs is summed
in 16 bits, in two lanes for each output, wherever the Cauchy-Schwarz inequality proves that those sums fit. A sum
starts at minus what the bytes' 128 adds to it, and may wrap around on its way. */

INLINE int sums_are_short(const Matrix *matrix, const uint8_t *inputs, int64_t stride) {
    __m128i excess = _mm_setzero_si128();
    for (int64_t span = 0; span < matrix->n_inputs / SPAN; span++) {
        __m128i largest = _mm_setzero_si128();
        EACH(row, TILE_ROWS) {
            Integers sizes = _mm256_abs_epi8(load_integers(inputs + row * stride + span * SPAN) ^ _mm256_set1_epi8(-128));
            /* One factor is signed, so 128 squared counts as 128 * 127. The limits allow for that. */
            Integers squares = _mm256_maddubs_epi16(sizes, _mm256_min_epu8(sizes, _mm256_set1_epi8(127)));
            __m128i sums = _mm_adds_epu16(_mm256_castsi256_si128(squares), _mm256_extracti128_si256(squares, 1));
            sums = _mm_adds_epu16(sums, _mm_shuffle_epi32(sums, _MM_SHUFFLE(1, 0, 3, 2)));
            sums = _mm_adds_epu16(sums, _mm_shuffle_epi32(sums, _MM_SHUFFLE(2, 3, 0, 1)));
            largest = _mm_max_epu16(largest, sums);
        }
        Integers limits = splat_four_bytes((const uint8_t *)(matrix->span_limits + 2 * span));
        excess |= _mm_subs_epu16(largest, _mm256_castsi256_si128(limits));
    }
    return _mm_testz_si128(excess, excess);
}

INLINE void sum_tile_in_spans(const Matrix *matrix, int64_t column, const uint8_t *inputs, int64_t stride, Tile sums) {
    const int8_t *weights = matrix->weights + column * matrix->n_inputs;
    const int16_t *starts = matrix->span_starts + 2 * column * (matrix->n_inputs / SPAN);
    volatile Tile totals; /* The registers are for the short sums. */
    EACH(row, TILE_ROWS) EACH(half, 2) totals[row][half] = _mm256_setzero_si256();
    for (const uint8_t *end = inputs + matrix->n_inputs; inputs < end; starts += 2 * PANEL) {
        Tile shorts;
        EACH(row, TILE_ROWS) EACH(half, 2) shorts[row][half] = load_integers(starts + half * 2 * LANES);
        EACH(step, SPAN / 4) {
            Integers halves[2] = {load_integers(weights), load_integers(weights + 4 * LANES)};
            EACH(row, TILE_ROWS) {
                Integers bytes = splat_four_bytes(inputs + row * stride), products;
                /* In assembly, as GCC would reorder the sums and run out of registers. */
                EACH(half, 2) __asm__ volatile("vpmaddubsw %3, %2, %1\n\tvpaddw %1, %0, %0"
                                               : "+x"(shorts[row][half]), "=&x"(products)
                                               : "x"(bytes), "x"(halves[half]));
            }
            inputs += 4, weights += 4 * PANEL;
        }
        EACH(row, TILE_ROWS) EACH(half, 2)
            totals[row][half] = _mm256_add_epi32(totals[row][half], widen(shorts[row][half]));
    }
    EACH(row, TILE_ROWS) EACH(half, 2) sums[row][half] = totals[row][half];
}
