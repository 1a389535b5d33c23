# Passes over every character of a text.

cdef extern from "Python.h":
    int PyUnicode_KIND(object text)
    void* PyUnicode_DATA(object text)
    Py_UCS4 PyUnicode_READ(int kind, const void* data, Py_ssize_t index)

cdef enum:
    N_CODE_POINTS = 0x110000

cdef enum:
    NOT_ASKED, OUTSIDE, INSIDE

_FIRST_CLASS = re.compile(r"\[(?:\\.|[^\\\]])+\](?![*?{])")


cdef class CharacterSet:
    """The characters that pass a test, which is asked about each only once."""

    cdef object test
    cdef uint8_t* answers

    def __cinit__(self, test):
        self.test = test
        self.answers = <uint8_t*>PyMem_Calloc(N_CODE_POINTS, 1)
        if not self.answers:
            raise MemoryError

    def __dealloc__(self):
        PyMem_Free(self.answers)

    cdef inline bint has(self, Py_UCS4 character) except -1:
        if self.answers[<size_t>character] == NOT_ASKED:
            self.answers[<size_t>character] = INSIDE if self.test(character) else OUTSIDE
        return self.answers[<size_t>character] == INSIDE

    cdef inline Py_ssize_t find(self, str text, Py_ssize_t at, Py_ssize_t end) except -1:
        """The first member's place from `at` on, or else `end`."""
        cdef int kind = PyUnicode_KIND(text)
        cdef const void* data = PyUnicode_DATA(text)
        cdef const uint8_t* answers = self.answers
        while True:
            while at < end and answers[<size_t>PyUnicode_READ(kind, data, at)] == OUTSIDE:
                at += 1
            if at == end or self.has(character_at(text, at)):
                return at


cdef class Scanner:
    """Searches several times as fast as `re` for a pattern whose matches all start with its first class."""

    cdef object match
    cdef CharacterSet firsts

    def __cinit__(self, pattern):
        first_class = _FIRST_CLASS.match(pattern.pattern)
        if not first_class:
            raise ValueError(f"{pattern.pattern!r} does not start with a class of characters")
        self.match = pattern.match
        self.firsts = CharacterSet(re.compile(first_class[0], pattern.flags).match)

    def matches(self, str text not None):
        """What the pattern's `finditer` gives."""
        cdef Py_ssize_t end = len(text), at = self.firsts.find(text, 0, end)
        found = []
        while at < end:
            match = self.match(text, at)
            if match is not None:
                found.append(match)
            at = self.firsts.find(text, at + 1 if match is None else match.end(), end)
        return found


cdef class Chunker:
    """Cuts text at its gaps, and before a word's final comma, so that `word,` is analysed as `word` is."""

    cdef CharacterSet opens_gap, continues_gap, ends_word
    cdef object gap_kind

    def __cinit__(self, opens_gap, continues_gap, ends_word, gap_kind):
        """The first three are tests of a character."""
        self.opens_gap = CharacterSet(opens_gap)
        self.continues_gap = CharacterSet(continues_gap)
        self.ends_word = CharacterSet(ends_word)
        self.gap_kind = gap_kind

    def cut(self, str text not None, list cuts not None):
        """Each chunk's start and end, and the kind of the gap before it. It may be empty, and crosses no cut."""
        if not cuts or cuts != sorted(cuts) or cuts[0] < 0 or cuts[len(cuts) - 1] > len(text):
            raise ValueError("the cuts are out of order or outside the text")
        cdef int64_t[:, ::1] spans = np.empty((2, len(text) + len(cuts)), np.int64)
        cdef int8_t[::1] gaps = np.empty(spans.shape[1], np.int8)
        cdef Py_ssize_t index, start, end, high, n_chunks = 0
        cdef int8_t no_gap = self.gap_kind(""), space = self.gap_kind(" ")
        cdef dict kinds = {}
        for index in range(len(cuts) - 1):
            start = end = cuts[index]
            high = cuts[index + 1]
            while True:
                if start == end:
                    gaps[n_chunks] = no_gap
                elif start == end + 1 and character_at(text, end) == " ":
                    gaps[n_chunks] = space
                else:
                    gap = text[end:start]
                    gaps[n_chunks] = kinds.get(gap) or kinds.setdefault(gap, self.gap_kind(gap))
                end = self.opens_gap.find(text, start, high)
                if start + 1 < end < high and self.has_final_comma(text, end):
                    end -= 1
                spans[0, n_chunks], spans[1, n_chunks] = start, end
                n_chunks += 1
                if end == high:
                    break
                start = end
                if self.opens_gap.has(character_at(text, end)):
                    while start < high and self.continues_gap.has(character_at(text, start)):
                        start += 1
        return *np.asarray(spans)[:, :n_chunks], np.asarray(gaps)[:n_chunks]

    cdef inline bint has_final_comma(self, str text, Py_ssize_t end) except -1:
        if character_at(text, end - 1) != ",":
            return False
        return character_at(text, end).isspace() and self.ends_word.has(character_at(text, end - 2))
