"""What a teacher nearly chose. A label and its best rival hold almost all of the teacher's distribution."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annotator.model.engine import Engine
from annotator.model.features import Arrays
from annotator.model.values import Inputs, Outputs
from annotator.pipeline.proposals import proposals_of
from annotator.sentences.sentence import Sentence

RIVAL, SHARE = " rival", " share"
"""After an output's name: its rival label, and the rival's hundredths of the two labels' probability."""
WHOLE = 100
_PREFIXES = ("", "ud_")


@dataclass(slots=True)
class TaughtSentence(Sentence):
    rivals: Arrays = field(default_factory=dict)
    """The columns of `RivalFinder`, for this sentence's tokens."""


class RivalFinder:
    """An engine that keeps each batch's outputs until their rows have been decoded."""

    def __init__(self, engine: Engine, labels: dict[str, list[str]]) -> None:
        self._engine = engine
        self._labels = {name: pa.array(items, pa.string()) for name, items in labels.items()}
        self._offsets: deque[np.ndarray] = deque()
        self._outputs: deque[Outputs] = deque()

    def map(self, batches: Iterable[Inputs]) -> Iterator[Outputs]:
        def noted(batch: Inputs) -> Inputs:
            self._offsets.append(batch.offsets)
            return batch

        for outputs in self._engine.map(map(noted, batches)):
            self._outputs.append(outputs)
            yield outputs

    def with_rivals(self, rows: pa.RecordBatch) -> pa.RecordBatch:
        """The next batch's rows, with columns added for arcs, relations and entities."""
        offsets, outputs = self._offsets.popleft(), self._outputs.popleft()
        firsts = np.flatnonzero(outputs.begins)
        segments = np.arange(len(firsts))
        choices = {}
        for prefix in _PREFIXES:
            if getattr(outputs, f"{prefix}likely_heads") is None:
                continue
            proposals = proposals_of(prefix, outputs, offsets, firsts, np.searchsorted(firsts, offsets))
            heads = np.asarray(rows[f"{prefix}head"])
            offered = np.pad(proposals.heads, ((0, 0), (0, 1)))  # and the root
            scores = np.stack([proposals.scores[proposals.cells(segments, each)] for each in offered.T], 1)
            choices[f"{prefix}arcs"] = offered, scores
            at_head = segments, proposals.ranks(heads)
            is_labelled = proposals.heads[at_head] == heads
            logits = np.where(is_labelled[:, None], proposals.logits[at_head], -np.inf)
            choices[f"{prefix}relation"] = proposals.relations[at_head], logits
        if outputs.ne_ids is not None and outputs.ne_scores is not None:
            choices["ne"] = outputs.ne_ids[firsts], outputs.ne_scores[firsts]

        for name, (offered, scores) in choices.items():
            column, labels = rows[name.replace("arcs", "head")], self._labels.get(name)
            chosen = np.asarray(pc.index_in(column, labels).fill_null(-1) if labels else column)
            rivals, shares = best_rivals(chosen, offered.astype(np.int32), scores.astype(np.float32))
            rows = rows.append_column(name + RIVAL, labels.take(rivals) if labels else pa.array(rivals))
            rows = rows.append_column(name + SHARE, pa.array(shares))
        return rows


def best_rivals(chosen: np.ndarray, offered: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's best offer besides the chosen one, and its share.

    The decoder knows more than the scores do, so no rival gets over half, and a choice that was not on offer
    has none.
    """
    is_chosen = offered == chosen[:, None]
    own, others = np.where(is_chosen, scores, -np.inf).max(1), np.where(is_chosen, -np.inf, scores)
    odds = np.exp((others.max(1) - np.where(np.isfinite(own), own, np.inf)).clip(max=0))
    shares = np.rint(WHOLE * odds / (1 + odds)).astype(np.int16)
    return offered[np.arange(len(offered)), others.argmax(1)], shares
