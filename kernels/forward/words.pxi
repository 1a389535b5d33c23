# The steps that need only a piece's word.

cdef class Embed(Step):
    """Rounds the sum of the rows `ids` of a table, each times its scale."""

    cdef Place ids, outputs
    cdef const void* table
    cdef const float* scales
    cdef bint is_int8

    def __init__(self, ids, table, scales, outputs):
        self.ids, self.outputs = place_of(ids, "i4"), place_of(outputs, "u1")
        self.is_int8 = table.dtype == "i1"
        self.table = self.keep(table, "i1" if self.is_int8 else "f4", (len(table), outputs.width))
        self.scales = <float*>self.keep(scales, "f4", (len(table),))

    cdef void apply(self, const Group* group) noexcept nogil:
        for row in range(group.n_rows):
            group.operations.embed(
                self.table, self.is_int8, self.scales, self.outputs.width, numbers(group, &self.ids, row),
                self.ids.width, numbers(group, &self.ids, min(row + 4, group.n_rows - 1)),
                octets(group, &self.outputs, row),
            )


cdef class LookUp(Step):
    """Copies the row `ids` of a table of bytes."""

    cdef Place ids, table, outputs

    def __init__(self, ids, table, outputs):
        self.ids, self.outputs = place_of(ids, "i4", 1), place_of(outputs, "u1")
        self.table = place_of(table, "u1", outputs.width)

    cdef void apply(self, const Group* group) noexcept nogil:
        for row in range(group.n_rows):
            memcpy(
                at(group, &self.outputs, row),
                at(group, &self.table, numbers(group, &self.ids, row)[0]),
                self.outputs.width,
            )


cdef class Remember(Step):
    """Gives `outputs` for `keys` from a cache. For those not in it, `steps` make `new_outputs` of `new_keys`.

    A row of `cached_keys` is a key and then 1 if it is in use. `lines` is scratch.
    """

    cdef Step steps
    cdef Place keys, outputs, new_keys, new_outputs, cached_keys, cached_outputs, lines
    cdef uint64_t n_lines

    def __init__(
        self, Step steps not None, *, keys, outputs, new_keys, new_outputs, cached_keys, cached_outputs,
        lines, n_lines,
    ):
        self.steps, self.n_lines, self.lines = steps, n_lines, place_of(lines, "i4", 2)
        self.keys, self.outputs = place_of(keys, "i4"), place_of(outputs, "f4")
        self.new_keys = place_of(new_keys, "i4", keys.width)
        self.new_outputs = place_of(new_outputs, "f4", outputs.width)
        self.cached_keys = place_of(cached_keys, "i4", keys.width + 1)
        self.cached_outputs = place_of(cached_outputs, "f4", outputs.width)

    cdef void apply(self, const Group* group) noexcept nogil:
        cdef Group new = group[0]
        cdef int64_t width = self.keys.width, size = self.outputs.width * sizeof(float)
        cdef uint64_t mixed
        new.n_rows = 0
        for row in range(group.n_rows):
            key, line, mixed = numbers(group, &self.keys, row), numbers(group, &self.lines, row), 0
            for column in range(width):
                mixed = (mixed + key[column]) * 0x9E3779B97F4A7C15ULL
            line[0] = (mixed >> 32) * self.n_lines >> 32
            cached_key = numbers(group, &self.cached_keys, line[0])
            line[1] = not cached_key[width] or memcmp(cached_key, key, width * sizeof(int32_t))
            if line[1]:
                memcpy(cached_key, key, width * sizeof(int32_t))
                memcpy(at(group, &self.new_keys, new.n_rows), key, width * sizeof(int32_t))
                cached_key[width] = 1
                new.n_rows += 1
        self.steps.apply(&new)
        # In the same order, so that a line holds the key that each row found there.
        new.n_rows = 0
        for row in range(group.n_rows):
            line = numbers(group, &self.lines, row)
            cached = at(group, &self.cached_outputs, line[0])
            if line[1]:
                memcpy(cached, at(group, &self.new_outputs, new.n_rows), size)
                new.n_rows += 1
            memcpy(at(group, &self.outputs, row), cached, size)
