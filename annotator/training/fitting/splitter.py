"""Trains the sentence splitter on running text made from the gold sentences."""

import random
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from annotator.arrays import offsets_of
from annotator.model import boundaries
from annotator.model.features import Arrays, Featuriser
from annotator.model.shapes import Shapes
from annotator.model.splitter import N_STYLES, SLOTS, known_features
from annotator.sentences.sentence import Sentence
from annotator.text.characters import Gap
from annotator.text.layout.prose import read_prose
from annotator.training.data.running_text import Sample, running_text

WIDTH, HIDDEN = 32, 96
N_FEATURES, MIN_COUNT = 6000, 6
EPOCHS, MIN_STEPS, BATCH, RATE = 9, 300, 512, 8e-3
DROPOUT, DECAY = 0.12, 0.1
HIDING, RARE = 0.1, 20
"""A word's feature seen `n` times is hidden with the chance HIDING, or else RARE / (RARE + n)."""
SURE, SURE_SHARE = 0.003, 0.1
"""Most candidates are easy. After the first epoch, those with a loss below SURE are drawn less often."""


@dataclass(frozen=True, slots=True)
class BoundaryExamples:
    # For each piece of prose:
    lexical: np.ndarray
    signature: Tensor
    gap: Tensor
    # For each signature:
    flags: Tensor
    # For each candidate:
    positions: np.ndarray
    around: Tensor
    low: Tensor
    high: Tensor
    clues: Tensor
    targets: Tensor


def train_splitter(
    corpora: list[list[Sentence]],
    featuriser: Featuriser,
    flag_names: list[str],
    seed: int,
    start: Arrays | None = None,
) -> Arrays | None:
    """The weights that `Splitter` takes, trained on from any `start`. They need a place to split at."""
    chance = random.Random(seed)
    samples = [sample for sentences in corpora for sample in running_text(sentences, chance)]
    examples = _examples(samples, featuriser, flag_names)
    return _fit(examples, seed, start) if len(examples.targets) else start


def _examples(samples: list[Sample], featuriser: Featuriser, flag_names: list[str]) -> BoundaryExamples:
    parts = [sample.part for sample in samples]
    pieces = featuriser.word_cache.cut(parts)
    features = featuriser.features(pieces)
    prose = read_prose(parts, pieces)
    shapes = Shapes(prose, featuriser.word_cache.entries, features, flag_names)
    positions = boundaries.candidates(shapes)
    shifts = offsets_of([part.end for part in parts])[:-1]
    gold = np.concatenate([sample.starts + shift for sample, shift in zip(samples, shifts, strict=True)])
    n_begun = np.searchsorted(gold, (pieces.start + shifts[pieces.part])[prose.piece], "right")
    low, high = boundaries.surroundings(shapes, positions)
    return BoundaryExamples(
        lexical=features.lexical[prose.piece],
        signature=torch.from_numpy(features.signature[prose.piece]).long(),
        gap=torch.from_numpy(prose.gap).long(),
        flags=torch.from_numpy(features.flags).float(),
        positions=positions,
        around=torch.from_numpy(boundaries.windows(shapes, positions)),
        low=torch.from_numpy(low),
        high=torch.from_numpy(high),
        clues=torch.from_numpy(boundaries.clues(shapes, positions)),
        targets=torch.from_numpy(n_begun[positions] > n_begun[positions - 1]).float(),
    )


