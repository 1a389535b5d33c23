"""The distinct values of an array, found by hashing, which is several times as fast as `np.unique`."""

import numpy as np
import pyarrow as pa


def distinct_numbers(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """They, in the order in which they first come, and each number's place among them."""
    encoded = pa.array(numbers).dictionary_encode()
    return encoded.dictionary.to_numpy(), encoded.indices.to_numpy()


def distinct_rows(rows: np.ndarray) -> tuple[list[bytes], np.ndarray]:
    """The same for a matrix, with each distinct row as its bytes."""
    buffers = [None, pa.py_buffer(np.ascontiguousarray(rows))]
    array = pa.Array.from_buffers(pa.binary(rows.shape[1] * rows.itemsize), len(rows), buffers)
    encoded = array.dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
