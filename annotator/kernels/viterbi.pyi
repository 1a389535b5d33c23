import numpy as np
from numpy.typing import NDArray

def best_paths(
    scores: NDArray[np.float32],
    ids: NDArray[np.int32],
    offsets: NDArray[np.int64],
    allowed: NDArray[np.uint8],
    allowed_first: NDArray[np.uint8],
) -> NDArray[np.int32]: ...
