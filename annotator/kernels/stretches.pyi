import numpy as np
from numpy.typing import NDArray

def cut(
    parent: NDArray[np.int64], segment_parent: NDArray[np.int64], head: NDArray[np.int64]
) -> NDArray[np.int64]: ...
