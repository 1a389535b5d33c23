from itertools import product

import numpy as np
import pytest

from annotator.arrays import offsets_of
from annotator.trees.hybrid import top_down
from annotator.trees.ranking import k_best_trees


def is_tree(heads):
    try:
        return bool(top_down(heads))
    except ValueError:
        return False


def graph(random, n, kind):
    """Sparse or dense, with parallel arcs and loops."""
    dependents = np.repeat(np.arange(1, n + 1), random.integers(1, 6, n))
    heads = random.integers(0, n + 1, len(dependents))
    weights = {
        "ties": random.integers(0, 3, len(heads)),
        "equal": np.ones(len(heads)),
        "real": random.normal(size=len(heads)),
        "tiny": random.random(len(heads)) * 1e-12,
    }[kind]
    return heads, dependents, weights.astype(float)


@pytest.mark.parametrize("kind", ["real", "ties", "equal", "tiny"])
@pytest.mark.parametrize("k", [1, 10, 300])
def test_the_trees_are_those_of_an_exhaustive_search(kind, k):
    random = np.random.default_rng(k)
    lengths = random.integers(1, 7, 150)
    graphs = [graph(random, n, kind) for n in lengths]
    arc_offsets, token_offsets = offsets_of([len(one[0]) for one in graphs]), offsets_of(lengths)
    found = k_best_trees(*map(np.concatenate, zip(*graphs, strict=True)), arc_offsets, token_offsets, k)
    n_full = 0
    for index, (heads, dependents, weights) in enumerate(graphs):
        choices = [np.flatnonzero(dependents == token) for token in range(1, lengths[index] + 1)]
        every = {arcs: weights[list(arcs)].sum() for arcs in product(*choices) if is_tree(heads[list(arcs)])}
        rows = found[:, token_offsets[index] : token_offsets[index + 1]]
        trees = [tuple(row - arc_offsets[index]) for row in rows if row[0] >= 0]
        assert len(set(trees)) == len(trees)
        expected = sorted(every.values(), reverse=True)[:k]
        assert [every[tree] for tree in trees] == pytest.approx(expected, rel=1e-9, abs=1e-22)
        n_full += len(trees) >= min(k, 10)
    assert n_full > 20


def test_a_graph_with_no_single_root_tree_has_none():
    arrays = (
        np.array([0, 0, 0]),
        np.array([1, 2, 1]),
        np.ones(3),
        np.array([0, 2, 2, 3]),
        np.array([0, 2, 3, 4]),
    )
    assert k_best_trees(*arrays, 2).tolist() == [[-1, -1, -1, 2], [-1] * 4]


@pytest.mark.parametrize(
    ("heads", "dependents", "weights"),
    [
        ([0, 3], [1, 2], [1, 1]),
        ([0, 1], [0, 2], [1, 1]),
        ([1, 0], [2, 1], [1, 1]),
        ([0, 1], [1, 2], [1, np.nan]),
    ],
)
def test_arrays_that_would_break_the_kernel_are_refused(heads, dependents, weights):
    with pytest.raises(ValueError):
        k_best_trees(*map(np.array, (heads, dependents, weights, [0, 2], [0, 2])), 3)
