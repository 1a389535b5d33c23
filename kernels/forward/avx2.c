/* The operations with AVX2. avx512.c says what the primitives do. */

#include "operations.h"

#ifdef HAS_X86_VECTORS
#include <immintrin.h>

#define TARGET __attribute__((target("avx2,fma")))
#define INLINE TARGET static inline __attribute__((always_inline))
#define SUMS_IN_16_BITS

enum { LANES = 8, TILE_ROWS = 5 };
typedef __m256 Floats;
typedef __m256i Integers;

#define load _mm256_loadu_ps
#define store _mm256_storeu_ps
#define splat _mm256_set1_ps
#define multiply_add _mm256_fmadd_ps
#define larger _mm256_max_ps
#define smaller _mm256_min_ps
#define load_integers(address) _mm256_loadu_si256((const __m256i *)(address))
#define splat_integer _mm256_set1_epi32
#define to_floats _mm256_cvtepi32_ps

INLINE Floats load_int8(const int8_t *values) {
    return to_floats(_mm256_cvtepi8_epi32(_mm_loadl_epi64((const __m128i *)values)));
}

INLINE void store_bytes(uint8_t *bytes, const Floats pair[2]) {
    Integers shorts = _mm256_packs_epi32(_mm256_cvtps_epi32(pair[0]), _mm256_cvtps_epi32(pair[1]));
    __m128i mixed = _mm_packs_epi16(_mm256_castsi256_si128(shorts), _mm256_extracti128_si256(shorts, 1));
    _mm_storeu_si128((__m128i *)bytes, _mm_shuffle_epi32(mixed, _MM_SHUFFLE(3, 1, 2, 0)) ^ _mm_set1_epi8(-128));
}

INLINE Floats first_lanes(Floats x, int n, Floats other) {
    Integers lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    return _mm256_blendv_ps(other, x, (Floats)_mm256_cmpgt_epi32(splat_integer(n), lanes));
}

INLINE unsigned equal_lanes(Floats a, Floats b) { return _mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_EQ_OQ)); }

INLINE __m256 largest_eight(Floats x) { return x; }

INLINE __m256 sum_to_eight(const Floats *span) { return (span[0] + span[2]) + (span[1] + span[3]); }

INLINE Integers widen(Integers shorts) { return _mm256_madd_epi16(shorts, _mm256_set1_epi16(1)); }

INLINE Integers add_products(Integers sum, Integers bytes, Integers weights) {
    __asm__("vpaddd %1, %0, %0" : "+x"(sum) : "x"(widen(_mm256_maddubs_epi16(bytes, weights))));
    return sum;
}

#include "generic.h"

const Operations *with_avx2(void) {
    int is_supported = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    return is_supported ? &operations : 0;
}
#else
const Operations *with_avx2(void) { return 0; }
#endif
