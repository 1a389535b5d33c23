import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

def join(
    operands: list[tuple[pa.Array, NDArray[np.int32] | None]], n_rows: int, skip_nulls: bool
) -> pa.Array: ...
def line_offsets(data: bytes | memoryview) -> NDArray[np.int64]: ...
