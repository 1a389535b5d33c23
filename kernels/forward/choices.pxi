# The steps that turn logits into labels and arcs. Of equal scores, the first wins.

cdef class Choose(Step):
    """The best labels, in order, and perhaps their logits or the first one's probability.

    The logits are scratch, and where several labels are chosen they are spoilt.
    """

    cdef Place logits, labels, scores, confidence

    def __init__(self, logits, labels, *, scores=None, confidence=None):
        self.logits, self.labels = place_of(logits, "f4"), place_of(labels, "i4")
        if scores is not None:
            self.scores = place_of(scores, "f4", labels.width)
        if confidence is not None:
            self.confidence = place_of(confidence, "f4", 1)

    cdef void apply(self, const Group* group) noexcept nogil:
        for rank in range(self.labels.width):
            group.operations.choose(
                floats(group, &self.logits, 0), self.logits.stride, group.n_rows, self.logits.width,
                numbers(group, &self.labels, 0) + rank, self.labels.stride,
            )
            if self.labels.width == 1 and not self.scores.width and not self.confidence.width:
                return
            for row in range(group.n_rows):
                logits, label = floats(group, &self.logits, row), numbers(group, &self.labels, row)[rank]
                if self.scores.width:
                    floats(group, &self.scores, row)[rank] = logits[label]
                if self.confidence.width and rank == 0:
                    floats(group, &self.confidence, row)[0] = group.operations.confidence(
                        logits, self.logits.width, logits[label]
                    )
                if self.labels.width > 1:
                    logits[label] = -INFINITY


cdef class Copy(Step):
    cdef Place inputs, outputs

    def __init__(self, inputs, outputs):
        self.inputs, self.outputs = place_of(inputs, "f4", 1), place_of(outputs, "f4", 1)

    cdef void apply(self, const Group* group) noexcept nogil:
        for row in range(group.n_rows):
            floats(group, &self.outputs, row)[0] = floats(group, &self.inputs, row)[0]


cdef class Settle(Step):
    """Gives each of `values` that is `free` its row's choice."""

    cdef Place values, choices
    cdef int32_t free

    def __init__(self, values, free, choices):
        self.values, self.free, self.choices = place_of(values, "i4", 1), free, place_of(choices, "i4", 1)

    cdef void apply(self, const Group* group) noexcept nogil:
        for row in range(group.n_rows):
            value = numbers(group, &self.values, row)
            if value[0] == self.free:
                value[0] = numbers(group, &self.choices, row)[0]


cdef class AddBonuses(Step):
    """Adds to the logit of each tag that the dictionary offers the bonus for that way of offering, from 1 up.

    A row of `candidates` is a signature's tags, and then as many ways, which are 0 after the last one.
    """

    cdef Place logits, bonuses, signatures, candidates

    def __init__(self, logits, bonuses, signatures, candidates):
        self.logits, self.bonuses = place_of(logits, "f4"), place_of(bonuses, "f4")
        self.signatures, self.candidates = place_of(signatures, "i4", 1), place_of(candidates, "i2")

    cdef void apply(self, const Group* group) noexcept nogil:
        cdef int64_t n_candidates = self.candidates.width // 2
        for row in range(group.n_rows):
            logits, bonuses = floats(group, &self.logits, row), floats(group, &self.bonuses, row)
            tags = <int16_t*>at(group, &self.candidates, numbers(group, &self.signatures, row)[0])
            ways = tags + n_candidates
            for index in range(n_candidates):
                if not ways[index]:
                    break
                logits[tags[index]] += bonuses[ways[index] - 1]


cdef class ScoreArcs(Step):
    """Each sentence's square of arc scores, and each piece's two likeliest heads besides the root.

    `classes` gives the column of `by_distance` for the head's place less the dependent's. A piece that
    `begins` no segment gets `penalty` as a head. `likely` has places in the sentence, and `likely_rows` has
    rows of scratch.
    """

    cdef Place queries, by_distance, heads, begins, scores, likely, likely_rows
    cdef const int32_t* classes
    cdef float penalty

    def __init__(self, *, queries, by_distance, classes, heads, begins, penalty, scores, likely, likely_rows):
        self.queries, self.heads = place_of(queries, "f4"), place_of(heads, "f4", queries.width)
        self.by_distance = place_of(by_distance, "f4", classes.max() + 1)
        self.classes = <int32_t*>self.keep(classes, "i4", (2 * REACH + 1,)) + C_REACH
        self.begins, self.penalty = place_of(begins, "i4", 1), penalty
        self.scores, self.spare_width = place_of(scores, "f4", 1), queries.width
        self.likely, self.likely_rows = place_of(likely, "i4", 2), place_of(likely_rows, "i4", 2)

    cdef void apply(self, const Group* group) noexcept nogil:
        for sentence in range(group.n_sentences):
            first = first_row(group, sentence)
            length = first_row(group, sentence + 1) - first
            square = floats(group, &self.scores, group.square_offsets[sentence])
            group.operations.pair(
                floats(group, &self.queries, first), self.queries.stride,
                floats(group, &self.heads, first), self.heads.stride,
                length, self.queries.width, group.spare, square,
            )
            for place in range(length):
                self.finish_row(group, first, length, place, square + place * length)

    cdef void finish_row(
        self, const Group* group, int64_t first, int64_t length, int64_t place, float* scores
    ) noexcept nogil:
        cdef float best = -INFINITY, second = -INFINITY, score
        cdef int64_t best_head = 0, second_head = 0, head
        by_distance = floats(group, &self.by_distance, first + place)
        begins = numbers(group, &self.begins, first)
        for head in range(length):
            score = scores[head] + by_distance[self.classes[min(max(head - place, -C_REACH), C_REACH)]]
            if not begins[head * self.begins.stride]:
                score += self.penalty
            scores[head] = score
            if score > second and head != place:
                if score > best:
                    best, best_head, second, second_head = score, head, best, best_head
                else:
                    second, second_head = score, head
        likely = numbers(group, &self.likely, first + place)
        rows = numbers(group, &self.likely_rows, first + place)
        likely[0], likely[1] = best_head, second_head
        rows[0], rows[1] = first + best_head, first + second_head
