# The likeliest subwords of a word under a unigram model (Kudo 2018), by Viterbi over a trie.

cdef enum:
    LONGEST_WORD = 128
    ROOT = 0  # No other node has this slot.


cdef class Unigram:
    """The trie is a hash table. A node is a slot, and its key is its parent's slot with its character."""

    cdef uint64_t[::1] keys
    cdef int32_t[::1] subwords  # The one that ends at each node, or -1.
    cdef double[::1] scores
    cdef Py_UCS4 word_start
    cdef CharacterSet plain

    def __cinit__(self, list vocabulary not None, Py_UCS4 word_start, is_plain):
        """The vocabulary has each subword's text and score. Only words of plain characters will be split."""
        n_slots = 1 << (sum([len(text) for text, _ in vocabulary]) + 2).bit_length()
        self.keys, self.subwords = np.zeros(n_slots, np.uint64), np.full(n_slots, -1, np.int32)
        self.scores = np.array([score for _, score in vocabulary], np.float64)
        self.word_start, self.plain = word_start, CharacterSet(is_plain)
        cdef size_t node
        cdef uint64_t key
        cdef Py_UCS4 character
        for number, (text, _) in enumerate(vocabulary):
            node = ROOT
            for character in <str?>text:
                key = key_of(node, character)
                node = self.slot(key)
                self.keys[node] = key
            self.subwords[node] = number

    cdef inline size_t slot(self, uint64_t key) noexcept:
        """The one that has the key, or else the empty one where it belongs."""
        cdef size_t mask = self.keys.shape[0] - 1, slot = key * GOLDEN_RATIO >> 32 & mask
        while slot == ROOT or (self.keys[slot] and self.keys[slot] != key):
            slot = (slot + 1) & mask
        return slot

    def split(self, str word not None):
        """The subwords of the start mark and the word, or None if it is long, not plain or has no split."""
        cdef Py_ssize_t start, end, length = len(word) + 1
        cdef Py_UCS4[LONGEST_WORD] characters
        # For each end: the best score of a split up to it, and that split's last subword with its start.
        cdef double[LONGEST_WORD + 1] best
        cdef int32_t[LONGEST_WORD + 1] subword, previous
        cdef size_t node
        cdef double score
        if not 1 < length <= LONGEST_WORD:
            return None
        characters[0], best[0], best[1] = self.word_start, 0, -INFINITY
        for end in range(1, length):
            characters[end], best[end + 1] = character_at(word, end - 1), -INFINITY
            if not self.plain.has(characters[end]):
                return None
        for start in range(length):
            node = ROOT
            for end in range(start + 1, length + 1):
                node = self.slot(key_of(node, characters[end - 1]))
                if not self.keys[node]:
                    break
                if self.subwords[node] >= 0:
                    score = best[start] + self.scores[self.subwords[node]]
                    if score > best[end]:
                        best[end], subword[end], previous[end] = score, self.subwords[node], start
        if best[length] == -INFINITY:
            return None
        cdef list found = []
        while length:
            found.append(subword[length])
            length = previous[length]
        found.reverse()
        return found


cdef inline uint64_t key_of(size_t node, Py_UCS4 character) noexcept:
    return (<uint64_t>node + 1) << 21 | <uint64_t>character
