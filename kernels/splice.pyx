"""Text from columns of strings, for the exports. Several times quicker than Arrow's join and take."""

from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t
from libc.stdlib cimport calloc, free
from libc.string cimport memchr, memcpy

import numpy as np
import pyarrow as pa


cdef struct Column:
    const int32_t* offsets
    const uint8_t* data
    const uint8_t* validity  # Arrow's bitmap, or NULL if no value is null
    const int32_t* index  # each row's value, or NULL
    int64_t first_bit
    int64_t n_values
    int64_t step  # without an index, row r has value r * step


cdef inline int64_t value_at(const Column* column, int64_t row) noexcept nogil:
    return column.index[row] if column.index else row * column.step


cdef inline bint is_valid(const Column* column, int64_t value) noexcept nogil:
    cdef int64_t bit = column.first_bit + value
    return not column.validity or column.validity[bit >> 3] >> (bit & 7) & 1


cdef int describe(Column* column, values, index, int64_t n_rows) except -1:
    cdef const int32_t[::1] rows
    if values.type != pa.string():
        raise TypeError(f"expected strings, not {values.type}")
    validity, offsets, data = values.buffers()
    column.offsets = <const int32_t*><size_t>offsets.address + <int64_t>values.offset
    column.data = <const uint8_t*><size_t>(data.address if data is not None else 0)
    column.validity = <const uint8_t*><size_t>(validity.address if values.null_count else 0)
    column.first_bit = values.offset
    column.n_values = len(values)
    column.step = len(values) != 1
    if index is not None:
        rows = index
        column.index = &rows[0]
    if (len(index) if index is not None else len(values) if column.step else n_rows) != n_rows:
        raise ValueError("the columns differ in length")
    return 0


def join(list operands, int64_t n_rows, bint skip_nulls):
    """Each row's strings in a row. An operand is `(values, index)`; one value with no index is a constant."""
    if not n_rows:
        return pa.array([], pa.string())
    cdef Py_ssize_t n_columns = len(operands), number
    cdef Column* columns = <Column*>calloc(n_columns, sizeof(Column))
    if not columns:
        raise MemoryError
    try:
        for number in range(n_columns):
            describe(&columns[number], operands[number][0], operands[number][1], n_rows)
        return _join(columns, n_columns, n_rows, skip_nulls)
    finally:
        free(columns)


cdef _join(const Column* columns, Py_ssize_t n_columns, int64_t n_rows, bint skip_nulls):
    cdef int64_t[::1] lengths = np.zeros(n_rows, np.int64)
    cdef uint8_t[::1] present = np.ones(n_rows, np.uint8)
    cdef const Column* column
    cdef int64_t row, value, length, total = 0
    cdef Py_ssize_t number
    with nogil:
        for number in range(n_columns):
            column = &columns[number]
            for row in range(n_rows):
                value = value_at(column, row)
                if not 0 <= value < column.n_values:
                    raise IndexError("an index lies outside its values")
                if is_valid(column, value):
                    lengths[row] += column.offsets[value + 1] - column.offsets[value]
                elif not skip_nulls:
                    present[row] = 0
        for row in range(n_rows):
            total += lengths[row] * present[row]
    if total > INT32_MAX:
        raise OverflowError("more than 2 GB of text in one column")

    offsets_buffer, data_buffer = pa.allocate_buffer(4 * (n_rows + 1)), pa.allocate_buffer(total)
    cdef int32_t* offsets = <int32_t*><size_t>offsets_buffer.address
    cdef uint8_t* data = <uint8_t*><size_t>data_buffer.address
    with nogil:
        total = offsets[0] = 0
        for row in range(n_rows):
            for number in range(n_columns * present[row]):
                column = &columns[number]
                value = value_at(column, row)
                length = column.offsets[value + 1] - column.offsets[value]
                if length and is_valid(column, value):
                    memcpy(data + total, column.data + column.offsets[value], length)
                    total += length
            offsets[row + 1] = <int32_t>total
    validity = pa.py_buffer(np.packbits(present, bitorder="little"))
    return pa.Array.from_buffers(pa.string(), n_rows, [validity, offsets_buffer, data_buffer])


def line_offsets(const uint8_t[::1] data):
    """Where each line begins, and last the length of the text. The last line needs no line break."""
    cdef int64_t size = data.shape[0], at = 0, n_lines = 0
    cdef int64_t[::1] offsets = np.zeros(size // 32 + 2, np.int64)
    cdef const uint8_t* found
    while at < size:
        if n_lines + 1 == offsets.shape[0]:
            offsets = np.resize(offsets, 2 * offsets.shape[0])
        found = <const uint8_t*>memchr(&data[at], 10, size - at)
        at = found - &data[0] + 1 if found else size
        n_lines += 1
        offsets[n_lines] = at
    return np.asarray(offsets)[: n_lines + 1]
