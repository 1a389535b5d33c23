/* The operations of the small network's forward pass, as each instruction set provides them.

All sets give the same bits, and a row's result depends on no row of another sentence. Widths are multiples of
SPAN, and strides count items. "Bytes" are activations rounded to -128..127, with 128 added. An operation may
read, and `multiply` may write, up to SLACK rows past the last.
*/

#include <stdint.h>

enum {
    SPAN = 32,
    SLACK = 32,
    TAPS = 5,  /* Of the convolution. */
    REACH = 64 /* A table by distance runs from -REACH to REACH, and is constant over its outer 16 entries. */
};

/* annotator/model/native/matrix.py packs it, and explains the parts. */
typedef struct {
    int64_t n_inputs, n_outputs;
    const int8_t *weights;
    const int32_t *starts;
    const int16_t *span_starts;
    const uint16_t *span_limits;
    const float *scale, *bias;
} Matrix;

typedef struct {
    /* How many rows and columns a product makes at once. */
    int64_t tile_rows, panel;
    /* outputs = inputs @ matrix + bias, or += if `adds`. */
    void (*multiply)(const Matrix *matrix, const uint8_t *inputs, int64_t input_stride, int64_t n_rows,
                     float *outputs, int64_t stride, int adds);
    /* Rounds a weighted sum of a table's rows, which are int8 or else float. It prefetches `later_ids`. */
    void (*embed)(const void *table, int is_int8, const float *scales, int64_t width, const int32_t *ids,
                  int64_t n_ids, const int32_t *later_ids, uint8_t *output);
    /* Layer normalisation of rows whose values past `n_used` are zero. */
    void (*normalise)(const float *inputs, int64_t input_stride, int64_t n_rows, int64_t n_used, int64_t width,
                      const float *gain, const float *bias, uint8_t *outputs, int64_t stride);
    /* Rounds `factor` * SiLU(input + extra). `extra` may be null. */
    void (*activate)(const float *input, const float *extra, float factor, int64_t width, uint8_t *output);
    /* The same with no extra, left as floats. */
    void (*activate_in_place)(float *row, int64_t width);
    /* SiLU(convolution of near) * gate, over one sentence. An input row is near and gate side by side.
       `filter` is TAPS rows of weights, one of biases and one of zeros. */
    void (*mix)(const float *inputs, int64_t input_stride, int64_t length, int64_t width, const float *filter,
                uint8_t *outputs, int64_t stride);
    /* One head over one sentence. Scores are powers of two, and `bias` is by the query's place less the key's.
       `spare` has room for SPAN * (width + length + SLACK + SPAN) floats. */
    void (*attend)(const float *queries, const float *keys, const float *values, int64_t input_stride,
                   int64_t length, int64_t width, const float *bias, float *spare, uint8_t *outputs,
                   int64_t stride);
    /* The square of dot products of a sentence's rows: scores[i, j] = left[i] . right[j]. `spare` as above. */
    void (*pair)(const float *left, int64_t left_stride, const float *right, int64_t right_stride,
                 int64_t length, int64_t width, float *spare, float *scores);
    /* The place of the first largest of each row's `n` values. It may read SPAN more, as may the next. */
    void (*choose)(const float *values, int64_t stride, int64_t n_rows, int64_t n, int32_t *places,
                   int64_t place_stride);
    /* The softmax of the largest value, which is given. */
    float (*confidence)(const float *values, int64_t n, float largest);
} Operations;

#if defined(__x86_64__) && defined(__GNUC__)
#define HAS_X86_VECTORS
#endif

/* Null if the processor lacks the instructions. */
const Operations *with_avx2(void), *with_avx512(void);
