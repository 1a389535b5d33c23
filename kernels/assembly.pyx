"""Makes spines and attachments, predicted one by one, agree with a dependency tree.

These are the six repairs of Krasnowska-Kieraś 2025, §3.2.3:

1. ROOT is removed from every spine but the root's.
2. The root's spine begins with ROOT.
3. A spine with too few nodes of the category asked for gains more.
4. A dependent that asks for a category which the spine lacks hangs from its top.
5. A dependent of an empty spine moves to the nearest ancestor that has a spine.
6. A node whose only child has its own category is removed.

Repairs 3 and 6 only lengthen and shorten runs of one category. So a spine is taken as its runs, from the
bottom up; a dependent is placed in a run at a rank; and a run keeps its lowest node and one for each higher
rank in use.

To them we add nesting. A dependent that hangs lower than one between it and the head makes a phrase with a gap,
though no arcs cross. Unless one of the two is free, the one with the weaker grip takes the other's place on the
spine, and of two equals the outer one does.
"""

from libc.stdint cimport INT64_MAX, int32_t, int64_t

import numpy as np


cdef enum:  # The grips, as in annotator/trees/spines.py.
    LOOSE, PLAIN, FIRM, FREE


cdef struct Side:
    # What a head's dependents on one side allow the next one, as places on its spine.
    int64_t ceiling[FREE]  # For each grip, the lowest of those further out with a stronger one.
    int64_t floor, strict_floor  # The highest of those further in, and of those that are not free.


cdef struct Runs:
    # The runs of spine s are starts[s] to starts[s + 1].
    const int32_t* starts
    const int32_t* categories
    const int32_t* lengths


