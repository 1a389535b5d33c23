"""The k best single-root spanning trees of multigraphs (Camerini, Fratta and Maffioli 1980).

The trees not yet listed lie in parts, each defined by arcs that it must and must not use. A part's best tree
is already listed, and one run of Edmonds's algorithm also tells which of that tree's arcs is cheapest to give
up. The part with the best runner-up gives the next tree, and splits in two on that arc.

Arcs from the root pay a penalty, so all single-root trees come before any other.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np


cdef struct Work:
    # A node is the root (0), a token (1 to n) or a contracted cycle.
    int32_t n
    int32_t n_arcs
    const int32_t* heads       # [arcs]
    const int32_t* dependents  # [arcs], rising
    double* weights            # [arcs] less the root's penalty
    uint8_t* allowed           # [arcs] in the part at hand
    int32_t* starts            # [n + 2] where the arcs into each token begin
    int32_t* required          # [n + 1] the arc that the part demands for each token, or -1
    int32_t* owner             # [n + 1] the largest node that holds each token
    double* paid               # [n + 1] the sum of `cost` over the contracted nodes that hold each token
    int32_t* entered           # [n + 1] each token's place in a depth-first walk of the tree
    int32_t* size              # [n + 1] the tokens at or below it
    int32_t* parent            # [2n + 1] the cycle that each node went into, or -1
    int32_t* chosen            # [2n + 1] the best arc into each node
    double* cost               # [2n + 1] that arc's weight, less what its dependent had paid
    int32_t* place             # [2n + 1] index in the path; -1 before the node gets there, -2 once rooted
    int32_t* path              # [2n + 1]
    int32_t* displaced         # [2n + 1] whether an arc into a cycle around the node replaced its own
    # Constraints form a tree, in which a part is a node with all its ancestors:
    int32_t* rule_parent       # [2k + 1]
    int32_t* rule_arc          # [2k + 1] the arc required, or ~arc if it is forbidden
    int32_t* part_rule         # [k]
    int32_t* part_arc          # [k] the arc that the runner-up gives up
    double* part_weight        # [k] the runner-up's weight


def best_trees(
    const int32_t[::1] heads,
    const int32_t[::1] dependents,
    const double[::1] weights,
    const int64_t[::1] arc_offsets,
    const int64_t[::1] token_offsets,
    int k,
):
    """[k, token]: the arc into each token in its sentence's kth tree, or -1. The caller checks the arrays."""
    cdef Py_ssize_t sentence, first, longest = 1, most = 1
    for sentence in range(token_offsets.shape[0] - 1):
        longest = max(longest, token_offsets[sentence + 1] - token_offsets[sentence])
        most = max(most, arc_offsets[sentence + 1] - arc_offsets[sentence])
    result = np.full((k, token_offsets[token_offsets.shape[0] - 1]), -1, np.int64)
    cdef int64_t[:, ::1] trees = result
    cdef int32_t[:, ::1] integers = np.empty((14, 2 * max(longest, k) + 2), np.int32)
    cdef double[:, ::1] doubles = np.empty((3, 2 * max(longest, k) + 2))
    cdef double[::1] penalised = np.empty(most)
    cdef uint8_t[::1] allowed = np.empty(most, np.uint8)
    cdef Work work
    work.weights, work.allowed = &penalised[0], &allowed[0]
    work.starts, work.required, work.owner = &integers[0, 0], &integers[1, 0], &integers[2, 0]
    work.entered, work.size, work.parent = &integers[3, 0], &integers[4, 0], &integers[5, 0]
    work.chosen, work.place, work.path = &integers[6, 0], &integers[7, 0], &integers[8, 0]
    work.displaced, work.rule_parent, work.rule_arc = &integers[9, 0], &integers[10, 0], &integers[11, 0]
    work.part_rule, work.part_arc = &integers[12, 0], &integers[13, 0]
    work.paid, work.cost, work.part_weight = &doubles[0, 0], &doubles[1, 0], &doubles[2, 0]
    with nogil:
        for sentence in range(token_offsets.shape[0] - 1):
            first = arc_offsets[sentence]
            work.n = token_offsets[sentence + 1] - token_offsets[sentence]
            work.n_arcs = arc_offsets[sentence + 1] - first
            if work.n and work.n_arcs:
                work.heads, work.dependents = &heads[first], &dependents[first]
                _load(&work, &weights[first])
                _rank(&work, k, &trees[0, token_offsets[sentence]], trees.shape[1], first)
    return result


cdef void _load(Work* work, const double* weights) noexcept nogil:
    cdef int32_t arc, token
    cdef double low = weights[0], high = weights[0]
    for arc in range(work.n_arcs):
        low, high = min(low, weights[arc]), max(high, weights[arc])
    cdef double penalty = (work.n + 1) * (high - low if high > low else 1)
    for arc in range(work.n_arcs):
        work.weights[arc] = weights[arc] - (0 if work.heads[arc] else penalty)
    arc = 0
    for token in range(1, work.n + 2):
        while arc < work.n_arcs and work.dependents[arc] < token:
            arc += 1
        work.starts[token] = arc


