# Morfeusz's results as graphs. Its binding takes longer to hand a result over than the library takes to
# find it, so the results are read where they lie, if they are laid out as in the wheels for Linux.

cdef struct String:  # libstdc++'s
    const char* data
    size_t size
    char short_data[16]

cdef struct Interpretation:  # morfeusz::MorphInterpretation
    int start_node
    int end_node
    String form
    String lemma
    int tag
    int name
    int labels

cdef struct Place:  # of a node
    Py_ssize_t chunk
    Py_ssize_t offset

cdef struct Vector:
    const Interpretation* first
    const Interpretation* end


cdef inline const Vector* vector_of(results) except NULL:
    return <const Vector*><size_t>int(results.this)


cdef bint holds(const String* string, bytes short_text):
    if string.data != &string.short_data[0] or string.size != <size_t>len(short_text) or string.size > 15:
        return False
    return memcmp(string.data, <const char*>short_text, string.size) == 0


def can_read_in_place(results):
    """Whether the results of some short words lie as we expect. It follows no pointer that may not be one."""
    cdef const Vector* vector = vector_of(results)
    cdef const Interpretation* item = vector.first
    if not len(results) or <size_t>vector.end - <size_t>item != len(results) * sizeof(Interpretation):
        return False
    for result in results:
        numbers = (result.startNode, result.endNode, result.tagId, result.nameId, result.labelsId)
        if numbers != (item.start_node, item.end_node, item.tag, item.name, item.labels):
            return False
        if not holds(&item.form, result._orth.encode()) or not holds(&item.lemma, result._lemma.encode()):
            return False
        item += 1
    return True


cdef class GraphReader:
    cdef type analysis_type
    cdef object reading_of
    cdef dict readings

    def __cinit__(self, type analysis_type not None, reading_of):
        """`reading_of` takes the numbers of a tag, a name and labels, and is asked only once for each."""
        self.analysis_type, self.reading_of, self.readings = analysis_type, reading_of, {}

    def graphs(self, results, list chunks not None, bint in_place):
        """The edges of each chunk, from the results for all of them joined by spaces."""
        cdef const Vector* vector
        if in_place:
            vector = vector_of(results)
            return self.read(vector.first, vector.end - vector.first, chunks)
        cdef Py_ssize_t index, n_items = len(results)
        cdef Interpretation* items = <Interpretation*>PyMem_Calloc(n_items, sizeof(Interpretation))
        cdef Interpretation* item
        if not items:
            raise MemoryError
        try:
            kept = []  # The strings that the items point into.
            for index, result in enumerate(results):
                item, form, lemma = &items[index], result._orth.encode(), result._lemma.encode()
                kept += (form, lemma)
                item.start_node, item.end_node = result.startNode, result.endNode
                item.form.data, item.form.size = form, len(form)
                item.lemma.data, item.lemma.size = lemma, len(lemma)
                item.tag, item.name, item.labels = result.tagId, result.nameId, result.labelsId
            return self.read(items, n_items, chunks)
        finally:
            PyMem_Free(items)

    cdef list read(self, const Interpretation* items, Py_ssize_t n_items, list chunks):
        cdef list graphs = [[] for _ in chunks], edges = None
        cdef bytearray room = bytearray((n_items + 1) * sizeof(Place))
        cdef Place* places = <Place*><char*>room
        cdef Place start = Place(0, 0)
        cdef const Interpretation* item
        cdef const Interpretation* last = NULL
        cdef Py_ssize_t number, end = 0
        for number in range(n_items):
            item = &items[number]
            if not last or item.start_node != last.start_node or item.end_node != last.end_node:
                if not 0 <= item.start_node < item.end_node <= n_items:
                    raise IndexError("Morfeusz's nodes are out of order")
                start = places[item.start_node]
                if start.chunk >= len(chunks):
                    raise IndexError("Morfeusz's segments are longer than the chunks")
                end, edges = start.offset + n_characters(&item.form), graphs[start.chunk]
                if end < len(chunks[start.chunk]):
                    places[item.end_node] = Place(start.chunk, end)
                else:
                    places[item.end_node] = Place(start.chunk + 1, 0)
            if not last or not are_equal(&item.lemma, &last.lemma):
                lemma = lemma_of(&item.lemma)
            analysis = named(self.analysis_type, (lemma, self.reading(item))) if item.tag else None
            edges.append(untracked((start.offset, end, analysis)))
            last = item
        return graphs

    cdef reading(self, const Interpretation* item):
        key = <int64_t>item.labels << 40 | <int64_t>item.name << 20 | item.tag
        reading = self.readings.get(key)
        if reading is None:
            reading = self.readings[key] = self.reading_of(item.tag, item.name, item.labels)
        return reading


cdef inline Py_ssize_t n_characters(const String* string) noexcept:
    cdef Py_ssize_t count = 0
    cdef size_t index
    for index in range(string.size):
        count += <uint8_t>string.data[index] & 0xC0 != 0x80  # The other bytes continue a character.
    return count


cdef inline bint are_equal(const String* one, const String* other) noexcept:
    return one.size == other.size and memcmp(one.data, other.data, one.size) == 0


cdef lemma_of(const String* string):
    """Homonyms are told apart by a suffix, as in `kot:Sm1`, but a lemma such as `:)` is all its own."""
    cdef str lemma = PyUnicode_DecodeUTF8(string.data, string.size, NULL)
    cdef Py_ssize_t colon = lemma.find(":")
    return intern(lemma[:colon] if colon > 0 and character_at(lemma, 0).isalnum() else lemma)
