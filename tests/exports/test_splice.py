"""The kernel that builds the exports' text, against plain Python."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.plumbing.strings import Picked, Written, join, join_present

cells = st.none() | st.text("aż\n", max_size=3)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.tuples(cells, st.integers(0, 2)), max_size=20), st.integers(0, 9))
def test_joining_slices_with_nulls(rows, skipped):
    labels = ["x", None, ""]
    column = pa.array([cell for cell, _ in rows], pa.string())[skipped:]
    rows = rows[skipped:]
    parts = (column, "-", Picked(pa.array(labels), np.array([index for _, index in rows], np.intp)))
    expected = [(cell, "-", labels[index]) for cell, index in rows]
    assert join(*parts).to_pylist() == [None if None in row else "".join(row) for row in expected]
    assert join_present(*parts).to_pylist() == ["".join(filter(None, row)) for row in expected]


@pytest.mark.parametrize("index", [-1, 2])
def test_an_index_outside_the_values_is_refused(index):
    with pytest.raises(IndexError):
        join(Picked(pa.array(["a", "b"]), np.array([index])))


@pytest.mark.parametrize("text", ["", "a", "a\n", "\n" * 100 + "ż"])
def test_lines(text):
    assert Written(text.encode()).lines.to_pylist() == text.splitlines(True)
