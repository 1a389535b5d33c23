"""Decodes the two dependency layers and the spines."""

import numpy as np
import pyarrow as pa

from annotator.columns import Columns, confidence_column
from annotator.model.values import Outputs
from annotator.model.vocabulary import ROOT_RELATION, Vocabulary
from annotator.pipeline.prepare import Block
from annotator.trees.dependencies import best_trees
from annotator.trees.spines import SpineAssembler


class TreeDecoder:
    def __init__(self, vocabulary: Vocabulary) -> None:
        labels = vocabulary.labels
        # The root's relation is no classifier's label: it comes last, and goes to each tree's root.
        self._labels = {
            name: pa.array([*labels.get(name, []), ROOT_RELATION]) for name in ("relation", "ud_relation")
        }
        self._spines = SpineAssembler(labels["spine"], labels["attach_to"]) if "spine" in labels else None

    def columns(
        self, block: Block, outputs: Outputs, firsts: np.ndarray, offsets: np.ndarray, words: Columns
    ) -> Columns:
        """`firsts` gives each segment's first piece, and `offsets` each sentence's first segment."""
        choices = outputs.at(firsts)
        columns: Columns = {}
        if outputs.ud_arcs is not None:
            heads, _ = best_trees(outputs.ud_arcs, block.offsets, outputs.begins)
            columns |= {
                "ud_head": heads,
                "ud_relation": self._relations("ud_relation", choices.ud_relation, heads),
            }
        if outputs.arcs is not None:
            columns |= self._hybrid_trees(
                *best_trees(outputs.arcs, block.offsets, outputs.begins), offsets, choices
            )
        return columns

    def _hybrid_trees(
        self, heads: np.ndarray, confidence: np.ndarray, offsets: np.ndarray, choices: Outputs
    ) -> Columns:
        columns: Columns = {"head": heads, "relation": self._relations("relation", choices.relation, heads)}
        if self._spines:
            assert (
                choices.spine is not None
                and choices.attach_to is not None
                and choices.attach_height is not None
            )
            heights = choices.attach_height + 1
            spines = self._spines.assemble(offsets, heads, choices.spine, choices.attach_to, heights)
            columns |= {
                "head": spines.heads,
                "spine": spines.spine,
                "attach_to": spines.attach_to,
                "attach_height": spines.attach_height,
            }
            # A head that a repair chose is not the one that the network believed in.
            confidence = np.where(spines.moved, np.minimum(confidence, 1 - confidence), confidence)
        return columns | {"head_confidence": confidence_column(confidence)}

    def _relations(self, name: str, choices: np.ndarray | None, heads: np.ndarray) -> pa.Array:
        assert choices is not None
        labels = self._labels[name]
        return labels.take(np.where(heads == 0, len(labels) - 1, choices))
