/* The operations that go along a row. */

TARGET static void embed(const void *table, int is_int8, const float *scales, int64_t width, const int32_t *ids,
                         int64_t n_ids, const int32_t *later_ids, uint8_t *output) {
    int64_t row_size = is_int8 ? width : width * (int64_t)sizeof(float);
    for (int64_t slot = 0; slot < n_ids; slot++) {
        __builtin_prefetch(scales + later_ids[slot]);
        for (int64_t at = 0; at < row_size; at += 64)
            __builtin_prefetch((const char *)table + later_ids[slot] * row_size + at);
    }
    for (int64_t column = 0; column < width; column += SPAN) {
        Floats sums[SPAN_VECTORS] = {0};
        for (int64_t slot = 0; slot < n_ids; slot++) EACH(part, SPAN_VECTORS) {
            int64_t at = ids[slot] * width + column + part * LANES;
            Floats values = is_int8 ? load_int8((const int8_t *)table + at) : load((const float *)table + at);
            sums[part] = multiply_add(values, splat(scales[ids[slot]]), sums[part]);
        }
        store_span(output + column, sums);
    }
}

/* What standardises a row: input * factor + shift. */
typedef struct {
    float factor, shift;
} Standard;

INLINE Standard standard_of(const float *input, int64_t width, float share) {
    Floats sums[SPAN_VECTORS] = {0}, squares[SPAN_VECTORS] = {0};
    for (int64_t column = 0; column < width; column += SPAN) EACH(part, SPAN_VECTORS) {
        Floats x = load(input + column + part * LANES);
        sums[part] += x;
        squares[part] = multiply_add(x, x, squares[part]);
    }
    float mean = total(sums) * share, variance = total(squares) * share - mean * mean;
    float factor = 1 / _mm_sqrt_ss(_mm_set_ss((variance > 0 ? variance : 0) + 1e-5f))[0];
    return (Standard){factor, -mean * factor};
}

TARGET static void normalise(const float *inputs, int64_t input_stride, int64_t n_rows, int64_t n_used,
                             int64_t width, const float *gain, const float *bias, uint8_t *outputs,
                             int64_t stride) {
    float share = 1.0f / n_used;
    Standard next = standard_of(inputs, width, share);
    for (; n_rows > 0; n_rows--, inputs += input_stride, outputs += stride) {
        Floats factor = splat(next.factor), shift = splat(next.shift);
        next = standard_of(inputs + input_stride, width, share); /* A row ahead, as it is slow to come. */
        for (int64_t column = 0; column < width; column += SPAN) {
            Floats span[SPAN_VECTORS];
            EACH(part, SPAN_VECTORS) {
                int64_t at = column + part * LANES;
                Floats standard = multiply_add(load(inputs + at), factor, shift);
                span[part] = multiply_add(standard, load(gain + at), load(bias + at));
            }
            store_span(outputs + column, span);
        }
    }
}

TARGET static void activate(const float *input, const float *extra, float factor, int64_t width,
                            uint8_t *output) {
    for (int64_t column = 0; column < width; column += SPAN) {
        Floats span[SPAN_VECTORS];
        EACH(part, SPAN_VECTORS) span[part] = load(input + column + part * LANES);
        if (extra) EACH(part, SPAN_VECTORS) span[part] += load(extra + column + part * LANES);
        EACH(part, SPAN_VECTORS) span[part] = silu(span[part]) * splat(factor);
        store_span(output + column, span);
    }
}

TARGET static void activate_in_place(float *row, int64_t width) {
    for (int64_t at = 0; at < width; at += LANES) store(row + at, silu(load(row + at)));
}

TARGET static void mix(const float *inputs, int64_t input_stride, int64_t length, int64_t width,
                       const float *filter, uint8_t *outputs, int64_t stride) {
    const float *bias = filter + TAPS * width, *zeros = bias + width;
    for (int64_t row = 0; row < length; row++) {
        const float *near[TAPS], *gate = inputs + row * input_stride + width;
        EACH(tap, TAPS) {
            int64_t other = row + tap - TAPS / 2;
            near[tap] = other >= 0 && other < length ? inputs + other * input_stride : zeros;
        }
        for (int64_t column = 0; column < width; column += SPAN) {
            Floats results[SPAN_VECTORS];
            EACH(part, SPAN_VECTORS) {
                int64_t at = column + part * LANES;
                Floats sum = load(bias + at);
                EACH(tap, TAPS) sum = multiply_add(load(near[tap] + at), load(filter + tap * width + at), sum);
                results[part] = silu(sum) * load(gate + at);
            }
            store_span(outputs + row * stride + column, results);
        }
    }
}

INLINE int64_t best(const float *values, int64_t n) {
    int64_t last = (n - 1) / LANES * LANES, at = 0;
    Floats tops[4];
    EACH(part, 4) tops[part] = first_lanes(load(values + last), n - last, splat(-INFINITY));
    for (; at + 4 * LANES <= last; at += 4 * LANES)
        EACH(part, 4) tops[part] = larger(tops[part], load(values + at + part * LANES));
    Floats top = larger(larger(tops[0], tops[1]), larger(tops[2], tops[3]));
    for (; at < last; at += LANES) top = larger(top, load(values + at));
    top = splat(largest_lane(top));
    for (at = 0; at <= last; at += LANES) {
        unsigned found = equal_lanes(load(values + at), top);
        if (found) return at + __builtin_ctz(found) < n ? at + __builtin_ctz(found) : 0;
    }
    return 0; /* NaN equals nothing. */
}

TARGET static void choose(const float *values, int64_t stride, int64_t n_rows, int64_t n, int32_t *places,
                          int64_t place_stride) {
    if (n > LANES) {
        for (int64_t row = 0; row < n_rows; row++) places[row * place_stride] = best(values + row * stride, n);
        return;
    }
    for (int64_t row = 0; row < n_rows; row++) { /* Most features have a few values. */
        Floats some = first_lanes(load(values + row * stride), n, splat(-INFINITY));
        int place = __builtin_ctz(equal_lanes(some, splat(largest_lane(some))) | 1 << LANES);
        places[row * place_stride] = place < n ? place : 0;
    }
}

TARGET static float confidence(const float *values, int64_t n, float largest) {
    Floats sums[SPAN_VECTORS] = {0};
    for (int64_t column = 0; column < n; column += SPAN) EACH(part, SPAN_VECTORS) {
        int64_t at = column + part * LANES;
        Floats power = power_of_two((load(values + at) - splat(largest)) * splat(LOG2_E));
        if (column + SPAN > n) power = first_lanes(power, n - at, splat(0));
        sums[part] += power;
    }
    return 1 / total(sums);
}
