# From a chunk's graph to its pieces.


def pieces_of(type entry_type not None, str form not None, list edges not None, dict allowed, openings):
    """The chunk cut wherever an edge starts and `allowed`, if given, has the offset. See `text.pieces`."""
    if allowed is None and is_one_piece(edges):  # Most chunks are.
        analyses = untracked(tuple([item for _, _, item in edges if item is not None]))
        return [(0, len(form), named(entry_type, (form, analyses, ())), False)]
    cdef dict starting_at = {}
    for edge in edges:
        starting_at.setdefault(edge[0], []).append(edge)
    cdef list cuts = sorted(starting_at if allowed is None else starting_at.keys() & allowed.keys())
    cdef list pieces = [], own, longer
    cdef Py_ssize_t index, start, end, stop
    cuts.append(len(form))
    for index in range(len(cuts) - 1):
        start, end, own, longer = cuts[index], cuts[index + 1], [], []
        for _, stop, item in starting_at[start]:
            if item is not None and stop >= end:
                (own if stop == end else longer).append(item)
        entry = named(entry_type, (form[start:end], untracked(tuple(own)), untracked(tuple(longer))))
        low, high = (start, end) if allowed is None else (allowed[start][1], allowed[end][0])
        pieces.append((low, high, entry, start in openings))
    return pieces


cdef bint is_one_piece(list edges) except -1:
    for edge in edges:
        if edge[0] != edges[0][0]:
            return False
    return len(edges) > 0
