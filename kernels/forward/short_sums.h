/* Without VNNI, widening each pair of products to 32 bits takes as long as making it. So a SPAN of inputs is
summed in 16 bits, in two lanes for each output, wherever the Cauchy-Schwarz inequality proves that those sums
fit. A sum starts at minus what the bytes' 128 adds to it, and may wrap around on its way. */

INLINE int sums_are_short(const Matrix *matrix, const uint8_t *inputs, int64_t stride) {
    __m128i excess = _mm_setzero_si128();
    for (int64_t span = 0; span < matrix->n_inputs / SPAN; span++) {
        __m128i largest = _mm_setzero_si128();
        EACH(row, TILE_ROWS) {
            Integers bytes = load_integers(inputs + row * stride + span * SPAN);
            Integers sizes = _mm256_abs_epi8(bytes ^ _mm256_set1_epi8(-128));
            /* One factor is signed, so 128 squared counts as 128 * 127. The limits allow for that. */
            Integers squares = _mm256_maddubs_epi16(sizes, _mm256_min_epu8(sizes, _mm256_set1_epi8(127)));
            __m128i sums = _mm256_castsi256_si128(squares);
            sums = _mm_adds_epu16(sums, _mm256_extracti128_si256(squares, 1));
            sums = _mm_adds_epu16(sums, _mm_shuffle_epi32(sums, _MM_SHUFFLE(1, 0, 3, 2)));
            sums = _mm_adds_epu16(sums, _mm_shuffle_epi32(sums, _MM_SHUFFLE(2, 3, 0, 1)));
            largest = _mm_max_epu16(largest, sums);
        }
        Integers limits = splat_four_bytes((const uint8_t *)(matrix->span_limits + 2 * span));
        excess |= _mm_subs_epu16(largest, _mm256_castsi256_si128(limits));
    }
    return _mm_testz_si128(excess, excess);
}

/* Adds a span to `totals`, or starts them. They are in memory, as the short sums fill the registers. */
INLINE void sum_span(const int8_t *weights, const int16_t *starts, const uint8_t *inputs, int64_t stride,
                     const int is_first, Tile totals) {
    Tile shorts;
    EACH(step, SPAN / 4) {
        const int8_t *both = weights + step * 4 * PANEL;
        Integers halves[2] = {load_integers(both), load_integers(both + 4 * LANES)};
        EACH(row, TILE_ROWS) {
            Integers bytes = splat_four_bytes(inputs + row * stride + step * 4), products;
            EACH(half, 2) {
                Integers before = step ? shorts[row][half] : load_integers(starts + half * 2 * LANES);
                /* In assembly, as GCC would reorder the sums and run out of registers. */
                __asm__ volatile("vpmaddubsw %3, %2, %1\n\tvpaddw %4, %1, %0"
                                 : "=x"(shorts[row][half]), "=&x"(products)
                                 : "x"(bytes), "x"(halves[half]), "xm"(before));
            }
        }
    }
    EACH(row, TILE_ROWS) EACH(half, 2) {
        Integers sum = widen(shorts[row][half]);
        if (!is_first) __asm__("vpaddd %1, %0, %0" : "+x"(sum) : "m"(totals[row][half]));
        totals[row][half] = sum;
    }
}

INLINE void sum_tile_in_spans(const Matrix *matrix, int64_t column, const uint8_t *inputs, int64_t stride,
                              Tile sums) {
    const int8_t *weights = matrix->weights + column * matrix->n_inputs;
    const int16_t *starts = matrix->span_starts + 2 * column * (matrix->n_inputs / SPAN);
    sum_span(weights, starts, inputs, stride, 1, sums);
    for (int64_t at = SPAN; at < matrix->n_inputs; at += SPAN)
        sum_span(weights + at * PANEL, starts += 2 * PANEL, inputs + at, stride, 0, sums);
}
