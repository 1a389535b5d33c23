# The steps that layers are made of. Those that give bytes round them for the product that follows.

cdef class Multiply(Step):
    """A linear layer from scratch bytes to scratch floats, which it replaces or `adds` to."""

    cdef Place inputs, outputs
    cdef Matrix matrix
    cdef bint adds

    def __init__(self, inputs, matrix, outputs, *, adds=False):
        self.inputs, self.outputs, self.adds = place_of(inputs, "u1"), place_of(outputs, "f4"), adds
        n_inputs, n_outputs = inputs.width, outputs.width
        self.matrix = Matrix(
            n_inputs,
            n_outputs,
            <int8_t*>self.keep(matrix.weights, "i1", (n_inputs * n_outputs,)),
            <int32_t*>self.keep(matrix.starts, "i4", (n_outputs,)),
            <int16_t*>self.keep(matrix.span_starts, "i2", (n_inputs // SPAN * n_outputs * 2,)),
            <uint16_t*>self.keep(matrix.span_limits, "u2", (n_inputs // SPAN, 2)),
            <float*>self.keep(matrix.scale, "f4", (n_outputs,)),
            <float*>self.keep(matrix.bias, "f4", (n_outputs,)),
        )

    cdef void apply(self, const Group* group) noexcept nogil:
        group.operations.multiply(
            &self.matrix, octets(group, &self.inputs, 0), self.inputs.stride, group.n_rows,
            floats(group, &self.outputs, 0), self.outputs.stride, self.adds,
        )


cdef class Normalise(Step):
    """Layer normalisation over the first `n_used` columns."""

    cdef Place inputs, outputs
    cdef int64_t n_used
    cdef const float* gain
    cdef const float* bias

    def __init__(self, inputs, n_used, gain, bias, outputs):
        self.inputs, self.outputs = place_of(inputs, "f4"), place_of(outputs, "u1", inputs.width)
        self.n_used = n_used
        self.gain = <float*>self.keep(gain, "f4", (inputs.width,))
        self.bias = <float*>self.keep(bias, "f4", (inputs.width,))

    cdef void apply(self, const Group* group) noexcept nogil:
        group.operations.normalise(
            floats(group, &self.inputs, 0), self.inputs.stride, group.n_rows, self.n_used, self.inputs.width,
            self.gain, self.bias, octets(group, &self.outputs, 0), self.outputs.stride,
        )


cdef class Activate(Step):
    """`factor` times the SiLU of the inputs, to which it first adds the rows `ids` of any `extra`."""

    cdef Place inputs, outputs, extra, ids
    cdef float factor
    cdef bint has_extra

    def __init__(self, inputs, factor, outputs, extra=None, ids=None):
        self.inputs, self.outputs = place_of(inputs, "f4"), place_of(outputs, "u1", inputs.width)
        self.factor, self.has_extra = factor, extra is not None
        if self.has_extra:
            self.extra, self.ids = place_of(extra, "f4", inputs.width), place_of(ids, "i4", 1)

    cdef void apply(self, const Group* group) noexcept nogil:
        for row in range(group.n_rows):
            extra = floats(group, &self.extra, numbers(group, &self.ids, row)[0]) if self.has_extra else NULL
            group.operations.activate(
                floats(group, &self.inputs, row), extra, self.factor, self.inputs.width,
                octets(group, &self.outputs, row),
            )


cdef class ActivateInPlace(Step):
    cdef Place rows

    def __init__(self, rows):
        self.rows = place_of(rows, "f4")

    cdef void apply(self, const Group* group) noexcept nogil:
        for row in range(group.n_rows):
            group.operations.activate_in_place(floats(group, &self.rows, row), self.rows.width)


cdef class Mix(Step):
    """The gated convolution. The inputs are near and gate, side by side."""

    cdef Place inputs, outputs
    cdef const float* filter

    def __init__(self, inputs, filter, outputs):
        self.inputs, self.outputs = place_of(inputs, "f4", 2 * outputs.width), place_of(outputs, "u1")
        self.filter = <float*>self.keep(filter, "f4", (TAPS + 2, outputs.width))

    cdef void apply(self, const Group* group) noexcept nogil:
        for sentence in range(group.n_sentences):
            first = first_row(group, sentence)
            group.operations.mix(
                floats(group, &self.inputs, first), self.inputs.stride, first_row(group, sentence + 1) - first,
                self.outputs.width, self.filter, octets(group, &self.outputs, first), self.outputs.stride,
            )


cdef class Attend(Step):
    """The inputs are queries, keys and values. `bias` is [head, the query's place less the key's]."""

    cdef Place inputs, outputs
    cdef const float* bias
    cdef int64_t n_heads

    def __init__(self, inputs, bias, outputs):
        self.inputs, self.outputs = place_of(inputs, "f4", 3 * outputs.width), place_of(outputs, "u1")
        self.n_heads, self.spare_width = len(bias), outputs.width
        self.bias = <float*>self.keep(bias, "f4", (len(bias), 2 * REACH + 1))

    cdef void apply(self, const Group* group) noexcept nogil:
        cdef int64_t width = self.outputs.width, head_width = width // self.n_heads
        for sentence in range(group.n_sentences):
            first = first_row(group, sentence)
            for head in range(self.n_heads):
                queries = floats(group, &self.inputs, first) + head * head_width
                group.operations.attend(
                    queries, queries + width, queries + 2 * width, self.inputs.stride,
                    first_row(group, sentence + 1) - first, head_width, self.bias + head * (2 * C_REACH + 1),
                    group.spare, octets(group, &self.outputs, first) + head * head_width, self.outputs.stride,
                )
