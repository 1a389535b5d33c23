"""Exact maximum spanning trees with a single root: Tarjan's O(n^2) form of Chu-Liu-Edmonds.

One root is enforced by reweighting (Stanojević and Cohen 2021): every arc from the root pays a penalty
larger than any difference of scores. We keep that penalty symbolic, so it costs no precision. Under it a node
takes an arc from the root only when it has no other, that is, once the whole sentence is contracted into it.
"""

from libc.math cimport INFINITY, expf
from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np

# What an infinite score counts as: beyond any logit, yet sums of doubles still tell logits apart.
cdef float LIMIT = 1e9


cdef struct Work:
    int32_t* kept       # [n] the row in the input of each kept position
    double* weight      # [n, n] by slot: the best arc into a node from another; on the diagonal, the root
    int32_t* arc        # [n, n] that arc, as dependent * n + head
    int32_t* node       # [n] the node in each slot, or -1 once the slot is merged into another
    int32_t* path       # [n] slots, each the best head of the one before
    int32_t* place      # [n] each slot's index in the path, or -1
    double* best        # [n] the weight of the arc that each slot chose
    int32_t* chosen     # [2n] the arc that each node chose, or -1 once a larger node's arc has replaced it
    int32_t* container  # [2n] the node that each node was contracted into


def best_trees(const float[::1] scores, const int64_t[::1] offsets, const uint8_t[::1] keep):
    """Heads and their confidences. The caller has checked that the three arrays agree in size."""
    cdef Py_ssize_t sentence, longest = 1
    for sentence in range(offsets.shape[0] - 1):
        longest = max(longest, offsets[sentence + 1] - offsets[sentence])
    heads_array = np.empty(np.count_nonzero(keep), np.int32)
    confidence_array = np.empty(len(heads_array), np.float32)
    cdef int32_t[::1] heads = heads_array
    cdef float[::1] confidence = confidence_array
    cdef double[::1] doubles = np.empty(longest * (longest + 1))
    cdef int32_t[::1] integers = np.empty(longest * (longest + 8), np.int32)
    cdef Work work
    work.best, work.weight = &doubles[0], &doubles[longest]
    work.kept, work.node = &integers[0], &integers[longest]
    work.path, work.place = &integers[2 * longest], &integers[3 * longest]
    work.chosen, work.container = &integers[4 * longest], &integers[6 * longest]
    work.arc = &integers[8 * longest]

    cdef Py_ssize_t width, position, read = 0, written = 0
    cdef int32_t n
    with nogil:
        for sentence in range(offsets.shape[0] - 1):
            width = offsets[sentence + 1] - offsets[sentence]
            n = 0
            for position in range(width):
                if keep[offsets[sentence] + position]:
                    work.kept[n] = position
                    n += 1
            if n:
                _greedy(&scores[read], width, n, &work, &heads[written])
                if not _is_tree(&heads[written], n, work.place):
                    _contract(&scores[read], width, n, &work, &heads[written])
                _finish(&scores[read], width, n, &work, &heads[written], &confidence[written])
            read += width * width
            written += n
    return heads_array, confidence_array


cdef inline float _finite(float score) noexcept nogil:
    """NaN fails the first comparison, and so counts as minus infinity."""
    score = score if score > -LIMIT else -LIMIT
    return score if score < LIMIT else LIMIT


cdef void _greedy(
    const float* scores, Py_ssize_t width, int32_t n, Work* work, int32_t* heads
) noexcept nogil:
    """Each token's best head. Until `_finish`, heads count from 0 and the root is its own head."""
    cdef int32_t dependent, head
    cdef float score, best
    cdef const float* row
    for dependent in range(n):
        row = scores + work.kept[dependent] * width
        best = -INFINITY
        for head in range(n):
            score = _finite(row[work.kept[head]])
            if score > best:
                best = score
                heads[dependent] = head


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


cdef void _contract(
    const float* scores, Py_ssize_t width, int32_t n, Work* work, int32_t* heads
) noexcept nogil:
    """Follow best heads, contracting each cycle met, until one node is left; then expand it."""
    cdef int32_t slot, other, source, node, arc, n_nodes = n, n_slots = n, length = 1
    cdef double* row
    for slot in range(n):
        work.node[slot], work.place[slot] = slot, -1
        for other in range(n):
            work.weight[slot * n + other] = _finite(scores[work.kept[slot] * width + work.kept[other]])
            work.arc[slot * n + other] = slot * n + other
    work.path[0], work.place[0] = 0, 0
    while n_slots > 1:
        slot = work.path[length - 1]
        row = work.weight + slot * n
        source = -1
        for other in range(n):
            if other != slot and work.node[other] >= 0 and (source < 0 or row[other] > row[source]):
                source = other
        work.best[slot] = row[source]
        work.chosen[work.node[slot]] = work.arc[slot * n + source]
        if work.place[source] < 0:
            work.path[length], work.place[source] = source, length
            length += 1
        else:
            _merge(work, n, work.path + work.place[source], length - work.place[source], n_nodes)
            n_slots -= length - work.place[source] - 1
            length = work.place[source] + 1
            n_nodes += 1
    slot = work.path[0]
    work.chosen[n_nodes - 1] = work.arc[slot * n + slot]

    # A node's arc replaces those of the nodes within it that hold the arc's dependent.
    for node in range(n_nodes - 1, -1, -1):
        arc = work.chosen[node]
        if arc >= 0:
            other = arc // n
            heads[other] = arc % n
            while other != node:
                work.chosen[other] = -1
                other = work.container[other]


cdef void _merge(Work* work, int32_t n, const int32_t* cycle, int32_t length, int32_t node) noexcept nogil:
    """Make one node of a cycle, in its first member's slot. An arc into it pays for the one it displaces."""
    cdef int32_t index, member, other, slot = cycle[0]
    for index in range(length):
        work.container[work.node[cycle[index]]] = node
        work.node[cycle[index]] = -1
    for other in range(n):
        work.weight[slot * n + other] -= work.best[slot]
    for index in range(1, length):
        member = cycle[index]
        _improve(work, slot * n + slot, member * n + member, work.best[member])
        for other in range(n):
            if work.node[other] >= 0:
                _improve(work, slot * n + other, member * n + other, work.best[member])
                _improve(work, other * n + slot, other * n + member, 0)
    work.node[slot] = node


cdef inline void _improve(Work* work, int32_t cell, int32_t rival, double cost) noexcept nogil:
    if work.weight[rival] - cost > work.weight[cell]:
        work.weight[cell] = work.weight[rival] - cost
        work.arc[cell] = work.arc[rival]


cdef void _finish(
    const float* scores, Py_ssize_t width, int32_t n, Work* work, int32_t* heads, float* confidence
) noexcept nogil:
    """Take the softmax at each chosen head, and count heads from 1 with 0 for the root."""
    cdef int32_t dependent, head
    cdef float chosen, gap, total
    cdef const float* row
    for dependent in range(n):
        row = scores + work.kept[dependent] * width
        chosen = _finite(row[work.kept[heads[dependent]]])
        total = 0  # At least 1 in the end, from the chosen head; an overflow rightly gives a confidence of 0.
        for head in range(n):
            gap = _finite(row[work.kept[head]]) - chosen
            if gap > -18:  # Smaller terms are lost in a float's rounding, and most are smaller.
                total += expf(gap)
        confidence[dependent] = 1 / total
        heads[dependent] = 0 if heads[dependent] == dependent else heads[dependent] + 1
