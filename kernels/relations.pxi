# The cheapest relations for a given tree that obey a scheme's rules, exactly, by dynamic programming from the
# leaves up. A head's state is whether it has a subject so far, and whether an object.


cdef enum:
    SINGLE_GROUPS = 3  # The bits of the subject and the object.
    N_STATES = 4
    MAX_OPTIONS = 6


cdef struct Role:
    # What a relation means for one kind of word. It mirrors `ROLE` in annotator/trees/grammar.py.
    uint64_t group
    uint64_t refuses
    float cost
    int32_t substitute
    int32_t follows_head


cdef struct Word:
    int32_t head                                # The one that its options are for.
    int32_t n_options, cheapest
    int32_t relation[MAX_OPTIONS]
    const Role* role[MAX_OPTIONS]
    float cost[MAX_OPTIONS]
    float below[MAX_OPTIONS][N_STATES]          # The cost of its dependents' subtrees so far.
    uint8_t option_for[MAX_OPTIONS][N_STATES]   # Its best option, given its head's option and new state,
    uint8_t state_before[MAX_OPTIONS][N_STATES]  # and the state that the head had before.
    uint8_t final_state[MAX_OPTIONS]
    int32_t chosen, state


cdef inline void offer(
    Word* word, const Role* roles, int32_t relation, float cost, bint follows
) noexcept nogil:
    """Adds an option, unless its role rules it out. `roles` are those of the word's kind."""
    cdef const Role* role = roles + relation
    if role.cost < INFINITY and (follows or not role.follows_head):
        word.relation[word.n_options], word.role[word.n_options] = relation, role
        word.cost[word.n_options] = cost + role.cost
        if not word.n_options or word.cost[word.n_options] < word.cost[word.cheapest]:
            word.cheapest = word.n_options
        word.n_options += 1


cdef double least_cost(const Word* words, int32_t n) noexcept nogil:
    """What the relations would cost if there were no rules between words."""
    cdef int32_t token
    cdef double total = 0
    for token in range(n):
        total += words[token].cost[words[token].cheapest] if words[token].n_options else INFINITY
    return total


cdef double choose_relations(
    Word* words, int32_t n, const int32_t* heads, const int32_t* order
) noexcept nogil:
    """Sets each word's `chosen`, and gives the total cost. `order` has each word before its head.

    The cost is infinite, and the choices mean nothing, if no choice obeys the rules.
    """
    cdef int32_t index, token, option, state
    cdef Word* word
    cdef Word* head
    cdef float totals[MAX_OPTIONS]
    if _cheapest_obey(words, n, heads):
        return _cost(words, n)
    for token in range(n):
        for option in range(words[token].n_options):
            for state in range(N_STATES):
                words[token].below[option][state] = INFINITY
            words[token].below[option][0] = 0
    for index in range(n - 1):
        word = words + order[index]
        _finish(word, totals)
        _join(word, totals, words + heads[order[index]])
    word = words + order[n - 1]
    _finish(word, totals)
    if not word.n_options or totals[0] == INFINITY:  # The root has one option.
        return INFINITY
    word.chosen, word.state = 0, word.final_state[0]
    for index in range(n - 2, -1, -1):
        word, head = words + order[index], words + heads[order[index]]
        word.chosen = word.option_for[head.chosen][head.state]
        word.state = word.final_state[word.chosen]
        head.state = word.state_before[head.chosen][head.state]
    return _cost(words, n)


cdef double _cost(const Word* words, int32_t n) noexcept nogil:
    cdef int32_t token
    cdef double total = 0
    for token in range(n):
        total += words[token].cost[words[token].chosen]
    return total


cdef bint _cheapest_obey(Word* words, int32_t n, const int32_t* heads) noexcept nogil:
    """The usual case: each word can have its cheapest option."""
    cdef int32_t token
    cdef uint64_t group
    cdef Word* word
    for token in range(n):
        word = words + token
        if not word.n_options:
            return False
        word.chosen, word.state = word.cheapest, 0
    for token in range(n):
        if heads[token] != token:
            group, word = words[token].role[words[token].chosen].group, words + heads[token]
            if group & (word.role[word.chosen].refuses | word.state):
                return False
            word.state |= group & SINGLE_GROUPS
    return True


cdef inline void _finish(Word* word, float* totals) noexcept nogil:
    """The cost of the word's whole subtree under each of its options."""
    cdef int32_t option, state
    cdef float best
    for option in range(word.n_options):
        best = INFINITY
        for state in range(N_STATES):
            if word.below[option][state] < best:
                best, word.final_state[option] = word.below[option][state], state
        totals[option] = best + word.cost[option]


cdef inline void _join(Word* word, const float* totals, Word* head) noexcept nogil:
    cdef int32_t above, state, option, reached
    cdef uint64_t group
    cdef float total
    cdef float before[N_STATES]
    for above in range(head.n_options):
        for state in range(N_STATES):
            before[state], head.below[above][state] = head.below[above][state], INFINITY
        for state in range(N_STATES):
            if before[state] == INFINITY:
                continue
            for option in range(word.n_options):
                group = word.role[option].group
                if group & (head.role[above].refuses | state):
                    continue
                total, reached = before[state] + totals[option], state | group & SINGLE_GROUPS
                if total < head.below[above][reached]:
                    head.below[above][reached] = total
                    word.option_for[above][reached], word.state_before[above][reached] = option, state
