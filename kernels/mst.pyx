"""Exact maximum spanning trees with a single root: Tarjan's O(n^2) form of Chu-Liu-Edmonds.

One root is enforced by reweighting (Stanojević and Cohen 2021): every arc from the root pays a penalty
larger than any difference of scores. We keep that penalty symbolic, so it costs no precision. Under it a node
takes an arc from the root only when it has no other, that is, once the whole sentence is contracted into it.
"""

from libc.math cimport INFINITY, M_LN2, M_LOG2E
from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np

# What an infinite score counts as: beyond any logit, yet sums of doubles still tell logits apart.
cdef float LIMIT = 1e9


cdef union Bits:
    float value
    int32_t bits


cdef struct Work:
    # A node is a token (below n) or a contracted cycle. A column is a token as a head, or n for the root.
    float* scores     # [n, n] the sentence's scores, finite, for the positions kept
    int32_t* kept     # [n] the input's row for each token
    int32_t* owner    # [n] the largest node that holds each token
    int32_t* path     # [n] nodes, each holding the best head of the one before
    double* weight    # [2n, n + 1] the best arc into each node from each column outside it
    double* best      # [2n] the weight of the arc that each node chose
    int32_t* chosen   # [2n] its column
    int32_t* place    # [2n] each node's index in the path, or -1 before it gets there
    int32_t* members  # [2n] the nodes of each cycle, one cycle after another
    int32_t* ends     # [2n] where each node's members end


def best_trees(const float[::1] scores, const int64_t[::1] offsets, const uint8_t[::1] keep):
    """Heads and their confidences. The caller has checked that the three arrays agree in size."""
    cdef Py_ssize_t sentence, longest = 1
    for sentence in range(offsets.shape[0] - 1):
        longest = max(longest, offsets[sentence + 1] - offsets[sentence])
    heads_array = np.empty(np.count_nonzero(keep), np.int32)
    confidence_array = np.empty(len(heads_array), np.float32)
    cdef int32_t[::1] heads = heads_array
    cdef float[::1] confidence = confidence_array
    cdef double[::1] doubles = np.empty(2 * longest * (longest + 2))
    cdef int32_t[:, ::1] integers = np.empty((7, 2 * longest), np.int32)
    cdef float[::1] floats = np.empty(longest * longest, np.float32)
    cdef Work work
    work.scores = &floats[0]
    work.best, work.weight = &doubles[0], &doubles[2 * longest]
    work.kept, work.owner, work.path = &integers[0, 0], &integers[1, 0], &integers[2, 0]
    work.chosen, work.place = &integers[3, 0], &integers[4, 0]
    work.members, work.ends = &integers[5, 0], &integers[6, 0]

    cdef Py_ssize_t width, read = 0, written = 0
    cdef int32_t n
    with nogil:
        for sentence in range(offsets.shape[0] - 1):
            width = offsets[sentence + 1] - offsets[sentence]
            n = _find_kept(&work, &keep[offsets[sentence]], width)
            if n:
                _load(&work, n, &scores[read], width)
                _greedy(&work, n, &heads[written])
                if not _is_tree(&heads[written], n, work.place):
                    _contract(&work, n, &heads[written])
                _finish(&work, n, &heads[written], &confidence[written])
            read += width * width
            written += n
    return heads_array, confidence_array


def kept_scores(const float[::1] scores, const int64_t[::1] offsets, const uint8_t[::1] keep):
    """The matrices as `best_trees` reads them: finite, and with only the positions kept."""
    kept_array = np.empty(scores.shape[0], np.float32)
    cdef float[::1] kept = kept_array
    cdef int32_t[::1] positions = np.empty(keep.shape[0], np.int32)
    cdef Py_ssize_t sentence, width, n, read = 0, written = 0
    cdef Work work
    work.kept = &positions[0]
    with nogil:
        for sentence in range(offsets.shape[0] - 1):
            width = offsets[sentence + 1] - offsets[sentence]
            n = _find_kept(&work, &keep[offsets[sentence]], width)
            work.scores = &kept[written]
            _load(&work, n, &scores[read], width)
            read += width * width
            written += n * n
    return kept_array[:written]


cdef int32_t _find_kept(Work* work, const uint8_t* keep, Py_ssize_t width) noexcept nogil:
    cdef int32_t position, n = 0
    for position in range(width):
        if keep[position]:
            work.kept[n] = position
            n += 1
    return n


cdef inline float _within(float score, float limit) noexcept nogil:
    """NaN fails the first comparison, and so counts as minus infinity."""
    score = score if score > -limit else -limit
    return score if score < limit else limit


