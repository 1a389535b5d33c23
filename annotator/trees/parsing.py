"""From arc scores and the network's relations to labelled trees that obey a grammar."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotator.arrays import offsets_of
from annotator.kernels import parsing
from annotator.trees.checks import checked_ids, checked_offsets
from annotator.trees.dependencies import best_trees
from annotator.trees.grammar import Grammar

MAX_RELATIONS = 4
"""For one head. With a substitute and a last resort they fill the kernel's options."""
RELATION_WEIGHT = 0.25


class Proposals(NamedTuple):
    """What the network says of each segment of a batch."""

    scores: np.ndarray
    """Finite, in the layout that `best_trees` takes."""
    offsets: np.ndarray
    heads: np.ndarray
    """[segment, rank]: the heads that it gave relations for, counted from 1, or 0 for none."""
    relations: np.ndarray
    """[segment, rank of the head, rank of the relation]"""
    logits: np.ndarray
    """Those relations', finite, and for each head falling."""

    def ranks(self, heads: np.ndarray) -> np.ndarray:
        """Each of these heads' rank. One that the network did not label gets the likeliest's."""
        return (self.heads == heads[:, None]).argmax(1)

    def cells(self, segments: np.ndarray, heads: np.ndarray) -> np.ndarray:
        """Where the arcs from these heads to these segments stand in `scores`."""
        lengths = np.diff(self.offsets)
        sentences = np.searchsorted(self.offsets, segments, "right") - 1
        places = segments - self.offsets[sentences]
        rows = offsets_of(lengths**2)[sentences] + places * lengths[sentences]
        return rows + np.where(heads == 0, places, heads - 1)

    def weigh_relations(self) -> None:
        """Raises in place the scores of arcs whose best relation has a high logit.

        The classifier learnt from true arcs alone, and finds no relation that suits a false one well.
        """
        lengths = np.diff(self.offsets)
        rows = offsets_of(np.repeat(lengths, lengths))
        for rank in range(1, self.heads.shape[1]):
            heads, gains = self.heads[:, rank], self.logits[:, rank, 0] - self.logits[:, 0, 0]
            segments = np.flatnonzero(heads)
            self.scores[(rows[:-1] + heads - 1)[segments]] += RELATION_WEIGHT * gains[segments]


class SegmentFacts(NamedTuple):
    """What a grammar needs to know of each segment."""

    kinds: np.ndarray
    is_punctuation: np.ndarray
    """Its arc may cross no other."""
    is_leaf: np.ndarray
    """Whatever its relation, the grammar lets it head only other leaves."""
    gap_prices: np.ndarray
    """What a tree pays if the phrase that it heads has a gap, which is to say if arcs cross."""


class Trees(NamedTuple):
    heads: NDArray[np.int32]
    relations: NDArray[np.int32]
    confidence: NDArray[np.float32]
    """The network's probability of each head."""


def parse(proposals: Proposals, words: SegmentFacts, grammar: Grammar) -> Trees:
    """The trees that kernels/parsing.pyx finds. Relations are numbers in the grammar's list."""
    n_segments, n_heads, n_best = shape = proposals.relations.shape
    offsets = checked_offsets(proposals.offsets, n_segments)
    n_kinds, n_relations = grammar.roles.shape
    if not n_heads or not 0 < n_best <= MAX_RELATIONS or proposals.logits.shape != shape:
        raise ValueError(f"a head must have from 1 to {MAX_RELATIONS} relations, each with a logit")
    if proposals.heads.shape != shape[:2] or any(len(array) != n_segments for array in words):
        raise ValueError("heads and words must have a row for each segment")
    spanning, confidence = best_trees(proposals.scores, offsets, np.ones(n_segments, bool))
    heads, relations = parsing.best_trees(
        np.ascontiguousarray(proposals.scores, np.float32),
        offsets,
        spanning,
        np.ascontiguousarray(proposals.heads - 1, np.int32),
        checked_ids("relations", proposals.relations, shape, n_relations - 1),
        np.ascontiguousarray(proposals.logits, np.float32),
        checked_ids("kinds", words.kinds, (n_segments,), n_kinds),
        np.ascontiguousarray(words.is_punctuation, bool).view(np.uint8),
        np.ascontiguousarray(words.is_leaf, bool).view(np.uint8),
        np.ascontiguousarray(words.gap_prices, np.float32),
        grammar.roles,
        grammar.prices._asdict(),
    )
    moved = np.flatnonzero(heads != spanning)
    new, old = (proposals.scores[proposals.cells(moved, each[moved])] for each in (heads, spanning))
    confidence[moved] *= np.exp((new - old).clip(max=80))
    return Trees(heads, relations, confidence)
