# Where a tree's arcs cross: its phrases with gaps, and the punctuation that is to blame for one.
# Heads count from 0, and the root is its own head.


cdef enum:
    MAX_ROUNDS = 4


cdef struct Phrases:
    # Each has a value for every word.
    int32_t* first      # The extent of the phrase that it heads,
    int32_t* last
    int32_t* size       # and the number of words in that.
    int32_t* n_waiting  # Its dependents that are not yet in the order.
    int32_t* order      # Each word before its head.


cdef int32_t count_gaps(Phrases* phrases, int32_t n, const int32_t* heads) noexcept nogil:
    """The number of phrases with a gap, or -1 if the heads form a cycle. Also puts the words in order."""
    cdef int32_t token, head, index, n_ordered = 0, n_gaps = 0
    for token in range(n):
        phrases.first[token] = phrases.last[token] = token
        phrases.n_waiting[token], phrases.size[token] = 0, 1
    for token in range(n):
        if heads[token] != token:
            phrases.n_waiting[heads[token]] += 1
    for token in range(n):
        if not phrases.n_waiting[token]:
            phrases.order[n_ordered] = token
            n_ordered += 1
    for index in range(n):
        if index == n_ordered:
            return -1
        token = phrases.order[index]
        head = heads[token]
        if has_gap(phrases, token):
            n_gaps += 1
        if head != token:
            phrases.first[head] = min(phrases.first[head], phrases.first[token])
            phrases.last[head] = max(phrases.last[head], phrases.last[token])
            phrases.size[head] += phrases.size[token]
            phrases.n_waiting[head] -= 1
            if not phrases.n_waiting[head]:
                phrases.order[n_ordered] = head
                n_ordered += 1
    return n_gaps


cdef inline bint has_gap(const Phrases* phrases, int32_t token) noexcept nogil:
    return phrases.last[token] - phrases.first[token] >= phrases.size[token]


cdef bint untangle(
    int32_t n, const float* scores, const uint8_t* is_punctuation, int32_t* heads
) noexcept nogil:
    """Gives each tangled mark its best head that leaves it free. False if some stay tangled."""
    cdef int32_t token, head, winner
    cdef bint has_moved
    cdef const float* row
    for _ in range(MAX_ROUNDS):  # A mark that moves may tangle another.
        has_moved = False
        for token in range(n):
            if not is_punctuation[token] or not _is_tangled(heads, n, token, heads[token]):
                continue
            row, winner = scores + <Py_ssize_t>token * n, -1
            for head in range(n):
                if winner >= 0 and row[head] <= row[winner]:
                    continue
                if not _descends(heads, head, token) and not _is_tangled(heads, n, token, head):
                    winner = head
            if winner < 0:
                return False
            heads[token], has_moved = winner, True
        if not has_moved:
            return True
    return False


cdef bint _is_tangled(const int32_t* heads, int32_t n, int32_t mark, int32_t head) noexcept nogil:
    """Whether under this head the mark would reach across a gap, or make one in another word's phrase.

    An arc that crosses the mark's on the head's side alone is no fault of the mark's: in
    `Lód trzeba kruszyć.` the full stop belongs to `trzeba`.
    """
    cdef int32_t other, low = min(mark, head), high = max(mark, head)
    cdef int32_t first = mark + 1 if head < mark else 0, end = n if head < mark else mark
    if high - low < 2:
        return False
    for other in range(low + 1, high):
        if not _descends(heads, other, head) and not _descends(heads, other, mark):
            return True
        if first <= heads[other] < end and not _descends(heads, head, heads[other]):
            return True
    for other in range(first, end):
        if low < heads[other] < high:
            return True
    return False


cdef bint _descends(const int32_t* heads, int32_t token, int32_t ancestor) noexcept nogil:
    while token != ancestor and heads[token] != token:
        token = heads[token]
    return token == ancestor
