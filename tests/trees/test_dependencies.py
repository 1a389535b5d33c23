import numpy as np
import pytest
from trees_support import all_trees

from annotator.trees.dependencies import best_trees, kept_scores
from annotator.trees.hybrid import top_down


def run(matrices, keep=None):
    scores = np.concatenate([np.ravel(matrix) for matrix in matrices]).astype(np.float32)
    offsets = np.cumsum([0, *map(len, matrices)])
    keep = np.ones(offsets[-1], bool) if keep is None else np.array(keep)
    for array in (scores, offsets, keep):
        array.flags.writeable = False
    return best_trees(scores, offsets, keep)


def columns(heads):
    return np.where(heads == 0, np.arange(heads.shape[-1]), heads - 1)


DRAWS = {
    "normal": lambda random, n: random.normal(size=(n, n)) * 3,
    "ties": lambda random, n: random.integers(0, 2, (n, n)),
    "many roots": lambda random, n: random.normal(size=(n, n)) + 5 * np.eye(n),
    "no root": lambda random, n: random.normal(size=(n, n)) - 1e6 * np.eye(n),
    "non-finite": lambda random, n: random.choice([np.nan, np.inf, -np.inf, 0, 1, 2.5, -3], (n, n)),
    "all NaN": lambda random, n: np.full((n, n), np.nan),
}


@pytest.mark.parametrize("kind", DRAWS)
def test_matches_exhaustive_search(kind):
    random = np.random.default_rng(0)
    matrices = [DRAWS[kind](random, n).astype(np.float32) for n in random.integers(1, 7, 400)]
    heads, confidence = run(matrices)
    assert ((confidence >= 0) & (confidence <= 1)).all()
    every = {n: columns(np.array(all_trees(n))) for n in range(1, 7)}
    for matrix, tree in zip(matrices, np.split(heads, np.cumsum([*map(len, matrices)])[:-1]), strict=True):
        top_down(tree.tolist())
        finite = np.nan_to_num(matrix.astype(float), nan=-1e9, posinf=1e9, neginf=-1e9)
        rows = np.arange(len(matrix))
        best = finite[rows, every[len(matrix)]].sum(axis=1).max()
        assert finite[rows, columns(tree)].sum() == pytest.approx(best, abs=1e-4, rel=0)


def test_finds_a_long_tree_hidden_behind_rival_roots():
    random = np.random.default_rng(0)
    n = 400
    planted = np.array([0, *(random.integers(1, row + 1) for row in range(1, n))])
    matrix = random.normal(size=(n, n))
    matrix[np.arange(n), columns(planted)] += 20
    matrix[np.diag_indices(n)] += 30
    assert run([matrix])[0].tolist() == planted.tolist()


def test_confidence_is_the_softmax_at_the_chosen_head():
    matrix = np.random.default_rng(1).normal(size=(12, 12)) * 4
    heads, confidence = run([matrix])
    softmax = np.exp(matrix) / np.exp(matrix).sum(axis=1, keepdims=True)
    assert (columns(heads) != matrix.argmax(axis=1)).any()
    np.testing.assert_allclose(confidence, softmax[np.arange(12), columns(heads)], rtol=1e-4)


def test_positions_not_kept_are_left_out_wholly():
    random = np.random.default_rng(2)
    matrices = [random.normal(size=(n, n)) for n in (9, 1, 3, 14)]
    keeps = [random.random(len(matrix)) < 0.7 for matrix in matrices]
    cut = [matrix[keep][:, keep] for matrix, keep in zip(matrices, keeps, strict=True)]
    np.testing.assert_array_equal(run(matrices, np.concatenate(keeps)), run(cut))
    scores, offsets = np.concatenate(matrices, axis=None), np.cumsum([0, *map(len, matrices)])
    kept = kept_scores(scores, offsets, np.concatenate(keeps))
    np.testing.assert_array_equal(kept, np.concatenate(cut, axis=None, dtype=np.float32))


def test_an_empty_batch():
    heads, confidence = best_trees(np.zeros(0), np.zeros(1), np.zeros(0))
    assert len(heads) == len(confidence) == 0


@pytest.mark.parametrize(("n_scores", "offsets"), [(3, [0, 2]), (4, [0, 3]), (4, [1, 2]), (10, [0, 3, 2])])
def test_arrays_that_disagree_are_refused(n_scores, offsets):
    with pytest.raises(ValueError, match="must"):
        best_trees(np.zeros(n_scores), np.array(offsets), np.ones(2, bool))
