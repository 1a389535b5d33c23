import tempfile
from pathlib import Path

import pytest
from runtime_support import s3_server
from store_support import proxy_before


@pytest.fixture(scope="module")
def short_folder():
    """For Ray's sockets, whose paths can't be as long as pytest's."""
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


@pytest.fixture(scope="session")
def s3_variables():
    with s3_server() as variables:
        yield variables


@pytest.fixture
def s3(s3_variables, monkeypatch, tmp_path):
    """An empty place on S3, which this process and its children can reach."""
    for name, value in s3_variables.items():
        monkeypatch.setenv(name, value)
    return f"s3://bucket/{tmp_path.name}"


@pytest.fixture
def proxy(s3, s3_variables, monkeypatch):
    """It stands between `s3` and whoever connects from now on."""
    with proxy_before(s3_variables["AWS_ENDPOINT_URL"]) as proxy:
        monkeypatch.setenv("AWS_ENDPOINT_URL_S3", proxy.endpoint)
        yield proxy
