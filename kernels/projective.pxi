# The best single-root tree with no crossing arcs, exactly: Eisner's (1996) algorithm, in cubic time.


cdef extern from *:
    """
    #define LANES 8
    #ifdef __SSE__
    #include <xmmintrin.h>
    #endif

    /* Compilers do not vectorise a loop this short. */
    static inline void keep_best_sums(float* best, const float* left, const float* right) {
    #ifdef __SSE__
        for (int lane = 0; lane < LANES; lane += 4) {
            __m128 total = _mm_add_ps(_mm_loadu_ps(left + lane), _mm_loadu_ps(right + lane));
            _mm_storeu_ps(best + lane, _mm_max_ps(total, _mm_loadu_ps(best + lane)));
        }
    #else
        for (int lane = 0; lane < LANES; lane++)
            if (left[lane] + right[lane] > best[lane]) best[lane] = left[lane] + right[lane];
    #endif
    }
    """
    enum:
        LANES  # The spans that are filled at once. Each row of the chart has this much room to spare.
    void keep_best_sums(float* best, const float* left, const float* right) noexcept nogil


cdef enum Span:
    # A closed span is a head with all that it has on one side. An arc is a span whose ends are joined.
    HEAD_FIRST
    HEAD_LAST
    ARC_FORWARD
    ARC_BACKWARD


cdef struct Chart:
    Py_ssize_t n
    float* scores  # [span, width, first token], so that the loops over first tokens are vectorised


cdef void best_projective_tree(
    Chart* chart, Py_ssize_t n, const float* scores, const uint8_t* is_leaf, int32_t* heads
) noexcept nogil:
    """Heads count from 0, and the root is its own head. A leaf heads only other leaves."""
    cdef Py_ssize_t width, first, root = 0
    cdef float total, best = -INFINITY
    chart.n = n
    for first in range(n):
        _spans(chart, HEAD_FIRST, 0)[first] = _spans(chart, HEAD_LAST, 0)[first] = 0
    for width in range(1, n):
        _fill(chart, ARC_FORWARD, width)
        for first in range(n - width):
            total = _spans(chart, ARC_FORWARD, width)[first]
            _spans(chart, ARC_FORWARD, width)[first] = total + _arc(scores, is_leaf, n, first + width, first)
            _spans(chart, ARC_BACKWARD, width)[first] = total + _arc(scores, is_leaf, n, first, first + width)
        _fill(chart, HEAD_FIRST, width)
        _fill(chart, HEAD_LAST, width)
    for first in range(n):
        total = _spans(chart, HEAD_LAST, first)[0] + _spans(chart, HEAD_FIRST, n - 1 - first)[first]
        total += scores[first * n + first]
        if total > best:
            best, root = total, first
    heads[root] = root
    _trace(chart, HEAD_LAST, 0, root, heads)
    _trace(chart, HEAD_FIRST, root, n - 1 - root, heads)


cdef inline float _arc(
    const float* scores, const uint8_t* is_leaf, Py_ssize_t n, Py_ssize_t dependent, Py_ssize_t head
) noexcept nogil:
    return -INFINITY if is_leaf[head] and not is_leaf[dependent] else scores[dependent * n + head]


cdef inline float* _spans(Chart* chart, Span span, Py_ssize_t width) noexcept nogil:
    return chart.scores + (span * chart.n + width) * (chart.n + LANES)


cdef struct Split:
    # A span's two parts. The second begins `offset` tokens after the first does.
    Span left, right
    Py_ssize_t left_width, offset


cdef inline Split _split(Span span, Py_ssize_t way) noexcept nogil:
    """A span can be split in as many ways as it is wide."""
    if span == HEAD_FIRST:
        return Split(ARC_FORWARD, HEAD_FIRST, way + 1, way + 1)
    if span == HEAD_LAST:
        return Split(HEAD_LAST, ARC_BACKWARD, way, way)
    return Split(HEAD_FIRST, HEAD_LAST, way, way + 1)


cdef inline void _fill(Chart* chart, Span span, Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t way, group, first, lane
    cdef float best[LANES]
    cdef const float* left
    cdef const float* right
    cdef Split split
    for group in range((chart.n - width + LANES - 1) // LANES):
        first = group * LANES
        for lane in range(LANES):
            best[lane] = -INFINITY
        for way in range(width):
            split = _split(span, way)
            left = _spans(chart, split.left, split.left_width) + first
            right = _spans(chart, split.right, width - split.offset) + split.offset + first
            keep_best_sums(best, left, right)
        for lane in range(LANES):
            _spans(chart, span, width)[first + lane] = best[lane]


cdef void _trace(Chart* chart, Span span, Py_ssize_t first, Py_ssize_t width, int32_t* heads) noexcept nogil:
    """Writes the arcs within a span. Finding its best split again costs less than keeping every span's."""
    cdef Py_ssize_t way
    cdef Split split, chosen = _split(span, 0)
    cdef float total, best = -INFINITY
    if width == 0:
        return
    if span == ARC_FORWARD:
        heads[first + width] = first
    elif span == ARC_BACKWARD:
        heads[first] = first + width
    for way in range(width):
        split = _split(span, way)
        total = _spans(chart, split.left, split.left_width)[first]
        total += _spans(chart, split.right, width - split.offset)[first + split.offset]
        if total > best:
            best, chosen = total, split
    _trace(chart, chosen.left, first, chosen.left_width, heads)
    _trace(chart, chosen.right, first + chosen.offset, width - chosen.offset, heads)
