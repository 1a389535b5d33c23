# cython: auto_pickle=False, binding=False, infer_types=True
"""Runs the steps of a network's forward pass, on groups of sentences that are small enough for the cache.

annotator/model/native/ puts the steps together, and forward/operations.h describes their arithmetic. A step
never changes once it is made, and a run writes only to the arrays that it is given, so threads may share it.
"""

from cpython.ref cimport PyObject
from libc.math cimport INFINITY
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint64_t
from libc.string cimport memcmp, memcpy

import numpy as np

cdef extern from "Python.h":
    PyObject** PySequence_Fast_ITEMS(object sequence)

cdef extern from "forward/operations.h" nogil:
    enum:
        C_SPAN "SPAN"
        C_REACH "REACH"
        SLACK
        TAPS
    ctypedef struct Matrix:
        int64_t n_inputs, n_outputs
        const int8_t* weights
        const int32_t* starts
        const int16_t* span_starts
        const uint16_t* span_limits
        const float* scale
        const float* bias
    ctypedef struct Operations:
        int64_t tile_rows, panel
        void multiply(const Matrix*, const uint8_t*, int64_t, int64_t, float*, int64_t, bint) nogil
        void embed(
            const void*, bint, const float*, int64_t, const int32_t*, int64_t, const int32_t*, uint8_t*
        ) nogil
        void normalise(
            const float*, int64_t, int64_t, int64_t, int64_t, const float*, const float*, uint8_t*, int64_t
        ) nogil
        void activate(const float*, const float*, float, int64_t, uint8_t*) nogil
        void activate_in_place(float*, int64_t) nogil
        void mix(const float*, int64_t, int64_t, int64_t, const float*, uint8_t*, int64_t) nogil
        void attend(
            const float*, const float*, const float*, int64_t, int64_t, int64_t, const float*, float*,
            uint8_t*, int64_t,
        ) nogil
        void pair(const float*, int64_t, const float*, int64_t, int64_t, int64_t, float*, float*) nogil
        void choose(const float*, int64_t, int64_t, int64_t, int32_t*, int64_t) nogil
        float confidence(const float*, int64_t, float) nogil
    const Operations* with_avx2()
    const Operations* with_avx512()

SPAN, REACH = C_SPAN, C_REACH

# A group takes sentences until it has this many rows, and then goes on for a while to fill its last tile.
cdef enum:
    GROUP_ROWS = 192


cdef const Operations* operations_of(str instruction_set) except? NULL:
    return with_avx512() if instruction_set == "avx512" else with_avx2() if instruction_set == "avx2" else NULL


def instruction_sets():
    """Those that this processor has, fastest first, each with the width of the panels that it multiplies by."""
    return {name: operations_of(name).panel for name in ("avx512", "avx2") if operations_of(name)}


def scratch_rows(longest):
    """The rows that a scratch array needs, given the length of the longest sentence."""
    return 2 * GROUP_ROWS + max(int(longest), GROUP_ROWS) + SLACK


cdef struct Group:
    const Operations* operations
    char** arrays
    float* spare
    # Where its sentences start in the batch, and their squares of scores.
    const int64_t* offsets
    const int64_t* square_offsets
    int64_t n_sentences, n_rows


# Some columns of one of a run's arrays: `Rows`, in annotator/model/native/memory.py.
cdef struct Place:
    int64_t array, start, width, stride, item_size
    bint follows_batch


cdef Place place_of(rows, dtype, width=None) except *:
    if rows.dtype != dtype or width not in (None, rows.width):
        raise ValueError(f"a step needs {width or 'some'} of {dtype}, and has {rows.width} of {rows.dtype}")
    return Place(rows.array, rows.start, rows.width, rows.stride, rows.dtype.itemsize, rows.follows_batch)


cdef inline void* at(const Group* group, const Place* place, int64_t row) noexcept nogil:
    if place.follows_batch:
        row += group.offsets[0]
    return group.arrays[place.array] + (row * place.stride + place.start) * place.item_size


cdef inline float* floats(const Group* group, const Place* place, int64_t row) noexcept nogil:
    return <float*>at(group, place, row)


cdef inline uint8_t* octets(const Group* group, const Place* place, int64_t row) noexcept nogil:
    return <uint8_t*>at(group, place, row)


cdef inline int32_t* numbers(const Group* group, const Place* place, int64_t row) noexcept nogil:
    return <int32_t*>at(group, place, row)


cdef inline int64_t first_row(const Group* group, int64_t sentence) noexcept nogil:
    return group.offsets[sentence] - group.offsets[0]


cdef void* address(array) except? NULL:
    return <void*><size_t>array.ctypes.data


cdef class Step:
    cdef list constants
    # The most columns that it hands to an operation that takes `spare`.
    cdef int64_t spare_width

    def __cinit__(self):
        self.constants = []

    cdef void* keep(self, array, dtype, shape) except? NULL:
        if array.dtype != dtype or array.shape != shape or not array.flags.c_contiguous:
            raise ValueError(f"a step needs {shape} of {dtype}, and has {array.shape} of {array.dtype}")
        self.constants.append(array)
        return address(array)

    cdef void apply(self, const Group* group) noexcept nogil:
        pass


cdef class Steps(Step):
    """One step after another."""

    cdef tuple steps
    cdef PyObject** items
    cdef int64_t n_steps

    def __init__(self, steps):
        cdef Step step
        self.steps = tuple(steps)
        self.items, self.n_steps = PySequence_Fast_ITEMS(self.steps), len(self.steps)
        for step in self.steps:
            self.spare_width = max(self.spare_width, step.spare_width)

    cdef void apply(self, const Group* group) noexcept nogil:
        for index in range(self.n_steps):
            (<Step>self.items[index]).apply(group)

    def run(self, instruction_set, arrays, offsets, square_offsets):
        """Goes through the sentences that start at `offsets`, without the GIL."""
        cdef Group group
        cdef int64_t n_left = len(offsets) - 1
        group.operations = operations_of(instruction_set)
        if not group.operations:
            raise ValueError(f"this processor lacks {instruction_set}")
        addresses = np.array([array.ctypes.data for array in arrays], np.uintp)
        offsets, square_offsets = np.array([offsets, square_offsets], np.int64)
        spare = np.zeros(SPAN * (self.spare_width + np.diff(offsets).max(initial=0) + SLACK + SPAN + 1), "f4")
        group.arrays = <char**>address(addresses)
        group.spare = <float*>((<size_t>address(spare) + 63) & ~(<size_t>63))
        group.offsets, group.square_offsets = <int64_t*>address(offsets), <int64_t*>address(square_offsets)
        with nogil:
            while n_left > 0:
                group.n_sentences = group.n_rows = 0
                while group.n_sentences < n_left and group.n_rows < 2 * GROUP_ROWS and (
                    group.n_rows < GROUP_ROWS or group.n_rows % group.operations.tile_rows
                ):
                    group.n_sentences += 1
                    group.n_rows = first_row(&group, group.n_sentences)
                self.apply(&group)
                group.offsets += group.n_sentences
                group.square_offsets += group.n_sentences
                n_left -= group.n_sentences


include "forward/words.pxi"
include "forward/layers.pxi"
include "forward/choices.pxi"