def assemble(
    const int64_t[::1] offsets,
    const int32_t[::1] heads,
    const int32_t[::1] spines,
    const int32_t[::1] categories,
    const int32_t[::1] heights,
    const int32_t[::1] grips,
    const int32_t[::1] run_starts,
    const int32_t[::1] run_categories,
    const int32_t[::1] run_lengths,
    int32_t max_runs,
):
    """Apply repairs 3 to 6 to spines that have had repairs 1 and 2. The caller has checked the ranges.

    Returns the new heads, categories and heights (-1 and 0 for a root), and int32[tokens, 1 + max_runs]:
    each token's spine id, then the number of nodes that each of its runs has above the lowest.
    """
    cdef Py_ssize_t n_tokens = heads.shape[0], longest = np.diff(offsets).max(initial=0)
    results = np.array(heads), np.full(n_tokens, -1, np.int32), np.zeros(n_tokens, np.int32)
    shapes_array = np.zeros((n_tokens, 1 + max_runs), np.int32)
    cdef int32_t[::1] new_heads = results[0], new_categories = results[1], new_heights = results[2]
    cdef int32_t[:, ::1] shapes = shapes_array
    cdef int32_t[::1] run_of = np.empty(longest, np.int32), rank_of = np.empty(longest, np.int32)
    # For each head, a linked list with one dependent for each node above the lowest of a run.
    cdef int32_t[::1] first_raised = np.empty(longest, np.int32), next_raised = np.empty(longest, np.int32)
    cdef int64_t[:, ::1] sides = np.empty((longest + 1, sizeof(Side) // 8), np.int64)
    cdef int64_t[::1] ceilings = np.empty(longest + 1, np.int64)
    cdef Runs runs = Runs(&run_starts[0], &run_categories[0], &run_lengths[0])
    cdef Py_ssize_t sentence, start, n, token, step
    cdef int32_t head, spine, run, other, height
    with nogil:
        for sentence in range(offsets.shape[0] - 1):
            start = offsets[sentence]
            n = offsets[sentence + 1] - start
            for token in range(n):
                shapes[start + token, 0] = spines[start + token]
                first_raised[token] = -1
            for token in range(n):
                head = _anchor(&runs, &heads[start], &spines[start], n, token)
                new_heads[start + token] = head + 1
                if head >= 0:
                    _place(
                        &runs, spines[start + head], categories[start + token], heights[start + token],
                        &run_of[token], &rank_of[token],
                    )
            for step in range(-1, 2, 2):
                _nest(
                    n, step, &new_heads[start], &grips[start], &run_of[0], &rank_of[0],
                    <Side*>&sides[0, 0], &ceilings[0],
                )
            for token in range(n):
                head = new_heads[start + token] - 1
                if head < 0 or rank_of[token] == 0:
                    continue
                other = first_raised[head]
                while other >= 0 and (run_of[other] != run_of[token] or rank_of[other] != rank_of[token]):
                    other = next_raised[other]
                if other < 0:
                    next_raised[token], first_raised[head] = first_raised[head], token
                    shapes[start + head, 1 + run_of[token] - runs.starts[spines[start + head]]] += 1
            for token in range(n):
                head = new_heads[start + token] - 1
                if head < 0:
                    continue
                spine, height = spines[start + head], 1
                for run in range(runs.starts[spine], run_of[token]):
                    if runs.categories[run] == runs.categories[run_of[token]]:
                        height += 1 + shapes[start + head, 1 + run - runs.starts[spine]]
                other = first_raised[head]
                while other >= 0:
                    height += run_of[other] == run_of[token] and rank_of[other] <= rank_of[token]
                    other = next_raised[other]
                new_categories[start + token] = runs.categories[run_of[token]]
                new_heights[start + token] = height
    return *results, shapes_array


cdef void _nest(
    Py_ssize_t n, Py_ssize_t step, const int32_t* heads, const int32_t* grips, int32_t* run_of, int32_t* rank_of,
    Side* sides, int64_t* ceilings,
) noexcept nogil:
    """Nests the dependents that follow their heads if `step` is 1, and those that precede them if it is -1."""
    cdef Py_ssize_t index, token, grip
    cdef int64_t place
    cdef Side* side
    for token in range(n):
        sides[token].floor = sides[token].strict_floor = 0
        for grip in range(FREE):
            sides[token].ceiling[grip] = INT64_MAX
    for index in range(n):  # Towards the heads.
        token = n - 1 - index if step > 0 else index
        if heads[token] and (token + 1 - heads[token]) * step > 0 and grips[token] != FREE:
            side, place = sides + heads[token] - 1, <int64_t>run_of[token] << 32 | rank_of[token]
            ceilings[token] = side.ceiling[grips[token]]
            for grip in range(grips[token]):
                side.ceiling[grip] = min(side.ceiling[grip], place)
    for index in range(n):  # Away from them.
        token = index if step > 0 else n - 1 - index
        if heads[token] and (token + 1 - heads[token]) * step > 0:
            side, place = sides + heads[token] - 1, <int64_t>run_of[token] << 32 | rank_of[token]
            if grips[token] < FIRM:
                place = min(max(place, side.floor), ceilings[token])
            if grips[token] != FREE:
                place = side.strict_floor = max(place, side.strict_floor)
            side.floor = max(side.floor, place)
            run_of[token], rank_of[token] = place >> 32, <int32_t>place


cdef int32_t _anchor(
    const Runs* runs, const int32_t* heads, const int32_t* spines, Py_ssize_t n, Py_ssize_t token
) noexcept nogil:
    """Repair 5: the nearest ancestor with a spine, counted from 0, or -1 if there is none."""
    cdef int32_t head = heads[token] - 1
    for _ in range(n):
        if head < 0 or runs.starts[spines[head]] < runs.starts[spines[head] + 1]:
            return head
        head = heads[head] - 1
    return -1


cdef void _place(
    const Runs* runs, int32_t spine, int32_t category, int32_t height, int32_t* run_out, int32_t* rank_out
) noexcept nogil:
    """Repairs 3 and 4: a dependent's run, and its rank there from 0, which may lie above the run's top."""
    cdef int32_t run, top = runs.starts[spine + 1] - 1
    run_out[0], rank_out[0] = top, runs.lengths[top] - 1
    for run in range(runs.starts[spine], top + 1):
        if runs.categories[run] == category:
            run_out[0], rank_out[0] = run, height - 1
            if height <= runs.lengths[run]:
                return
            height -= runs.lengths[run]
