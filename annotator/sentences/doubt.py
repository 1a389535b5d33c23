"""Which sentences most deserve a look: those that the model is least sure of."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from heapq import merge

import numpy as np

from annotator.sentences.sentence import Sentence
from annotator.sentences.table import TokenRows, starts_of, to_sentences

CONFIDENCES = ("tag_confidence", "head_confidence")
CHECKABLE_LENGTHS = (5, 40)
"""Shorter sentences are mostly scraps, and longer ones too wide to check by eye. Both come last."""


@dataclass(frozen=True, order=True)
class Doubt:
    is_awkward: bool
    confidence: float
    """The mean over its segments and both confidences."""
    sentence: Sentence = field(compare=False)


class LeastConfident:
    """Keeps the `n` most doubtful sentences that it is shown. Corrected ones and copies are passed over."""

    def __init__(self, n: int) -> None:
        self.n = n
        self.doubts: list[Doubt] = []

    def add(self, rows: TokenRows) -> None:
        """`rows` hold whole sentences."""
        layers = [
            np.asarray(rows[name], np.float64) for name in CONFIDENCES if rows[name].null_count < len(rows)
        ]
        if not layers:
            return
        starts = starts_of(rows)
        lengths = np.diff(starts, append=len(rows))
        means = np.add.reduceat(np.mean(layers, axis=0), starts) / lengths
        is_awkward = (lengths < CHECKABLE_LENGTHS[0]) | (lengths > CHECKABLE_LENGTHS[1])
        is_open = ~np.asarray(rows["corrected"].fill_null(False))[starts] & ~np.isnan(means)
        worst_kept = self.doubts[-1] if len(self.doubts) == self.n else None
        found: dict[str, Doubt] = {}
        order = np.lexsort((means, is_awkward))
        for index in order[is_open[order]]:
            sentence = next(to_sentences(rows.slice(starts[index], lengths[index])))
            doubt = Doubt(bool(is_awkward[index]), float(means[index]), sentence)
            if len(found) == self.n or (worst_kept and doubt >= worst_kept):
                break
            found.setdefault(sentence.text, doubt)
        self.merge(found.values())

    def merge(self, doubts: Iterable[Doubt]) -> None:
        """`doubts` are in order."""
        # A line of boilerplate would otherwise fill the list with its copies.
        distinct: dict[str, Doubt] = {}
        for doubt in merge(self.doubts, doubts):
            distinct.setdefault(doubt.sentence.text, doubt)
        self.doubts = list(distinct.values())[: self.n]
