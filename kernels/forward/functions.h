/* Functions of vectors. None uses an approximate instruction, whose bits would depend on the processor. */

#define LOG2_E 1.44269504f

typedef uint32_t Bits __attribute__((vector_size(sizeof(Floats))));

/* 2 ** x for x up to 126, to three parts in a million. It stops at 2 ** -60, well short of slow subnormals. */
INLINE Floats power_of_two(Floats x) {
    x = larger(x, splat(-60));
    Floats shifter = splat(0x1.8p23f), whole = x + shifter; /* Its low bits are x, rounded. */
    Floats rest = x - (whole - shifter), power = splat(9.582853e-3f);
    power = multiply_add(power, rest, splat(5.590643e-2f));
    power = multiply_add(power, rest, splat(2.402410e-1f));
    power = multiply_add(power, rest, splat(6.931242e-1f));
    power = multiply_add(power, rest, splat(1));
    return (Floats)((Bits)power + ((Bits)whole << 23));
}

INLINE Floats silu(Floats x) { return x / (splat(1) + power_of_two(smaller(x * splat(-LOG2_E), splat(60)))); }

INLINE void store_span(uint8_t *bytes, const Floats span[SPAN_VECTORS]) {
    EACH(pair, SPAN_VECTORS / 2) store_bytes(bytes + pair * PANEL, span + 2 * pair);
}

/* Sums are kept in SPAN lanes, and added in one order, whatever the width of a vector. */
INLINE float total(const Floats span[SPAN_VECTORS]) {
    __m256 eight = sum_to_eight(span);
    __m128 four = _mm256_castps256_ps128(eight) + _mm256_extractf128_ps(eight, 1);
    __m128 two = four + _mm_movehl_ps(four, four);
    return two[0] + two[1];
}

INLINE float largest_lane(Floats x) {
    __m256 eight = largest_eight(x);
    __m128 four = _mm_max_ps(_mm256_castps256_ps128(eight), _mm256_extractf128_ps(eight, 1));
    __m128 two = _mm_max_ps(four, _mm_movehl_ps(four, four));
    return _mm_max_ss(two, _mm_movehdup_ps(two))[0];
}
