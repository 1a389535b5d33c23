"""Keeping NumPy's matrix products on the calling thread."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock

import numpy as np  # noqa: F401  The controller finds only the libraries that are loaded.
from threadpoolctl import ThreadpoolController

_LOCK = Lock()  # The limit is the whole process's, so two threads would undo each other's.


@contextmanager
def one_thread() -> Iterator[None]:
    """For small products. OpenBLAS would wake a thread for each core, which then spins in a worker's way."""
    with _LOCK, _libraries().limit(limits=1):
        yield


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
