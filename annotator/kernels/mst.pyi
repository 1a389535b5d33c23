import numpy as np
from numpy.typing import NDArray

def best_trees(
    scores: NDArray[np.float32], offsets: NDArray[np.int64], keep: NDArray[np.uint8]
) -> tuple[NDArray[np.int32], NDArray[np.float32]]: ...
def kept_scores(
    scores: NDArray[np.float32], offsets: NDArray[np.int64], keep: NDArray[np.uint8]
) -> NDArray[np.float32]: ...
