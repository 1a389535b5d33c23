"""The best few dependency trees of weighted multigraphs."""

import numpy as np
from numpy.typing import NDArray

from annotator.kernels import ranking
from annotator.trees.checks import checked_ids, checked_offsets


def k_best_trees(
    heads: np.ndarray,
    dependents: np.ndarray,
    weights: np.ndarray,
    arc_offsets: np.ndarray,
    token_offsets: np.ndarray,
    k: int,
) -> NDArray[np.int64]:
    """[k, token]: the index of the arc into each token in its sentence's kth best single-root tree.

    It is -1 where a sentence has fewer such trees. Tokens count from 1 in each sentence, and 0 is the root.
    A sentence's arcs are in order of their dependents, and several may join the same tokens.
    """
    arc_offsets = checked_offsets(arc_offsets, len(weights))
    token_offsets = checked_offsets(token_offsets, token_offsets[-1])
    if len(arc_offsets) != len(token_offsets) or k < 1 or not np.isfinite(weights).all():
        raise ValueError("the offsets must be of one length, k at least 1, and the weights finite")
    n_arcs = np.diff(arc_offsets)
    lengths = np.repeat(np.diff(token_offsets), n_arcs)
    heads = checked_ids("heads", heads, weights.shape, lengths + 1)
    dependents = checked_ids("dependents", dependents - 1, weights.shape, lengths) + np.int32(1)
    if (np.diff(np.repeat(token_offsets[:-1], n_arcs) + dependents) < 0).any():
        raise ValueError("arcs must be in order of their dependents")
    weights = np.ascontiguousarray(weights, np.float64)
    return ranking.best_trees(heads, dependents, weights, arc_offsets, token_offsets, k)
