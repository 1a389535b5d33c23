import os

import pytest

import annotator
from annotator.runtime.machine import IMITATE_GPU

os.environ[IMITATE_GPU] = "1"


@pytest.fixture(scope="session")
def fast():
    """The default shipped model."""
    return annotator.load("pl-fast")
