"""The best well-formed sequence of labels, among a few candidates for each token."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np

# What an infinite score counts as, so that only a forbidden transition can rule a path out.
cdef float LIMIT = 1e9


def best_paths(
    const float[:, ::1] scores,
    const int32_t[:, ::1] ids,
    const int64_t[::1] offsets,
    const uint8_t[:, ::1] allowed,
    const uint8_t[::1] allowed_first,
):
    """Each token's label, or -1 throughout a sentence with no valid path. Ranges are not checked."""
    cdef Py_ssize_t n_candidates = scores.shape[1]
    labels_array = np.empty(scores.shape[0], np.int32)
    cdef int32_t[::1] labels = labels_array
    cdef int32_t[:, ::1] back = np.empty((np.diff(offsets).max(initial=0), n_candidates), np.int32)
    cdef double[:, ::1] totals = np.empty((2, n_candidates))
    cdef double* before = &totals[0, 0]
    cdef double* now = &totals[1, 0]
    cdef Py_ssize_t sentence, start, end, token, candidate, previous, winner, label
    cdef double best
    with nogil:
        for sentence in range(offsets.shape[0] - 1):
            start, end = offsets[sentence], offsets[sentence + 1]
            if _take_likeliest(scores, ids, start, end, allowed, allowed_first, labels):
                continue
            for candidate in range(n_candidates):
                best = 0 if allowed_first[ids[start, candidate]] else -INFINITY
                now[candidate] = best + _finite(scores[start, candidate])
            for token in range(start + 1, end):
                before, now = now, before
                for candidate in range(n_candidates):
                    best, winner, label = -INFINITY, 0, ids[token, candidate]
                    for previous in range(n_candidates):
                        if before[previous] > best and allowed[ids[token - 1, previous], label]:
                            best, winner = before[previous], previous
                    now[candidate] = best + _finite(scores[token, candidate])
                    back[token - start, candidate] = winner
            winner = 0
            for candidate in range(n_candidates):
                if now[candidate] > now[winner]:
                    winner = candidate
            best = now[winner]
            for token in range(end - 1, start - 1, -1):
                labels[token] = ids[token, winner] if best > -INFINITY else -1
                winner = back[token - start, winner]
    return labels_array


cdef inline bint _take_likeliest(
    const float[:, ::1] scores,
    const int32_t[:, ::1] ids,
    Py_ssize_t start,
    Py_ssize_t end,
    const uint8_t[:, ::1] allowed,
    const uint8_t[::1] allowed_first,
    int32_t[::1] labels,
) noexcept nogil:
    """The usual case: each token can have its likeliest label. False if one can't."""
    cdef Py_ssize_t token, candidate, winner
    cdef float best, score
    for token in range(start, end):
        best, winner = -INFINITY, 0
        for candidate in range(scores.shape[1]):
            score = _finite(scores[token, candidate])
            if score > best:
                best, winner = score, candidate
        labels[token] = ids[token, winner]
        if not (allowed_first[labels[token]] if token == start else allowed[labels[token - 1], labels[token]]):
            return False
    return True


cdef inline float _finite(float score) noexcept nogil:
    """NaN fails the first comparison, and so counts as minus infinity."""
    score = score if score > -LIMIT else -LIMIT
    return score if score < LIMIT else LIMIT
