/* Matrix products in eight bits with AVX2. products.pyx explains the arithmetic. */

#include <math.h>
#include <stdint.h>

enum { BLOCK = 128, PANEL = 32, TILE = 5 };

#if defined(__x86_64__) && defined(__GNUC__)
#include <immintrin.h>
#define AVX2 __attribute__((target("avx2,fma")))

static int has_avx2(void) { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }

/* Rounds a block of a row. Each pair of bytes is written twice, to be broadcast by a plain load. */
AVX2 static float round_block(const float *inputs, const float *centre, float norm, uint32_t *pairs) {
    float squares = 0, peak = 0, lanes[2][8], values[BLOCK];
    __m256 sum = _mm256_setzero_ps(), top = sum;
    for (int i = 0; i < BLOCK; i += 8) {
        __m256 x = _mm256_sub_ps(_mm256_loadu_ps(inputs + i), _mm256_loadu_ps(centre + i));
        _mm256_storeu_ps(values + i, x);
        sum = _mm256_fmadd_ps(x, x, sum);
        top = _mm256_max_ps(top, _mm256_andnot_ps(_mm256_set1_ps(-0.0f), x));
    }
    _mm256_storeu_ps(lanes[0], sum);
    _mm256_storeu_ps(lanes[1], top);
    for (int i = 0; i < 8; i++) {
        squares += lanes[0][i];
        peak = lanes[1][i] > peak ? lanes[1][i] : peak;
    }
    float by_norm = sqrtf(squares) / norm, by_peak = peak / 127 + 1e-30f;
    float scale = by_peak > by_norm ? by_peak : by_norm; /* NaN stays NaN. */
    __m256 factor = _mm256_set1_ps(1 / scale);
    __m256i twice = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 4, 0, 4, 8, 12, 8, 12, -1, -1, -1, -1, -1, -1, -1, -1));
    for (int i = 0; i < BLOCK; i += 8) {
        __m256i x = _mm256_cvtps_epi32(_mm256_mul_ps(_mm256_loadu_ps(values + i), factor));
        x = _mm256_shuffle_epi8(_mm256_add_epi32(x, _mm256_set1_epi32(128)), twice);
        _mm_storeu_si128((__m128i *)(pairs + i / 2), _mm256_castsi256_si128(_mm256_permute4x64_epi64(x, 8)));
    }
    return scale;
}

/* Adds one block's product to TILE rows of PANEL outputs. */
AVX2 static inline void add_block(const uint32_t *pairs, const float *scales, const int8_t *weights,
                                  const int16_t *starts, float *totals) {
    __m256i sums[TILE][2];
#pragma GCC unroll 8
    for (int row = 0; row < TILE; row++) {
        sums[row][0] = _mm256_loadu_si256((const __m256i *)starts);
        sums[row][1] = _mm256_loadu_si256((const __m256i *)starts + 1);
    }
#pragma GCC unroll 2
    for (int pair = 0; pair < BLOCK / 2; pair++) {
        __m256i left = _mm256_loadu_si256((const __m256i *)weights + 2 * pair);
        __m256i right = _mm256_loadu_si256((const __m256i *)weights + 2 * pair + 1);
#pragma GCC unroll 8
        for (int row = 0; row < TILE; row++) {
            __m256i x = (__m256i)_mm256_broadcast_ss((const float *)pairs + row * BLOCK / 2 + pair);
            /* In assembly, as GCC would copy each sum to another register at each step. */
            __asm__("vpaddw %1, %0, %0" : "+x"(sums[row][0]) : "x"(_mm256_maddubs_epi16(x, left)));
            __asm__("vpaddw %1, %0, %0" : "+x"(sums[row][1]) : "x"(_mm256_maddubs_epi16(x, right)));
        }
    }
#pragma GCC unroll 8
    for (int row = 0; row < TILE; row++) {
        __m256 scale = _mm256_set1_ps(scales[row]);
#pragma GCC unroll 4
        for (int part = 0; part < 4; part++) {
            __m256i both = sums[row][part / 2];
            __m128i half = part % 2 ? _mm256_extracti128_si256(both, 1) : _mm256_castsi256_si128(both);
            float *total = totals + row * PANEL + part * 8;
            __m256 sum = _mm256_cvtepi32_ps(_mm256_cvtepi16_epi32(half));
            _mm256_storeu_ps(total, _mm256_fmadd_ps(sum, scale, _mm256_loadu_ps(total)));
        }
    }
}

/* Writes `n_rows` rows, at most TILE, of one panel's outputs. */
AVX2 static void multiply_tile(const uint32_t *pairs, const float *scales, const int8_t *weights,
                               const int16_t *starts, const float *factors, const float *bias,
                               int64_t n_blocks, int64_t n_rows, float *outputs, int64_t stride) {
    float totals[TILE * PANEL] __attribute__((aligned(32))) = {0};
    for (int64_t block = 0; block < n_blocks; block++)
        add_block(pairs + block * TILE * BLOCK / 2, scales + block * TILE, weights + block * BLOCK * PANEL,
                  starts + block * PANEL, totals);
    for (int64_t row = 0; row < n_rows; row++)
        for (int i = 0; i < PANEL; i += 8)
            _mm256_storeu_ps(outputs + row * stride + i,
                             _mm256_fmadd_ps(_mm256_load_ps(totals + row * PANEL + i),
                                             _mm256_loadu_ps(factors + i), _mm256_loadu_ps(bias + i)));
}

#else
static int has_avx2(void) { return 0; }
#define round_block(...) 0
#define multiply_tile(...)
#endif
