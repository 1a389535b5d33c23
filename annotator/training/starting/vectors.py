"""First vectors for words and lemmas, from the company that they keep in unlabelled text."""

import numpy as np
import torch

from annotator.model.features import N_WORD_SLOTS

N_CONTEXTS = 2000
"""The commonest features that serve as contexts, at each of the distances."""
DISTANCES = ((-1,), (1,), (-2, -3), (2, 3))


def word_vectors(lexical: np.ndarray, entries: np.ndarray, n_features: int, width: int) -> torch.Tensor:
    """Positive pointwise mutual information with the neighbours, reduced by singular value decomposition.

    `lexical` [entry, slot] numbers each entry's features, and `entries` is the running text. A feature that
    is no word or lemma of that text gets zeros.
    """
    words = lexical[:, :N_WORD_SLOTS]
    # A neighbour counts as its lemma, or failing that as its ending, if that is common enough.
    frequency = np.bincount(entries, minlength=len(lexical))
    context = np.zeros(len(lexical), np.int64)
    for slot, share in [(3, 0.1), (1, 0.9)]:
        totals = np.bincount(lexical[:, slot], frequency, n_features)
        totals[0] = 0
        chosen = np.argsort(-totals, kind="stable")[: int(N_CONTEXTS * share)]
        numbers = np.zeros(n_features, np.int64)
        numbers[chosen] = np.arange(len(chosen)) + max(1, context.max())
        context = np.where(numbers[lexical[:, slot]] > 0, numbers[lexical[:, slot]], context)

    counts = torch.zeros(n_features, len(DISTANCES) * (N_CONTEXTS + 1))
    for side, distances in enumerate(DISTANCES):
        for distance in distances:
            columns = np.roll(context[entries], -distance) + side * (N_CONTEXTS + 1)
            for slot in range(N_WORD_SLOTS):
                cells = words[entries, slot].astype(np.int64) * counts.shape[1] + columns
                counts.view(-1).index_add_(0, torch.from_numpy(cells), torch.ones(len(cells)))
    counts[0] = 0
    present = counts.sum(1) > 0
    counts = counts[present]
    vectors = torch.zeros(n_features, width)
    if len(counts) > width:
        smoothed = counts.sum(0) ** 0.75 + 1e-6
        counts.div_(counts.sum(1, keepdim=True)).div_(smoothed / smoothed.sum()).log1p_()
        counts.div_(counts.norm(dim=1, keepdim=True))
        left, values, _ = torch.svd_lowrank(counts, q=width + 1, niter=2)
        # The first component is what all words share.
        reduced = (left * values.sqrt())[:, 1:]
        vectors[present] = torch.nn.functional.normalize(reduced, dim=1) * width**0.5
    return vectors
