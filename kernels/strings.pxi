# A table of strings that is asked about many at once.

cdef struct Slot:
    uint32_t hash
    uint32_t record  # 0 in an empty slot

cdef enum:
    NUMBER, LENGTH, CHARACTERS  # The places in a record.

cdef uint64_t SEED = secrets.randbits(64)  # So that no text can be made to collide.


cdef class StringTable:
    """Numbers strings in the order of their adding. It is smaller than a `dict`, and waits less for memory."""

    cdef uint32_t[::1] records
    cdef Slot* slots
    cdef size_t mask, end_of_records, n_strings

    def __cinit__(self):
        self.records, self.end_of_records = np.zeros(256, np.uint32), 1
        self.spread(256)

    def __dealloc__(self):
        PyMem_Free(self.slots)

    def extend(self, list strings not None):
        """A string that is added again takes the later number."""
        cdef size_t index, length, needed = self.end_of_records
        cdef str string
        cdef uint32_t* record
        cdef Slot* slot
        cdef uint32_t hash
        needed += CHARACTERS * len(strings) + len("".join(strings))
        if needed > UINT32_MAX:
            raise OverflowError("too many characters for one table")
        if needed > <size_t>self.records.shape[0]:
            self.records = np.resize(self.records, needed + needed // 2)
        if 2 * (self.n_strings + len(strings)) > self.mask:
            self.spread(2 << int(self.n_strings + len(strings)).bit_length())
        for string in strings:
            record, length = &self.records[self.end_of_records], len(string)
            record[NUMBER], record[LENGTH] = self.n_strings, length
            for index in range(length):
                record[CHARACTERS + index] = character_at(string, index)
            hash = hash_of(string, 0, length)
            slot = self.slot(hash, string, 0, length)
            slot.hash, slot.record = hash, self.end_of_records
            self.end_of_records += CHARACTERS + length
            self.n_strings += 1

    def numbers(self, list strings not None):
        """Each string's number, or -1."""
        cdef int64_t[::1] offsets = np.zeros(len(strings) + 1, np.int64)
        cdef Py_ssize_t index
        for index in range(len(strings)):
            offsets[index + 1] = offsets[index] + len(<str?>strings[index])
        return self.numbers_in("".join(strings), offsets[: len(strings)], offsets[1:])

    def numbers_in(self, str text not None, const int64_t[::1] starts, const int64_t[::1] ends):
        """The number of each span of the text, or -1."""
        cdef Py_ssize_t index, count = starts.shape[0]
        cdef uint32_t[::1] hashes = np.empty(count, np.uint32)
        cdef int64_t[::1] numbers = np.empty(count, np.int64)
        cdef uint32_t record
        for index in range(count):
            if index >= ends.shape[0] or not 0 <= starts[index] <= ends[index] <= len(text):
                raise IndexError("a span lies outside the text")
            hashes[index] = hash_of(text, starts[index], ends[index])
        # With no branch in this loop, the processor fetches many slots and records at once for the next.
        for index in range(count):
            numbers[index] = self.records[self.slots[hashes[index] & self.mask].record]
        for index in range(count):
            record = self.slot(hashes[index], text, starts[index], ends[index]).record
            numbers[index] = <int64_t>self.records[record + NUMBER] if record else -1
        return np.asarray(numbers)

    cdef inline Slot* slot(self, uint32_t hash, str text, Py_ssize_t start, Py_ssize_t end) noexcept:
        """The one that has the span, or else the empty one where it belongs."""
        cdef size_t at = hash & self.mask
        while self.slots[at].record:
            if self.slots[at].hash == hash and spells(&self.records[self.slots[at].record], text, start, end):
                break
            at = (at + 1) & self.mask
        return &self.slots[at]

    cdef spread(self, size_t n_slots):
        cdef Slot* slots = <Slot*>PyMem_Calloc(n_slots, sizeof(Slot))
        cdef size_t old, at
        if not slots:
            raise MemoryError
        for old in range(self.mask + 1 if self.slots else 0):
            if self.slots[old].record:
                at = self.slots[old].hash & (n_slots - 1)
                while slots[at].record:
                    at = (at + 1) & (n_slots - 1)
                slots[at] = self.slots[old]
        PyMem_Free(self.slots)
        self.slots, self.mask = slots, n_slots - 1


cdef inline uint32_t hash_of(str text, Py_ssize_t start, Py_ssize_t end) noexcept:
    cdef uint64_t hash = SEED
    cdef Py_ssize_t at
    for at in range(start, end):
        hash = (hash ^ hash >> 32 ^ <uint64_t>character_at(text, at)) * GOLDEN_RATIO
    return hash >> 32


cdef inline bint spells(const uint32_t* record, str text, Py_ssize_t start, Py_ssize_t end) noexcept:
    cdef Py_ssize_t at
    if record[LENGTH] != end - start:
        return False
    for at in range(end - start):
        if record[CHARACTERS + at] != <uint32_t>character_at(text, start + at):
            return False
    return True
