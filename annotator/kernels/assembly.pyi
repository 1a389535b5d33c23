import numpy as np
from numpy.typing import NDArray

def assemble(
    offsets: NDArray[np.int64],
    heads: NDArray[np.int32],
    spines: NDArray[np.int32],
    categories: NDArray[np.int32],
    heights: NDArray[np.int32],
    grips: NDArray[np.int32],
    run_starts: NDArray[np.int32],
    run_categories: NDArray[np.int32],
    run_lengths: NDArray[np.int32],
    max_runs: int,
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]]: ...
