import numpy as np
from numpy.typing import NDArray

def fits(n_outputs: int, n_inputs: int) -> bool: ...

class Matrix:
    n_outputs: int
    n_inputs: int
    def __init__(
        self, weights: NDArray[np.float32], bias: NDArray[np.float32], centre: NDArray[np.float32]
    ) -> None: ...
    def multiply(self, inputs: NDArray[np.float32], outputs: NDArray[np.float32]) -> None: ...
