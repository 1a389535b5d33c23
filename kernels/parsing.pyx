"""Labelled trees under a scheme's rules.

A tree's value is the sum of its arcs' scores, less the cost of its cheapest lawful relations, less a price for
each phrase with a gap. A tree in which punctuation is to blame for a crossing has no value. Finding the best
is NP-hard (McDonald and Pereira 2006), so we climb, one changed head at a time, from two trees that are exact
for simpler problems: the best of all by its arcs, and the best with no crossing arc.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

import numpy as np

include "gaps.pxi"
include "projective.pxi"
include "relations.pxi"

cdef enum:
    N_RIVALS = 3  # A word tries this many of its best heads.
    MAX_TRIALS = 40  # In one climb. It bounds the time that a long run of nonsense takes.


cdef struct Prices:
    float unlabelled_head, substitute, last_resort


cdef struct Sentence:
    # Here heads count from 0, and the root is its own head.
    int32_t n, n_heads, n_best, n_relations
    const float* scores            # [n, n]
    const int32_t* labelled        # [n, n_heads] the heads for which the network gave relations
    const int32_t* relations       # [n, n_heads, n_best]
    const float* logits            # [n, n_heads, n_best]
    const int32_t* kinds           # [n]
    const uint8_t* is_punctuation  # [n]
    const uint8_t* is_leaf         # [n]
    const float* gap_prices        # [n] for a gap in the phrase that each word heads
    const Role* roles              # [kind, n_relations], with the root's relation last
    Prices prices
    Phrases phrases
    Word* words
    int32_t* trial                 # [n] heads
    float* troubles                # [n] what the word and its dependents pay for gaps and relations


def best_trees(
    const float[::1] scores,
    const int64_t[::1] offsets,
    const int32_t[::1] spanning,
    const int32_t[:, ::1] labelled,
    const int32_t[:, :, ::1] relations,
    const float[:, :, ::1] logits,
    const int32_t[::1] kinds,
    const uint8_t[::1] is_punctuation,
    const uint8_t[::1] is_leaf,
    const float[::1] gap_prices,
    const Role[:, ::1] roles,
    Prices prices,
):
    """Heads and relations. `spanning` has the best trees by arcs alone. The caller has checked the ranges."""
    cdef Py_ssize_t longest = np.diff(offsets).max(initial=1)
    results = np.empty(len(spanning), np.int32), np.empty(len(spanning), np.int32)
    cdef int32_t[::1] heads = results[0], chosen = results[1]
    cdef int32_t[:, ::1] integers = np.empty((7, longest), np.int32)
    cdef uint64_t[:, ::1] words = np.zeros((longest, sizeof(Word) // 8 + 1), np.uint64)
    cdef float[::1] spans = np.zeros(4 * longest * (longest + LANES), np.float32)
    cdef float[::1] troubles = np.empty(longest, np.float32)
    cdef Chart chart = Chart(0, &spans[0])
    cdef Sentence s
    s.n_heads, s.n_best, s.n_relations = relations.shape[1], relations.shape[2], roles.shape[1]
    s.roles, s.prices, s.words = &roles[0, 0], prices, <Word*>&words[0, 0]
    s.phrases = Phrases(&integers[0, 0], &integers[1, 0], &integers[2, 0], &integers[3, 0], &integers[4, 0])
    s.scores, s.trial, s.troubles = &scores[0], &integers[5, 0], &troubles[0]
    cdef Py_ssize_t sentence, start, token
    with nogil:
        for sentence in range(offsets.shape[0] - 1):
            start = offsets[sentence]
            s.n = offsets[sentence + 1] - start
            if not s.n:
                continue
            s.labelled, s.relations = &labelled[start, 0], &relations[start, 0, 0]
            s.logits, s.gap_prices = &logits[start, 0, 0], &gap_prices[start]
            s.kinds, s.is_punctuation, s.is_leaf = &kinds[start], &is_punctuation[start], &is_leaf[start]
            for token in range(s.n):
                heads[start + token] = spanning[start + token] - 1 if spanning[start + token] else token
                s.words[token].head = -1
            _parse(&s, &chart, &heads[start], &integers[6, 0])
            for token in range(s.n):
                chosen[start + token] = s.words[token].relation[s.words[token].chosen]
                heads[start + token] = 0 if heads[start + token] == token else heads[start + token] + 1
            s.scores += <Py_ssize_t>s.n * s.n
    return results


cdef void _parse(Sentence* s, Chart* chart, int32_t* heads, int32_t* other) noexcept nogil:
    """Improves `heads`, and leaves their relations in the words."""
    cdef int32_t n_gaps = count_gaps(&s.phrases, s.n, heads)
    cdef double cost = _label(s, heads), value
    if not n_gaps and cost == 0:
        return
    value = _climb(s, heads)
    if n_gaps or value == -INFINITY:
        best_projective_tree(chart, s.n, s.scores, s.is_leaf, other)
        if _climb(s, other) >= value:
            memcpy(heads, other, s.n * sizeof(int32_t))
    count_gaps(&s.phrases, s.n, heads)
    _label(s, heads)


cdef double _climb(Sentence* s, int32_t* heads) noexcept nogil:
    """Changes heads while that raises the tree's value, which it returns.

    A worse arc is tried only if it loses less than the troubles around the present one cost.
    """
    cdef double value = _value(s, heads, -INFINITY), rival
    cdef int32_t token = 0, head, rank, n_trials = 0, n_unchanged = 0
    cdef const float* row
    if value == -INFINITY:
        return value
    _note_troubles(s, heads)
    while n_unchanged < s.n and n_trials < MAX_TRIALS:
        row, head = s.scores + <Py_ssize_t>token * s.n, -1
        n_unchanged += 1
        for rank in range(N_RIVALS):
            head = _next_best(row, s.n, token, head)
            if head < 0 or row[head] + s.troubles[token] + s.troubles[heads[token]] <= row[heads[token]]:
                break
            if head == heads[token]:
                continue
            _move(s, heads, token, head)
            rival = _value(s, s.trial, value)
            n_trials += 1
            if rival > value:
                memcpy(heads, s.trial, s.n * sizeof(int32_t))
                value, n_unchanged = rival, 0
                _note_troubles(s, heads)
        token = (token + 1) % s.n
    return value


cdef inline int32_t _next_best(const float* row, int32_t n, int32_t token, int32_t previous) noexcept nogil:
    """The best head that is worse than the previous one, or -1. The root is not among them."""
    cdef int32_t head, winner = -1
    cdef float best = -INFINITY, limit = INFINITY if previous < 0 else row[previous]
    for head in range(n):
        if best < row[head] < limit and head != token:
            best, winner = row[head], head
    return winner


cdef void _move(Sentence* s, const int32_t* heads, int32_t token, int32_t head) noexcept nogil:
    """Makes the trial tree. If the new head hung from the word, it takes the word's place."""
    memcpy(s.trial, heads, s.n * sizeof(int32_t))
    s.trial[token] = head
    if heads[head] == token:
        s.trial[head] = head if heads[token] == token else heads[token]


