import gc
import os

import pytest
from support import ROOT, search_path

import annotator
from annotator.runtime.machine import IMITATE_GPU

os.environ[IMITATE_GPU] = "1"
os.environ["PYTHONPATH"] = search_path(ROOT / "tests/hidden")
# Tests run side by side, and these libraries' idle threads would spin.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# Files with a few long tests begin first, so that the run does not end with one of them alone.
LONGEST_FIRST = ["test_packaging.py", "runtime", "training", "corpus", "model"]


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What the libraries make as they are imported stays, so the garbage collector need never walk it."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def pytest_collection_modifyitems(items):
    ranks = {name: rank for rank, name in enumerate(LONGEST_FIRST)}
    items.sort(key=lambda item: ranks.get(item.path.relative_to(ROOT / "tests").parts[0], len(ranks)))


@pytest.fixture(scope="session", autouse=True)
def _no_waiting_for_the_disk():
    """No test cuts the power, and some commit thousands of times. The processes that they start do sync."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", os.fstat)
        yield


@pytest.fixture(scope="session")
def fast():
    """The default shipped model."""
    return annotator.load("pl-fast")
