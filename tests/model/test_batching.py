import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.arrays import offsets_of
from annotator.model.batching import _windows, buckets
from annotator.model.card import PretrainedShape


@settings(derandomize=True)
@given(st.lists(st.integers(1, 60), max_size=80), st.integers(1, 200), st.sampled_from([0, 0.5]))
def test_buckets_hold_each_sentence_once_within_the_budget(lengths, budget, slack):
    lengths = np.array(lengths, int)
    groups = list(buckets(lengths, budget, slack=slack))
    assert sorted(index for group in groups for index in group) == list(range(len(lengths)))
    for group in groups:
        assert len(group) == 1 or len(group) * lengths[group].max() <= budget
        assert lengths[group].max() <= lengths[group].min() * (1 + slack)


@settings(derandomize=True)
@given(
    st.lists(st.lists(st.integers(1, 4), min_size=1, max_size=25), min_size=1, max_size=4), st.integers(8, 20)
)
def test_windows_reach_every_piece_with_context(sentences, window):
    shape = PretrainedShape(config={}, window=window, before=[1], after=[2], padding=0)
    counts = np.array([pieces + [0] * (25 - len(pieces)) for pieces in sentences])
    firsts = offsets_of(counts.ravel())[:-1].reshape(counts.shape)
    subwords = np.arange(counts.sum()) + 10
    result = _windows(subwords, firsts, counts, shape)

    real = counts > 0
    places = result["piece_subword"][real]
    assert result["subwords"].shape[1] <= window
    assert result["subwords"].ravel()[places].tolist() == subwords[firsts[real]].tolist()
    assert result["subword_piece"].ravel()[places].tolist() == np.flatnonzero(real).tolist()
    assert (result["subword_mask"] == (result["subwords"] != 0)).all()
    to_the_left = (firsts - firsts[:, :1])[real]
    assert (places % result["subwords"].shape[1] - 1 >= np.minimum(to_the_left, (window - 2) // 4)).all()
