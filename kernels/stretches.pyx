"""The unbroken stretches of constituents, for formats whose spans cannot have gaps."""

from libc.stdint cimport int64_t

import numpy as np


def cut(const int64_t[::1] parent, const int64_t[::1] segment_parent, const int64_t[::1] head):
    """Rows of (node, first segment, last segment, depth, number), by first segment and then top down.

    `parent` and `head` give each node's parent and head segment; -1 is no node. The stretch that holds the head
    has the number 1, and the others follow in text order. A cycle raises ValueError with a segment below it.
    The time is in proportion to the output, as each segment climbs only to the nearest node that is open.
    """
    cdef int64_t n_nodes = parent.shape[0], n_segments = segment_parent.shape[0]
    cdef int64_t[:, ::1] stretches = np.empty((2 * n_nodes, 5), np.int64)
    cdef int64_t[::1] open_depth = np.full(n_nodes, -1, np.int64)
    cdef int64_t[::1] last_number = np.ones(n_nodes, np.int64)
    cdef int64_t[::1] stack = np.empty(n_nodes, np.int64)
    cdef int64_t[::1] path = np.empty(n_nodes, np.int64)
    cdef int64_t segment, node, stretch, kept, n_path, depth = 0, n_stretches = 0
    for segment in range(n_segments + 1):
        node = segment_parent[segment] if segment < n_segments else -1
        n_path = 0
        while node >= 0:
            if node >= n_nodes or n_path == n_nodes:
                raise ValueError(segment)
            if open_depth[node] >= 0:
                break
            path[n_path] = node
            n_path += 1
            node = parent[node]

        kept = open_depth[node] + 1 if node >= 0 else 0
        while depth > kept:
            depth -= 1
            stretch = stack[depth]
            node = stretches[stretch, 0]
            open_depth[node] = -1
            stretches[stretch, 2] = segment - 1
            if not stretches[stretch, 1] <= head[node] < segment:
                last_number[node] += 1
                stretches[stretch, 4] = last_number[node]

        if n_stretches + n_path > stretches.shape[0]:
            stretches = np.resize(stretches, (2 * stretches.shape[0], 5))
        while n_path:
            n_path -= 1
            stretches[n_stretches, 0] = path[n_path]
            stretches[n_stretches, 1] = segment
            stretches[n_stretches, 3] = open_depth[path[n_path]] = depth
            stretches[n_stretches, 4] = 1
            stack[depth] = n_stretches
            depth += 1
            n_stretches += 1
    return np.asarray(stretches)[:n_stretches]
