"""Decodes the two dependency layers and the spines."""

import numpy as np
import pyarrow as pa

from annotator.columns import Columns, confidence_column
from annotator.model.values import Outputs
from annotator.model.vocabulary import Vocabulary
from annotator.pipeline.prepare import Block
from annotator.pipeline.proposals import find_punctuation, proposals_of
from annotator.pipeline.universal import UniversalDecoder
from annotator.trees import pdb, ud
from annotator.trees.dependencies import best_trees
from annotator.trees.grammar import ROOT_RELATION
from annotator.trees.parsing import Proposals, SegmentFacts, parse
from annotator.trees.spines import SpineAssembler, Spines

_AUXILIARY_SPINE = "VP>V"


class TreeDecoder:
    """Labels of the PDB scheme and of UD are decoded under their rules, and any others by the arcs alone."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        labels = vocabulary.labels
        self._ud: UniversalDecoder | _PlainDecoder | None = None
        self._hybrid: _PdbDecoder | _PlainDecoder | None = None
        if "ud_relation" in labels:
            is_ud = ud.is_ud(labels["ud_relation"])
            self._ud = UniversalDecoder(vocabulary) if is_ud else _PlainDecoder(labels["ud_relation"], None)
        if "relation" in labels:
            spines = SpineAssembler(labels["spine"], labels["attach_to"]) if "spine" in labels else None
            is_pdb = pdb.is_pdb(labels["relation"])
            self._hybrid = (
                _PdbDecoder(labels, spines) if is_pdb else _PlainDecoder(labels["relation"], spines)
            )

    def columns(
        self, block: Block, outputs: Outputs, firsts: np.ndarray, offsets: np.ndarray, words: Columns
    ) -> Columns:
        """`firsts` gives each segment's first piece, and `offsets` each sentence's first segment.

        The result may hold new `upos` and `feats`, which agree with the UD tree.
        """
        columns: Columns = {}
        if self._ud:
            proposals = proposals_of("ud_", outputs, block.offsets, firsts, offsets)
            if isinstance(self._ud, UniversalDecoder):
                columns |= self._ud.columns(proposals, words)
            else:
                plain = self._ud.columns(proposals, outputs, firsts, words)
                columns |= {"ud_head": plain["head"], "ud_relation": plain["relation"]}
        if self._hybrid:
            proposals = proposals_of("", outputs, block.offsets, firsts, offsets)
            columns |= self._hybrid.columns(proposals, outputs, firsts, words)
        return columns


class _PlainDecoder:
    """For labels whose scheme we do not know."""

    def __init__(self, relations: list[str], spines: SpineAssembler | None) -> None:
        # The root's relation is no classifier's label: it comes last, and goes to each tree's root.
        self._relations = pa.array([*relations, ROOT_RELATION])
        self._spines = spines

    def columns(self, proposals: Proposals, outputs: Outputs, firsts: np.ndarray, words: Columns) -> Columns:
        heads, confidence = best_trees(proposals.scores, proposals.offsets, np.ones(len(firsts), bool))
        columns: Columns = {"head": heads}
        if self._spines:
            attachments = _attachments(outputs, firsts, proposals.ranks(heads))
            spines = self._spines.assemble(proposals.offsets, heads, *attachments)
            columns, heads = _spine_columns(spines), spines.heads
            # A head that a repair chose is not the one that the network believed in.
            confidence = np.where(spines.moved, np.minimum(confidence, 1 - confidence), confidence)
        relations = proposals.relations[np.arange(len(heads)), proposals.ranks(heads), 0]
        return columns | {
            "relation": self._relations.take(np.where(heads == 0, len(self._relations) - 1, relations)),
            "head_confidence": confidence_column(confidence),
        }


class _PdbDecoder:
    def __init__(self, labels: dict[str, list[str]], spines: SpineAssembler | None) -> None:
        self._grammar = pdb.pdb_grammar(labels["relation"])
        relations, tags = self._grammar.relations, labels.get("tag", [""])
        self._relations = pa.array(relations)
        self._is_mark = np.isin(relations, pdb.MARKS)
        self._is_interp = np.array(tags) == "interp"
        self._gap_prices = np.array([pdb.gap_price(tag) for tag in tags], np.float32)
        self._spines = spines
        if spines:
            categories, names = labels["attach_to"], labels["spine"]
            self._grips = np.array([[pdb.grip(each, name) for name in categories] for each in relations])
            # A verb's ending or auxiliary has no spine. If the tree gives it dependents, they stay with it.
            stand_in = _AUXILIARY_SPINE if _AUXILIARY_SPINE in names else max(names, key=bool)
            self._head_spines = np.array([names.index(name or stand_in) for name in names])

    def columns(self, proposals: Proposals, outputs: Outputs, firsts: np.ndarray, words: Columns) -> Columns:
        tags = np.zeros_like(firsts) if outputs.tag is None else outputs.tag[firsts]
        by_relation = self._is_mark[proposals.relations[:, 0, 0]]
        is_mark = find_punctuation(self._is_interp[tags], by_relation, pa.array(words["token"]))
        proposals.weigh_relations()
        heads, relations, confidence = parse(
            proposals,
            SegmentFacts(
                kinds=is_mark.astype(np.int32),
                is_punctuation=is_mark,
                is_leaf=np.zeros_like(is_mark),
                gap_prices=self._gap_prices[tags],
            ),
            self._grammar,
        )
        columns: Columns = {
            "head": heads,
            "relation": self._relations.take(relations),
            "head_confidence": confidence_column(confidence),
        }
        if self._spines:
            offsets = proposals.offsets
            spines, categories, heights = _attachments(outputs, firsts, proposals.ranks(heads))
            in_use = (np.repeat(offsets[:-1], np.diff(offsets)) + heads - 1)[heads > 0]
            spines[in_use] = self._head_spines[spines[in_use]]
            grips = self._grips[relations, categories]
            columns |= _spine_columns(
                self._spines.assemble(offsets, heads, spines, categories, heights, grips)
            )
        return columns


def _attachments(
    outputs: Outputs, firsts: np.ndarray, ranks: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each segment's spine, and its category and height on the spine of its head of that rank."""
    assert outputs.spine is not None and outputs.attach_to is not None and outputs.attach_height is not None
    categories, heights = (
        values.reshape(len(values), -1)[firsts, ranks]
        for values in (outputs.attach_to, outputs.attach_height)
    )
    return outputs.spine[firsts], categories, heights + 1


def _spine_columns(spines: Spines) -> Columns:
    return {
        "head": spines.heads,
        "spine": spines.spine,
        "attach_to": spines.attach_to,
        "attach_height": spines.attach_height,
    }
