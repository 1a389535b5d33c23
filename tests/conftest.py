import pytest

import annotator


@pytest.fixture(scope="session")
def fast():
    """The default shipped model."""
    return annotator.load("pl-fast")
