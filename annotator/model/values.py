"""What travels to the network and back: flat arrays over a block's pieces."""

from dataclasses import dataclass, fields

import numpy as np

from annotator.arrays import offsets_of


@dataclass(slots=True)
class Features:
    """What is known of each piece before its sentence is."""

    lexical: np.ndarray
    """[piece, slot]: the numbers of its word, lemmas, affixes and shape."""
    signature: np.ndarray
    """Its row in `flags` and `candidates`, which pieces with the same analyses share."""
    flags: np.ndarray
    candidates: np.ndarray
    """[signature, 2, candidate]: the tags that the dictionary offers, and how it offers each."""
    gap: np.ndarray
    given_segment: np.ndarray
    subwords: np.ndarray
    subword_offsets: np.ndarray
    """Where each piece's subwords start, and last their number."""


@dataclass(slots=True)
class Inputs(Features):
    offsets: np.ndarray
    """Where each sentence starts among the pieces, and last their number."""

    @classmethod
    def of(cls, features: Features, offsets: np.ndarray) -> "Inputs":
        return cls(**{item.name: getattr(features, item.name) for item in fields(Features)}, offsets=offsets)

    @classmethod
    def joined(cls, blocks: list["Inputs"]) -> "Inputs":
        each = {item.name: [getattr(block, item.name) for block in blocks] for item in fields(cls)}
        firsts = offsets_of([len(block.flags) for block in blocks]).tolist()
        each["signature"] = [block.signature + first for block, first in zip(blocks, firsts, strict=False)]
        return cls(
            **{
                name: offsets_of(np.concatenate([np.diff(array) for array in arrays]))
                if name.endswith("offsets")
                else np.concatenate(arrays)
                for name, arrays in each.items()
            }
        )


@dataclass(slots=True)
class Outputs:
    """A row for each piece, except in the arcs. Labels are numbers. A missing layer is None."""

    begins: np.ndarray
    """Whether the piece begins a segment."""
    tag: np.ndarray | None = None
    tag_confidence: np.ndarray | None = None
    rule: np.ndarray | None = None
    case: np.ndarray | None = None
    upos: np.ndarray | None = None
    feats: np.ndarray | None = None
    """[piece, feature]"""
    arcs: np.ndarray | None = None
    """For each sentence a square of scores [dependent, head], end to end."""
    likely_heads: np.ndarray | None = None
    """[piece, rank]: its likeliest heads besides the root, as places in the sentence.

    A graph from before this output has none, and no `relation_scores`. Its relations and attachments are for
    the likeliest head alone, one for each piece.
    """
    relation: np.ndarray | None = None
    """[piece, rank of the head, rank of the relation]"""
    relation_scores: np.ndarray | None = None
    spine: np.ndarray | None = None
    attach_to: np.ndarray | None = None
    """[piece, rank of the head], as is `attach_height`."""
    attach_height: np.ndarray | None = None
    ud_arcs: np.ndarray | None = None
    ud_likely_heads: np.ndarray | None = None
    ud_relation: np.ndarray | None = None
    ud_relation_scores: np.ndarray | None = None
    ne_ids: np.ndarray | None = None
    """[piece, candidate]: the likeliest entity labels, whose scores are `ne_scores`."""
    ne_scores: np.ndarray | None = None


def is_matrix(output: str) -> bool:
    """Whether an output has a square of scores for each sentence, rather than a row for each piece."""
    return output.endswith("arcs")
