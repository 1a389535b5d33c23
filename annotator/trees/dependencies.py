"""From arc scores to dependency trees."""

import numpy as np
from numpy.typing import NDArray

from annotator.kernels import mst
from annotator.trees.checks import checked_offsets


def best_trees(
    scores: np.ndarray, offsets: np.ndarray, keep: np.ndarray
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """The best single-root tree of each sentence: a head and its confidence for each kept position.

    scores: float32[sum of n * n], a row-major matrix of logits for each sentence. The row is the dependent,
        the column the head, and the diagonal the root. NaN counts as minus infinity.
    offsets: int64[sentences + 1].
    keep: bool[sum of n]. The other positions are neither dependents nor heads.

    Heads count from 1 among the sentence's kept positions, with 0 for the root. A confidence is the
    softmax of the row, over the kept columns, at the chosen head.
    """
    return mst.best_trees(*_checked(scores, offsets, keep))


def kept_scores(scores: np.ndarray, offsets: np.ndarray, keep: np.ndarray) -> NDArray[np.float32]:
    """The matrices as `best_trees` reads them: finite, and with only the kept positions."""
    return mst.kept_scores(*_checked(scores, offsets, keep))


def _checked(
    scores: np.ndarray, offsets: np.ndarray, keep: np.ndarray
) -> tuple[NDArray[np.float32], NDArray[np.int64], NDArray[np.uint8]]:
    offsets = checked_offsets(offsets, len(keep))
    if scores.shape != (np.square(np.diff(offsets)).sum(),):
        raise ValueError("scores must be flat, with n * n values for each sentence of n positions")
    return np.ascontiguousarray(scores, np.float32), offsets, np.ascontiguousarray(keep, bool).view(np.uint8)
