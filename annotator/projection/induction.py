"""How likely each type of arc is, by EM over every sentence's k best trees (after Dębowski 2009)."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from annotator.projection.graphs import Graphs


@dataclass
class Candidates:
    """A batch's k best trees."""

    keys: np.ndarray
    """The distinct arc types."""
    trees: np.ndarray
    """[k, token]: indices into `keys`, or -1 where a sentence has fewer trees."""
    offsets: np.ndarray
    evidence: np.ndarray
    """[k, sentence]: the sum of the logarithms of a tree's projected weights."""

    @classmethod
    def of(cls, graphs: Graphs, features: tuple[str, ...], k: int) -> "Candidates":
        arcs = graphs.best_trees(graphs.weights, k)
        trees = np.full(arcs.shape, -1, np.int32)
        keys, trees[arcs >= 0] = np.unique(graphs.types(features)[arcs[arcs >= 0]], return_inverse=True)
        logarithms = np.log(np.append(graphs.weights, 1))[arcs]
        return cls(
            keys, trees, graphs.token_offsets, np.add.reduceat(logarithms, graphs.token_offsets[:-1], 1)
        )

    def expected_counts(self, log_probabilities: np.ndarray) -> np.ndarray:
        """For each of `keys`. A tree counts by its share of the probability of its sentence's trees.

        That includes its weights, or in a small corpus the runners-up would drown what all links agree on.
        """
        scores = np.add.reduceat(np.append(log_probabilities, -1e30)[self.trees], self.offsets[:-1], 1)
        scores += self.evidence
        shares = np.exp(scores - scores.max(0))
        shares = np.repeat(shares / shares.sum(0), np.diff(self.offsets), 1)
        return np.bincount(self.trees.ravel() + 1, shares.ravel(), len(self.keys) + 1)[1:]


@dataclass
class ArcTypes:
    keys: np.ndarray
    probabilities: np.ndarray

    def reweighted(self, weights: np.ndarray, types: np.ndarray, alpha: float) -> np.ndarray:
        """√s times the type's probability or, for a type in no candidate tree, α times the least."""
        if not len(self.keys):
            return weights
        places = np.searchsorted(self.keys, types).clip(max=len(self.keys) - 1)
        unseen = alpha * self.probabilities.min()
        return np.sqrt(weights) * np.where(self.keys[places] == types, self.probabilities[places], unseen)


def estimate(
    batches: Iterable[Candidates], iterations: int, folder: Path, advance: Callable[[], None]
) -> ArcTypes:
    """The candidates wait in `folder`, so memory holds only the types."""
    keys = np.zeros(0, np.uint64)
    n_batches = 0
    for batch in batches:
        if len(batch.keys):
            np.savez(folder / f"{n_batches}.npz", **vars(batch))
            places = np.searchsorted(keys, batch.keys)
            is_new = np.searchsorted(keys, batch.keys, "right") == places
            keys = np.insert(keys, places[is_new], batch.keys[is_new])
            n_batches += 1
    probabilities = np.ones(len(keys))
    for _ in range(iterations if len(keys) else 0):
        counts = np.zeros(len(keys))
        for number in range(n_batches):
            with np.load(folder / f"{number}.npz") as stored:
                batch = Candidates(**stored)
            places = np.searchsorted(keys, batch.keys)
            counts[places] += batch.expected_counts(np.log(probabilities[places]))
        # EM drives a rare type to nothing, where weights could no longer tell its arcs apart.
        probabilities = np.maximum(counts, 0.01) / counts.sum()
        advance()
    return ArcTypes(keys, probabilities)
