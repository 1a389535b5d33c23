"""The steps of the heads, and of the choices that `Network.forward` makes with them."""

import re
from collections.abc import Iterator

import numpy as np

from annotator.kernels import forward
from annotator.model.features import MAX_CANDIDATES, Arrays
from annotator.model.native.builder import Builder, distance_classes
from annotator.model.native.matrix import Linear, padded, padded_width, shared_scale
from annotator.model.native.memory import Rows
from annotator.model.vocabulary import Vocabulary
from annotator.text.word_cache import FREE

# As in `annotator.model.network`, which needs torch.
N_ENTITY_CANDIDATES, N_HEADS, N_RELATIONS = 6, 2, 2
MASKED = -1e4


def states_scale(weights: Arrays) -> float:
    """Of the layers that read the encoder's states. A model with no heads has none, and any scale will do."""
    readers = re.compile(r"heads\..*\.(linear|head)\.input_scale")
    return shared_scale([float(item) for name, item in weights.items() if readers.fullmatch(name)] or [1.0])


class Heads:
    def __init__(self, builder: Builder, vocabulary: Vocabulary, states: Rows) -> None:
        self._builder, self._memory, self._states = builder, builder.memory, states
        self._features = vocabulary.feature_outputs
        self._sizes = {name: len(labels) for name, labels in vocabulary.labels.items()}
        self._begins = self._memory.given("begins", np.int32)

    def build(self) -> None:
        has, memory = self._sizes.__contains__, self._memory
        if has("segment"):
            choices = memory.scratch("choices", np.int32, 1)
            self._choose(self._classify("heads.segment"), {"segment": choices})
            self._builder.add(forward.Settle(self._begins, FREE, choices))
        tags = self._tag() if self._sizes.get("tag") else memory.zeros("no tags", 1)
        if labels := self._outputs("rule", "case"):
            self._choose(self._classify_by_tag("heads.lemma", tags), labels)
        if labels := self._outputs("upos") | self._feature_outputs():
            self._choose(self._classify_by_tag("heads.universal", tags), labels)
        for prefix in ("", "ud_"):
            if has(f"{prefix}relation"):
                likely = self._score_arcs(prefix)
                self._relations(f"{prefix}relation", likely)
                if not prefix and has("attach_to"):
                    self._attachments(likely)
        if labels := self._outputs("spine"):
            self._choose(self._classify("heads.spine"), labels)
        if has("ne"):
            self._entities()

    def _tag(self) -> Rows:
        builder, memory = self._builder, self._memory
        output, bonus = builder.linear("heads.tag.output"), builder.linear("heads.tag.bonus")
        both = self._finish(self._hidden("heads.tag.hidden"), output.beside(bonus))
        logits, bonuses = both.split(output.n_outputs, bonus.n_outputs)
        candidates = memory.given("candidates", np.int16, 2 * MAX_CANDIDATES, is_table=True)
        builder.add(forward.AddBonuses(logits, bonuses, memory.given("signature", np.int32), candidates))
        tags = memory.output("tag", np.int32)
        builder.add(forward.Choose(logits, tags, confidence=memory.output("tag_confidence", np.float32)))
        return tags

    def _score_arcs(self, prefix: str) -> Rows:
        """Gives the rows of each piece's likeliest heads."""
        builder, memory, name = self._builder, self._memory, f"heads.{prefix}arcs"
        query, classes = builder.linear(f"{name}.query"), distance_classes()
        width, n_classes = len(query.matrix), int(classes.max()) + 1
        query = query.times(np.repeat([width**-0.25, 1], [width, n_classes])).padded(
            outputs=[width, n_classes]
        )
        both = self._finish(self._hidden(f"{name}.dependent"), query)
        queries, by_distance = both.split(padded_width(width), n_classes)
        heads = self._hidden(f"{name}.head")
        builder.add(forward.ActivateInPlace(heads))
        likely_rows = memory.scratch("likely rows", np.int32, N_HEADS)
        step = forward.ScoreArcs(
            queries=queries,
            by_distance=by_distance,
            classes=classes,
            heads=heads,
            begins=self._begins,
            penalty=MASKED,
            scores=memory.squares(f"{prefix}arcs"),
            likely=memory.output(f"{prefix}likely_heads", np.int32, N_HEADS),
            likely_rows=likely_rows,
        )
        builder.add(step)
        return likely_rows

    def _relations(self, name: str, likely: Rows) -> None:
        n_best = min(N_RELATIONS, self._sizes[name])
        labels = self._memory.output(name, np.int32, N_HEADS, n_best)
        scores = self._memory.output(f"{name}_scores", np.float32, N_HEADS, n_best)
        for rank, logits in enumerate(self._classify_arcs(f"heads.{name}", likely)):
            best = rank * n_best, n_best
            self._builder.add(forward.Choose(logits, labels.columns(*best), scores=scores.columns(*best)))

    def _attachments(self, likely: Rows) -> None:
        labels = self._outputs("attach_to", "attach_height", row_shape=(N_HEADS,))
        for rank, logits in enumerate(self._classify_arcs("heads.attachment", likely)):
            self._choose(logits, {name: rows.columns(rank) for name, rows in labels.items()})

    def _entities(self) -> None:
        logits, n_best = self._classify("heads.ne"), min(N_ENTITY_CANDIDATES, self._sizes["ne"])
        # The last candidate is always label 0, which is O.
        labels, _ = self._memory.output("ne_ids", np.int32, n_best + 1).split(n_best, 1)
        scores, last_score = self._memory.output("ne_scores", np.float32, n_best + 1).split(n_best, 1)
        self._builder.add(forward.Copy(logits.columns(0), last_score))
        self._builder.add(forward.Choose(logits, labels, scores=scores))

    def _classify(self, name: str, extra: Rows | None = None, ids: Rows | None = None) -> Rows:
        return self._finish(
            self._hidden(f"{name}.hidden"), self._builder.linear(f"{name}.output"), extra, ids
        )

    def _classify_by_tag(self, name: str, tags: Rows) -> Rows:
        table, scales = self._builder.embedding(f"{name}.tags")
        return self._classify(
            f"{name}.classifier", self._memory.constant(name, padded(table * scales[:, None])), tags
        )

    def _classify_arcs(self, name: str, likely: Rows) -> Iterator[Rows]:
        """The logits for each rank of head. They share scratch, so use each before taking the next."""
        heads = self._builder.multiply(self._states, self._builder.linear(f"{name}.head"), "states")
        hidden, output = (
            self._hidden(f"{name}.classifier.hidden"),
            self._builder.linear(f"{name}.classifier.output"),
        )
        for rank in range(N_HEADS):
            yield self._finish(hidden, output, heads, likely.columns(rank))

    def _hidden(self, name: str) -> Rows:
        return self._builder.multiply(self._states, self._builder.linear(f"{name}.linear"), "hidden")

    def _finish(
        self, hidden: Rows, output: Linear, extra: Rows | None = None, ids: Rows | None = None
    ) -> Rows:
        """The logits, from a hidden layer before its activation."""
        active = self._memory.bytes("inner", hidden.width)
        self._builder.add(forward.Activate(hidden, output.input_scale, active, extra, ids))
        return self._builder.multiply(active, output, "projected").columns(0, output.n_outputs)

    def _choose(self, logits: Rows, labels: dict[str, Rows]) -> None:
        parts = logits.split(*(self._sizes[name] for name in labels))
        for part, rows in zip(parts, labels.values(), strict=True):
            self._builder.add(forward.Choose(part, rows))

    def _outputs(self, *names: str, row_shape: tuple[int, ...] = ()) -> dict[str, Rows]:
        return {
            name: self._memory.output(name, np.int32, *row_shape) for name in names if name in self._sizes
        }

    def _feature_outputs(self) -> dict[str, Rows]:
        if not self._features:
            return {}
        feats = self._memory.output("feats", np.int32, len(self._features))
        return {name: feats.columns(index) for index, name in enumerate(self._features)}