cdef double _value(Sentence* s, int32_t* heads, double to_beat) noexcept nogil:
    """First moves any punctuation that crosses an arc. Gives up once the value cannot beat `to_beat`."""
    cdef int32_t token, n_gaps = count_gaps(&s.phrases, s.n, heads)
    if n_gaps > 0:
        if not untangle(s.n, s.scores, s.is_punctuation, heads):
            return -INFINITY
        n_gaps = count_gaps(&s.phrases, s.n, heads)
    if n_gaps < 0:
        return -INFINITY
    cdef double value = 0
    for token in range(s.n):
        value += s.scores[<Py_ssize_t>token * s.n + heads[token]]
        if has_gap(&s.phrases, token):
            value -= s.gap_prices[token]
    if value <= to_beat:
        return -INFINITY
    _list_all_options(s, heads)
    if value - least_cost(s.words, s.n) <= to_beat:
        return -INFINITY
    return value - choose_relations(s.words, s.n, heads, s.phrases.order)


cdef void _note_troubles(Sentence* s, const int32_t* heads) noexcept nogil:
    """For the tree that was valued last."""
    cdef int32_t token
    cdef float paid
    for token in range(s.n):
        s.troubles[token] = 0
    for token in range(s.n):
        paid = s.words[token].cost[s.words[token].chosen]
        if has_gap(&s.phrases, token):
            paid += s.gap_prices[token]
        s.troubles[token] += paid
        s.troubles[heads[token]] += paid


cdef double _label(Sentence* s, const int32_t* heads) noexcept nogil:
    """The cost of the relations, for the tree whose gaps were counted last."""
    _list_all_options(s, heads)
    return choose_relations(s.words, s.n, heads, s.phrases.order)


cdef void _list_all_options(Sentence* s, const int32_t* heads) noexcept nogil:
    """Most words have the head that they had in the last tree, and keep their options."""
    cdef int32_t token
    for token in range(s.n):
        if s.words[token].head != heads[token]:
            _list_options(s, token, heads[token])


cdef inline void _list_options(Sentence* s, int32_t token, int32_t head) noexcept nogil:
    """The network's relations for this head, or failing that for the likeliest; a substitute; a last resort."""
    cdef Word* word = s.words + token
    cdef const Role* roles = s.roles + s.kinds[token] * s.n_relations
    cdef int32_t rank, place = token * s.n_heads
    cdef float cost = 0, extra = 0 if s.is_punctuation[token] else s.prices.unlabelled_head
    cdef bint follows = token > head
    word.head, word.n_options = head, 0
    if head == token:
        offer(word, roles, s.n_relations - 1, 0, True)
        return
    for rank in range(s.n_heads):
        if s.labelled[place + rank] == head:
            place, extra = place + rank, 0
            break
    place *= s.n_best
    for rank in range(s.n_best):
        cost = min(s.logits[place] - s.logits[place + rank], s.prices.last_resort)
        offer(word, roles, s.relations[place + rank], extra + cost, follows)
    offer(word, roles, roles[s.relations[place]].substitute, extra + cost + s.prices.substitute, follows)
    offer(word, roles, roles[s.n_relations - 1].substitute, extra + cost + s.prices.last_resort, follows)
