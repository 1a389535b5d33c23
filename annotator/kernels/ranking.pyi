import numpy as np
from numpy.typing import NDArray

def best_trees(
    heads: NDArray[np.int32],
    dependents: NDArray[np.int32],
    weights: NDArray[np.float64],
    arc_offsets: NDArray[np.int64],
    token_offsets: NDArray[np.int64],
    k: int,
) -> NDArray[np.int64]: ...