cdef void _load(Work* work, Py_ssize_t n, const float* scores, Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t cell, dependent, head
    cdef float* loaded = work.scores
    if n == width:  # The usual case, as a loop that the compiler vectorises.
        for cell in range(n * n):
            loaded[cell] = _within(scores[cell], LIMIT)
        return
    for dependent in range(n):
        for head in range(n):
            cell = work.kept[dependent] * width + work.kept[head]
            loaded[dependent * n + head] = _within(scores[cell], LIMIT)


cdef void _greedy(Work* work, Py_ssize_t n, int32_t* heads) noexcept nogil:
    """Each token's best head. Until `_finish`, heads count from 0 and the root is its own head."""
    cdef Py_ssize_t dependent, head, winner
    cdef float best
    cdef const float* row
    for dependent in range(n):
        row, best, winner = work.scores + dependent * n, -INFINITY, 0
        for head in range(n):
            winner = head if row[head] > best else winner
            best = row[head] if row[head] > best else best
        heads[dependent] = winner


cdef bint _is_tree(const int32_t* heads, int32_t n, int32_t* seen_from) noexcept nogil:
    cdef int32_t start, token, n_roots = 0
    for token in range(n):
        seen_from[token] = -1
        n_roots += heads[token] == token
    if n_roots != 1:
        return False
    for start in range(n):
        token = start
        while seen_from[token] < 0:
            seen_from[token] = start
            token = heads[token]
        if seen_from[token] == start and heads[token] != token:
            return False
    return True


cdef void _contract(Work* work, int32_t n, int32_t* heads) noexcept nogil:
    """Follow best heads, contracting each cycle met, until one node holds every token."""
    cdef int32_t token, head, source, node = 0, n_nodes = n, length = 0
    cdef double* row
    cdef double best
    for token in range(n):
        row = _row(work, n, token)
        for head in range(n):
            row[head] = work.scores[<Py_ssize_t>token * n + head]
        row[n], row[token] = row[token], -INFINITY
        work.owner[token], work.place[token], work.ends[token] = token, -1, 0
    while True:
        work.path[length], work.place[node] = node, length
        length += 1
        row, best, head = _row(work, n, node), -INFINITY, n
        for token in range(n):
            head = token if row[token] > best else head
            best = row[token] if row[token] > best else best
        work.best[node], work.chosen[node] = best, head
        if head == n:
            break
        source = work.owner[head]
        if work.place[source] < 0:
            node = source
        else:
            node = n_nodes
            n_nodes += 1
            _merge(work, n, work.place[source], length, node)
            length = work.place[source]
    _expand(work, n, n_nodes, heads)


cdef void _merge(Work* work, int32_t n, int32_t start, int32_t end, int32_t node) noexcept nogil:
    """Make a node of the path from `start` on. An arc into it pays for the one that it displaces."""
    cdef int32_t index, column, member
    cdef double* row = _row(work, n, node)
    cdef const double* inner
    cdef double cost, rival
    for column in range(n + 1):
        row[column] = -INFINITY
    for index in range(start, end):
        member = work.path[index]
        work.members[work.ends[node - 1] + index - start] = member
        inner, cost = _row(work, n, member), work.best[member]
        for column in range(n + 1):
            rival = inner[column] - cost
            row[column] = rival if rival > row[column] else row[column]
    work.ends[node] = work.ends[node - 1] + end - start
    for column in range(n):
        if work.place[work.owner[column]] >= start:
            work.owner[column], row[column] = node, -INFINITY


cdef void _expand(Work* work, int32_t n, int32_t n_nodes, int32_t* heads) noexcept nogil:
    """From the outside in, a cycle passes its arc to the member that it came from. The others keep theirs."""
    cdef int32_t node, index, member, column, winner
    cdef double best, weight
    for node in range(n_nodes - 1, n - 1, -1):
        column, best, winner = work.chosen[node], -INFINITY, 0
        for index in range(work.ends[node - 1], work.ends[node]):
            member = work.members[index]
            weight = _row(work, n, member)[column] - work.best[member]
            if weight > best:
                best, winner = weight, member
        work.chosen[winner] = column
    for node in range(n):
        heads[node] = node if work.chosen[node] == n else work.chosen[node]


cdef inline double* _row(Work* work, Py_ssize_t n, Py_ssize_t node) noexcept nogil:
    return work.weight + node * (n + 1)


cdef void _finish(Work* work, Py_ssize_t n, int32_t* heads, float* confidence) noexcept nogil:
    """Take the softmax at each chosen head, and count heads from 1 with 0 for the root."""
    cdef Py_ssize_t dependent, head, cell
    cdef float chosen, total
    cdef float* scores = work.scores
    for dependent in range(n):
        chosen = scores[dependent * n + heads[dependent]]
        for cell in range(dependent * n, dependent * n + n):
            scores[cell] = _within(scores[cell] - chosen, 80)
    for cell in range(n * n):
        scores[cell] = _exp(scores[cell])
    for dependent in range(n):
        total = 0  # At least 1 in the end, from the chosen head.
        for cell in range(dependent * n, dependent * n + n):
            total += scores[cell]
        confidence[dependent] = 1 / total
        heads[dependent] = 0 if heads[dependent] == dependent else heads[dependent] + 1


cdef inline float _exp(float x) noexcept nogil:
    """e^x for x within 80 of 0, to five digits and exactly 1 at 0. Unlike libm's, it can be vectorised."""
    cdef Bits power
    cdef int32_t exponent = <int32_t>(x * <float>M_LOG2E + <float>127.5)
    cdef float rest = x - (exponent - 127) * <float>M_LN2
    power.bits = exponent << 23
    cdef float tail = <float>(1.0 / 6) + rest * (<float>(1.0 / 24) + rest * <float>(1.0 / 120))
    return power.value * (<float>1 + rest * (<float>1 + rest * (<float>0.5 + rest * tail)))
