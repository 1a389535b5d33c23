/* The operations with AVX-512 VNNI. */

#include "operations.h"

#ifdef HAS_X86_VECTORS
#include <immintrin.h>

#define TARGET __attribute__((target("avx2,fma,avx512f,avx512dq,avx512vl,avx512vnni")))
#define INLINE TARGET static inline __attribute__((always_inline))

enum { LANES = 16, TILE_ROWS = 8 };
typedef __m512 Floats;
typedef __m512i Integers;

#define load _mm512_loadu_ps
#define store _mm512_storeu_ps
#define splat _mm512_set1_ps
#define multiply_add _mm512_fmadd_ps
#define larger _mm512_max_ps
#define smaller _mm512_min_ps
#define load_integers _mm512_loadu_si512
#define splat_integer _mm512_set1_epi32
#define to_floats _mm512_cvtepi32_ps

INLINE Floats load_int8(const int8_t *values) {
    return to_floats(_mm512_cvtepi8_epi32(_mm_loadu_si128((const __m128i *)values)));
}

INLINE void store_bytes(uint8_t *bytes, const Floats pair[2]) {
    __m256i both = _mm256_set_m128i(_mm512_cvtsepi32_epi8(_mm512_cvtps_epi32(pair[1])),
                                    _mm512_cvtsepi32_epi8(_mm512_cvtps_epi32(pair[0])));
    _mm256_storeu_si256((__m256i *)bytes, both ^ _mm256_set1_epi8(-128));
}

/* The first `n` lanes of `x`, and the rest of `other`. */
INLINE Floats first_lanes(Floats x, int n, Floats other) {
    Integers lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    return _mm512_mask_blend_ps(_mm512_cmpgt_epi32_mask(splat_integer(n), lanes), other, x);
}

INLINE unsigned equal_lanes(Floats a, Floats b) { return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ); }

INLINE __m256 largest_eight(Floats x) {
    return _mm256_max_ps(_mm512_castps512_ps256(x), _mm512_extractf32x8_ps(x, 1));
}

/* Adds SPAN values down to eight: (0..7 + 16..23) + (8..15 + 24..31). */
INLINE __m256 sum_to_eight(const Floats *span) {
    Floats x = span[0] + span[1];
    return _mm512_castps512_ps256(x) + _mm512_extractf32x8_ps(x, 1);
}

/* Adds to each lane four products of a byte and a weight. In assembly, as GCC would copy the sum each time. */
INLINE Integers add_products(Integers sum, Integers bytes, Integers weights) {
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(bytes), "v"(weights));
    return sum;
}

#include "generic.h"

const Operations *with_avx512(void) {
    int is_supported = __builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512dq") &&
                       __builtin_cpu_supports("avx512vl");
    return is_supported ? &operations : 0;
}
#else
const Operations *with_avx512(void) { return 0; }
#endif
