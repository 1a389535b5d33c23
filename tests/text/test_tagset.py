import pytest

from annotator.text.tagset import fits


@pytest.mark.parametrize(
    ("old", "current", "expected"),
    [
        ("qub", "part", True),
        ("qub:nwok", "part:nwok", True),
        ("subst:sg:nom:n", "subst:sg:nom:n:ncol", True),
        ("subst:pl:acc:p2", "subst:pl:acc:n:pt", True),
        ("adj:sg:nom:n2:pos", "adj:sg:nom:n:pos", True),
        ("numcol:pl:nom:m1:rec", "num:pl:nom:m1:rec:col", True),
        ("numcol:pl:nom:m1:rec", "num:pl:nom:m1:rec:ncol", False),
        ("adjp", "adjp:dat", True),
        ("subst:sg:nom:n", "subst:sg:acc:n:ncol", False),
        ("adv", "adv:pos", False),
    ],
)
def test_old_tags_fit_current_ones(old, current, expected):
    assert fits(old, current) == expected
