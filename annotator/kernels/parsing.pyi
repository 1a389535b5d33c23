import numpy as np
from numpy.typing import NDArray

def best_trees(
    scores: NDArray[np.float32],
    offsets: NDArray[np.int64],
    spanning: NDArray[np.int32],
    labelled: NDArray[np.int32],
    relations: NDArray[np.int32],
    logits: NDArray[np.float32],
    kinds: NDArray[np.int32],
    is_punctuation: NDArray[np.uint8],
    is_leaf: NDArray[np.uint8],
    gap_prices: NDArray[np.float32],
    roles: np.ndarray,
    prices: dict[str, float],
) -> tuple[NDArray[np.int32], NDArray[np.int32]]: ...