cdef void _rank(Work* work, int k, int64_t* trees, Py_ssize_t stride, int64_t first_arc) noexcept nogil:
    cdef int32_t rank, part, best = 0, token, n_roots
    work.part_rule[0] = 0
    for rank in range(k):
        # Part `rank` is new, and its best tree is the next one.
        if not _solve(work, rank):
            return
        n_roots = 0
        for token in range(1, work.n + 1):
            n_roots += work.heads[work.chosen[token]] == 0
        if n_roots != 1:
            return
        for token in range(1, work.n + 1):
            trees[rank * stride + token - 1] = first_arc + work.chosen[token]
        if rank == k - 1:
            return
        _find_runner_up(work, rank)
        if rank:
            _solve(work, best)
            _find_runner_up(work, best)
        best = 0
        for part in range(rank + 1):
            best = part if work.part_weight[part] > work.part_weight[best] else best
        if work.part_weight[best] == -INFINITY:
            return
        work.rule_parent[2 * rank + 1] = work.rule_parent[2 * rank + 2] = work.part_rule[best]
        work.rule_arc[2 * rank + 1], work.rule_arc[2 * rank + 2] = work.part_arc[best], ~work.part_arc[best]
        work.part_rule[best], work.part_rule[rank + 1] = 2 * rank + 1, 2 * rank + 2


cdef void _constrain(Work* work, int32_t rule) noexcept nogil:
    cdef int32_t arc, token, other
    for arc in range(work.n_arcs):
        work.allowed[arc] = True
    for token in range(work.n + 1):
        work.required[token] = -1
    while rule:
        arc = work.rule_arc[rule]
        if arc < 0:
            work.allowed[~arc] = False
        else:
            token = work.dependents[arc]
            work.required[token] = arc
            for other in range(work.starts[token], work.starts[token + 1]):
                work.allowed[other] = other == arc
        rule = work.rule_parent[rule]


cdef bint _solve(Work* work, int32_t part) noexcept nogil:
    """Leaves the part's best tree in `chosen` of the tokens. False if it has none."""
    cdef int32_t start, node, source, index, token, length, n_nodes = work.n + 1
    _constrain(work, work.part_rule[part])
    for node in range(2 * work.n + 1):
        work.parent[node], work.place[node], work.displaced[node] = -1, -1, False
    for token in range(work.n + 1):
        work.owner[token], work.paid[token] = token, 0
    work.place[0] = -2
    for start in range(1, work.n + 1):
        node, length = work.owner[start], 0
        while work.place[node] == -1:
            work.path[length], work.place[node] = node, length
            length += 1
            if not _choose(work, node):
                return False
            source = work.owner[work.heads[work.chosen[node]]]
            if work.place[source] < 0:
                node = source
                continue
            node, length = n_nodes, work.place[source]
            n_nodes += 1
            for token in range(1, work.n + 1):
                source = work.owner[token]
                if work.place[source] >= length:
                    work.paid[token] += work.cost[source]
                    work.parent[source], work.owner[token] = node, node
        for index in range(length):
            work.place[work.path[index]] = -2
    # From the outside in, a cycle's arc displaces those of the nodes between it and the arc's dependent.
    for node in range(n_nodes - 1, work.n, -1):
        if not work.displaced[node]:
            source = work.dependents[work.chosen[node]]
            while source != node:
                work.displaced[source], work.chosen[source] = True, work.chosen[node]
                source = work.parent[source]
    return True


cdef bint _choose(Work* work, int32_t node) noexcept nogil:
    cdef int32_t token, arc, winner = -1
    cdef double best = -INFINITY, weight
    for token in range(1, work.n + 1):
        if work.owner[token] == node:
            for arc in range(work.starts[token], work.starts[token + 1]):
                weight = work.weights[arc] - work.paid[token]
                if weight > best and work.allowed[arc] and work.owner[work.heads[arc]] != node:
                    best, winner = weight, arc
    work.chosen[node], work.cost[node] = winner, best
    return winner >= 0


cdef void _find_runner_up(Work* work, int32_t part) noexcept nogil:
    """An arc may replace the tree's arc into any node around its dependent, unless it comes from below."""
    cdef int32_t arc, node, token, own
    cdef double total = 0, least = INFINITY, loss
    _number(work)
    for token in range(1, work.n + 1):
        total += work.weights[work.chosen[token]]
    for arc in range(work.n_arcs):
        node, loss = work.dependents[arc] if work.allowed[arc] else -1, -work.weights[arc]
        while node >= 0:
            loss += work.cost[node]
            if not work.displaced[node]:
                own = work.chosen[node]
                token = work.dependents[own]
                if own == arc or 0 <= work.entered[work.heads[arc]] - work.entered[token] < work.size[token]:
                    break
                if loss < least and work.required[token] < 0:
                    least, work.part_arc[part] = loss, own
            node = work.parent[node]
    work.part_weight[part] = total - least


cdef void _number(Work* work) noexcept nogil:
    """Gives each token an interval that holds the numbers of its descendants."""
    cdef int32_t token, head, index = 0, length = 1, free
    for token in range(work.n + 1):
        work.size[token] = 0
    for token in range(1, work.n + 1):
        head = token
        while head:
            work.size[head] += 1
            head = work.heads[work.chosen[head]]
    work.path[0] = work.entered[0] = 0
    while index < length:
        head = work.path[index]
        free = work.entered[head] + 1
        for token in range(1, work.n + 1):
            if work.heads[work.chosen[token]] == head:
                work.entered[token], work.path[length] = free, token
                free += work.size[token]
                length += 1
        index += 1
