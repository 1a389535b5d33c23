# What the sentence splitter works out for every piece.


def outlines(list entries not None, const int64_t[::1] entry):
    """Of each piece's form: its length, its mark, and four rows of booleans.

    The mark is the character that it both starts and ends with, or 0. The rows say whether the first character
    is a capital, a small letter or a digit, and whether the last is neither a letter nor a number.
    """
    cdef Py_ssize_t piece, n_pieces = entry.shape[0]
    cdef int32_t[::1] length = np.empty(n_pieces, np.int32), mark = np.empty(n_pieces, np.int32)
    cdef uint8_t[:, ::1] kinds = np.empty((4, n_pieces), np.uint8)
    cdef Py_UCS4 first, last
    cdef str form
    for piece in range(n_pieces):
        if not 0 <= entry[piece] < len(entries) or not (form := (<tuple>entries[entry[piece]])[0]):
            raise IndexError("a piece has no entry, or an empty one")
        first, last = character_at(form, 0), character_at(form, len(form) - 1)
        length[piece], mark[piece] = len(form), <int32_t>first if first == last else 0
        kinds[0, piece], kinds[1, piece], kinds[2, piece] = first.isupper(), first.islower(), first.isdigit()
        kinds[3, piece] = not last.isalnum()
    return np.asarray(length), np.asarray(mark), np.asarray(kinds).view(bool)


def summed_rows(const float[:, ::1] table, const int32_t[:, ::1] rows):
    """`table[rows].sum(1)`, added in the order of the columns."""
    cdef Py_ssize_t index, term, column, width = table.shape[1]
    cdef float[:, ::1] sums = np.zeros((rows.shape[0], width), np.float32)
    cdef float* total
    cdef const float* added
    for index in range(rows.shape[0]):
        total = &sums[index, 0]
        for term in range(rows.shape[1]):
            if not 0 <= rows[index, term] < table.shape[0]:
                raise IndexError("a row lies outside the table")
            added = &table[rows[index, term], 0]
            for column in range(width):
                total[column] += added[column]
    return np.asarray(sums)


def running_sums(const float[:, :] values):
    """The sum of the rows before each row, and last of all, in double precision."""
    cdef double[:, ::1] sums = np.zeros((values.shape[0] + 1, values.shape[1]))
    cdef Py_ssize_t row, column
    for row in range(values.shape[0]):
        for column in range(values.shape[1]):
            sums[row + 1, column] = sums[row, column] + values[row, column]
    return np.asarray(sums)
