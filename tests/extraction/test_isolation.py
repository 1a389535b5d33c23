import pytest

from annotator.errors import InputError
from annotator.extraction import isolation

LIBRARY = """
import ctypes, itertools, os
from annotator.extraction.result import Extracted

def extract(act):
    print("noise")
    if act == "crash":
        ctypes.string_at(0)
    if act == "spin":
        sum(itertools.count())
    if act == "grow":
        bytearray(3 << 30)
    return Extracted(os.urandom(8).hex())
"""


@pytest.fixture
def extract(tmp_path, monkeypatch):
    (tmp_path / "faulty_library.py").write_text(LIBRARY)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(isolation, "MAX_SECONDS", 0.3)
    monkeypatch.setattr(isolation, "_IDLE", [])
    yield lambda act: isolation.extract("faulty_library", act, max_chars=100)
    isolation._close_children()


@pytest.mark.parametrize(
    ("act", "reason"), [("crash", "corrupt"), ("spin", "too_slow"), ("grow", "too_large")]
)
def test_a_failing_library_costs_one_document(extract, act, reason):
    with pytest.raises(InputError) as caught:
        extract(act)
    assert caught.value.reason == reason
    assert extract(f"after {act}").text


def test_a_process_killed_from_outside_costs_nothing(extract):
    extract("first")
    isolation._IDLE[0]._process.kill()
    assert extract("second").text
