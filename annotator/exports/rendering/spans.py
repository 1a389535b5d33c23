"""Constituents and entities of a batch as ranges of rows.

This gives what `trees.hybrid.decode` does, for thousands of sentences at once and with no `Node` objects.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annotator.exports.rendering.batches import TokenBatch
from annotator.kernels.stretches import cut
from annotator.plumbing.strings import Picked, Rows, join, only
from annotator.treebanks.edges import HEAD
from annotator.trees.entities import OUTSIDE, to_spans
from annotator.trees.hybrid import SEPARATOR

SPAN_ATTRIBUTES = {"c": ("cat", "rel", "id", "piece"), "ne": ("type", "base", "derived")}
"""Those of constituents and of entities."""


@dataclass(frozen=True)
class Spans:
    """Unbroken ranges, by first row and then outermost first. They nest and never cross one another."""

    first: Rows
    last: Rows
    depth: Rows
    attributes: dict[str, pa.Array]

    def __len__(self) -> int:
        return len(self.first)

    def where(self, mask: np.ndarray) -> "Spans":
        attributes = {name: values.filter(mask) for name, values in self.attributes.items()}
        return Spans(self.first[mask], self.last[mask], self.depth[mask], attributes)


def entities(batch: TokenBatch) -> Spans:
    """With the attribute `type` and, from a corpus, `base` and `derived`."""
    inside = pc.not_equal(batch["ne"], OUTSIDE).fill_null(False)
    rows = np.flatnonzero(inside.to_numpy(zero_copy_only=False))
    # Few segments lie in an entity. Only those are decoded, with a blank wherever an entity must end.
    breaks = (np.diff(rows, prepend=-1) > 1) | (batch.sentence_first[rows] == rows)
    places = np.arange(len(rows)) + np.cumsum(breaks)
    labels = np.full(len(rows) + breaks.sum(), None, object)
    labels[places] = batch["ne"].filter(inside).to_pylist()
    found = to_spans(labels)
    first, last, depth = np.array([(e.start, e.end - 1, e.depth) for e in found], np.intp).reshape(-1, 3).T
    first, last = rows[np.searchsorted(places, first)], rows[np.searchsorted(places, last)]
    attributes = {"type": pa.array([entity.type for entity in found], pa.string())}
    if found and (names := batch.names) is not None:
        if len(names) != len(found):
            raise batch.fault(0, "the table of entities differs from the tokens: run `annotator verify`")
        attributes |= {"base": names["base"], "derived": pc.if_else(names["derived"], "yes", "no")}
    return Spans(first, last, depth, attributes)


class Constituents:
    """The nodes of all spines, by head segment and then top down. An index of -1 means no node."""

    def __init__(self, batch: TokenBatch) -> None:
        self._batch = batch
        spines = pc.split_pattern(only(pc.not_equal(batch["spine"], ""), batch["spine"]), SEPARATOR)
        lengths = np.asarray(pc.list_value_length(spines).fill_null(0))
        tops = np.cumsum(lengths) - lengths
        hooks = _hooks(batch, tops)
        self.category = spines.flatten()
        self.head = np.repeat(batch.rows, lengths)
        nodes = np.arange(len(self.head))
        is_top = nodes == tops[self.head]
        self.parent = np.where(is_top, hooks[self.head], nodes - 1)
        self.segment_parent = np.where(lengths > 0, tops + lengths - 1, hooks)
        relations = pa.concat_arrays([pa.array([HEAD]), batch["relation"]])
        self.relation = join(Picked(relations, np.where(is_top, self.head + 1, 0)))
        self.number = nodes - tops[batch.sentence_first[self.head]] + 1

    def stretches(self) -> Spans:
        """With the attributes `cat`, `rel`, `id` (within the sentence) and `piece`.

        Piece 1 holds the head, so that a search for it finds each constituent once. The rest follow in order.
        """
        try:
            nodes, first, last, depth, piece = cut(self.parent, self.segment_parent, self.head).T
        except ValueError as error:
            raise self._batch.fault(error.args[0], "the heads form a cycle") from error
        attributes = {
            "cat": join(Picked(self.category, nodes)),
            "rel": join(Picked(self.relation, nodes)),
            "id": pa.array(self.number[nodes]),
            "piece": pa.array(piece),
        }
        return Spans(first, last, depth, attributes)


def _hooks(batch: TokenBatch, tops: Rows) -> Rows:
    """The node that each segment's spine hangs from."""
    heads = batch.head_rows("head")
    spines, targets = (batch[name].fill_null("").dictionary_encode() for name in ("spine", "attach_to"))
    heights = batch.numbers("attach_height").clip(0)
    keys = (np.asarray(spines.indices)[heads], np.asarray(targets.indices), heights)
    shape = (len(spines.dictionary), len(targets.dictionary), int(heights.max()) + 1)
    cases = pa.array(np.ravel_multi_index(keys, shape)).dictionary_encode()
    categories: list[list[str]] = [
        spine.split(SEPARATOR) if spine else [] for spine in spines.dictionary.to_pylist()
    ]
    names = targets.dictionary.to_pylist()
    steps = []
    for spine, target, height in np.transpose(np.unravel_index(np.asarray(cases.dictionary), shape)).tolist():
        places = [step for step, category in enumerate(categories[spine]) if category == names[target]]
        steps.append(places[-height] if 1 <= height <= len(places) else -1)
    step = np.array(steps)[np.asarray(cases.indices)]
    batch.require((heads < 0) | (step >= 0), "a spine attaches to a node that its head's spine lacks")
    return np.where(heads < 0, -1, tops[heads] + step)
