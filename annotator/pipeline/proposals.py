"""What both dependency schemes' decoders take from the network's outputs."""

from unicodedata import category

import numpy as np
import pyarrow as pa

from annotator.model.values import Outputs
from annotator.trees.dependencies import best_trees, kept_scores
from annotator.trees.parsing import Proposals


def proposals_of(
    prefix: str, outputs: Outputs, piece_offsets: np.ndarray, firsts: np.ndarray, offsets: np.ndarray
) -> Proposals:
    """For the layer whose outputs' names have this prefix, with segments in place of pieces."""
    arcs, places, relations, logits = (
        getattr(outputs, prefix + name) for name in ("arcs", "likely_heads", "relation", "relation_scores")
    )
    scores = kept_scores(arcs, piece_offsets, outputs.begins)
    relations = relations.take(firsts, 0)
    if places is None:
        heads, _ = best_trees(arcs, piece_offsets, outputs.begins)
        return Proposals(
            scores, offsets, heads[:, None], relations[:, None, None], np.zeros((len(heads), 1, 1))
        )

    def for_segments(values: np.ndarray) -> np.ndarray:
        return np.repeat(values, np.diff(offsets))[:, None]

    # Where a sentence has too few heads, the rest are the piece itself, padding or a segment's later piece.
    pieces = for_segments(piece_offsets[:-1]) + places.take(firsts, 0)
    is_head = (pieces < for_segments(piece_offsets[1:])) & (pieces != firsts[:, None])
    is_head &= outputs.begins.take(pieces, mode="clip")
    heads = np.cumsum(outputs.begins).take(pieces, mode="clip") - for_segments(offsets[:-1])
    logits = logits.take(firsts, 0).astype(np.float32)
    logits[~np.isfinite(logits)] = 0
    return Proposals(scores, offsets, np.where(is_head, heads, 0), relations, logits)


def find_punctuation(by_tag: np.ndarray, by_relation: np.ndarray, tokens: pa.Array) -> np.ndarray:
    """Where a segment's tag and its likeliest relation disagree, its characters decide."""
    is_punctuation = by_tag.copy()
    disputed = np.flatnonzero(by_tag != by_relation)
    is_punctuation[disputed] = [
        all(category(character).startswith("P") for character in token)
        for token in tokens.take(disputed).to_pylist()
    ]
    return is_punctuation