def _fit(examples: BoundaryExamples, seed: int, start: Arrays | None) -> Arrays:
    torch.manual_seed(seed)
    known, counts = _known_features(examples, start)
    network = _Network(examples, known, counts, start)
    n_examples = len(examples.targets)
    n_steps, rate = max(MIN_STEPS, EPOCHS * n_examples // BATCH), RATE
    if start:
        n_steps, rate = 1 + EPOCHS * n_examples // BATCH, RATE / 4
    optimiser = torch.optim.AdamW(network.weights.values(), weight_decay=DECAY, fused=True)
    step, shares = 0, torch.ones(n_examples)
    while step < n_steps:
        drawn = torch.nonzero(torch.rand(n_examples) < shares)[:, 0]
        for rows in drawn[torch.randperm(len(drawn))].split(BATCH)[: n_steps - step]:
            losses = functional.binary_cross_entropy_with_logits(
                network.odds(rows), examples.targets[rows], reduction="none"
            )
            optimiser.param_groups[0]["lr"] = rate * (1 - step / n_steps)
            # Each counts for those that were not drawn, so the odds stay true.
            (losses / shares[rows]).mean().backward()
            optimiser.step()
            optimiser.zero_grad()
            if n_examples > 10 * BATCH:
                shares[rows] = torch.where(losses < SURE, SURE_SHARE, 1.0)
            step += 1
    weights = {name: tensor.detach().numpy().astype(np.float16) for name, tensor in network.weights.items()}
    return weights | {"known": known}


def _known_features(examples: BoundaryExamples, start: Arrays | None) -> tuple[np.ndarray, np.ndarray]:
    """The lexical features that get a vector, and how often each stands beside a candidate."""
    positions = examples.positions
    beside = examples.lexical[np.concatenate([positions - 2, positions - 1, positions])][:, SLOTS]
    counts = np.bincount(beside.ravel(), minlength=start["known"].max() + 1 if start else 0)
    if start:
        return start["known"], counts[start["known"]] + 10 * RARE  # It has seen them before.
    commonest = np.argsort(-counts, kind="stable")[:N_FEATURES]
    known = np.union1d([0], commonest[counts[commonest] >= MIN_COUNT]).astype(np.int32)
    return known, counts[known]


class _Network:
    """What `Splitter` computes, with noise."""

    def __init__(
        self, examples: BoundaryExamples, known: np.ndarray, counts: np.ndarray, start: Arrays | None
    ) -> None:
        self._examples = examples
        self._lexical = torch.from_numpy(known_features(examples.lexical, known)).long()
        # Hiding rare words teaches what to do at an abbreviation or a name that training lacks.
        self._shown = torch.from_numpy((1 - HIDING) * counts / (counts + RARE)).float()
        shapes = {
            "features": (len(known), WIDTH),
            "flags": (examples.flags.shape[1], WIDTH),
            "gaps": (len(Gap), WIDTH),
            "outside": (WIDTH,),
            "hidden": (2 * boundaries.REACH * WIDTH, HIDDEN),
            "style": (N_STYLES, HIDDEN),
            "clues": (boundaries.N_CLUES, HIDDEN),
            "bias": (HIDDEN,),
            "output": (HIDDEN,),
        }
        self.weights = {name: 0.05 * torch.randn(shape) for name, shape in shapes.items()}
        if start:
            self.weights = {
                name: torch.tensor(start.get(name, np.zeros(shape)), dtype=torch.float32)
                for name, shape in shapes.items()
            }
        for tensor in self.weights.values():
            tensor.requires_grad_()

    def odds(self, rows: Tensor) -> Tensor:
        examples, weights = self._examples, self.weights
        around, low, high = examples.around[rows], examples.low[rows, None], examples.high[rows, None]
        near = torch.where(around[..., None] < 0, weights["outside"], self._embed(around, WIDTH))
        # A sample of the wide context stands for its mean.
        sample = low + (torch.rand(len(rows), 12) * (high - low)).long()
        hidden = functional.dropout(near, DROPOUT).flatten(1) @ weights["hidden"] + weights["bias"]
        hidden += self._embed(sample, N_STYLES).mean(1) @ weights["style"]
        hidden += examples.clues[rows] @ weights["clues"]
        return hidden.relu() @ weights["output"]

    def _embed(self, indices: Tensor, width: int) -> Tensor:
        examples, weights = self._examples, self.weights
        rows = self._lexical[indices]
        is_shown = torch.rand(*indices.shape, 1) < self._shown[rows]
        is_shown[..., -1] = True  # The shape, which tells one punctuation mark from another.
        signatures, inverse = torch.unique(examples.signature[indices], return_inverse=True)
        return (
            functional.embedding(rows * is_shown, weights["features"][:, :width]).sum(2)
            + functional.embedding(inverse, examples.flags[signatures] @ weights["flags"][:, :width])
            + functional.embedding(examples.gap[indices], weights["gaps"][:, :width])
        )
