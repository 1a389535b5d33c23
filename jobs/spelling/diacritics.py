"""Trains annotator/text/data/diacritics.npz. It needs lexicon.npz and torch.

python jobs/spelling/diacritics.py DATA
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
import torch
from examples import Examples, examples_of
from torch import nn

from annotator.arrays import offsets_of, ranges
from annotator.text.spelling.candidates import candidate_features, context_features
from annotator.text.spelling.context import BOUNDARY, COUNT_WEIGHT, DIACRITICS, REACH

WIDTH, HIDDEN = 32, (192, 96)
N_CONTEXT_FEATURES, N_CANDIDATE_FEATURES = 36_000, 20_000
N_EPOCHS, BATCH, LEARNING_RATE = 3, 1024, 4e-3
N_HELD_OUT = 40_000
EASY_SHARE = 0.1
"""Of the words that plainly stand for one other, an epoch takes this share, and weighs them up to match."""
RARE_DROPOUT = 0.15
"""How often a word's own features are hidden, so that its grammar must do."""


class Bags:
    """The numbers of many words' features."""

    def __init__(self, bags: list[set[str]], rows: dict[str, int]) -> None:
        numbers = [sorted(rows[name] for name in bag if name in rows) for bag in bags]
        self.lengths = np.array(list(map(len, numbers)))
        self.starts = offsets_of(self.lengths)[:-1]
        self.members = np.array([number for own in numbers for number in own])


class Network(nn.Module):
    def __init__(self, names: list[str]) -> None:
        super().__init__()
        self.vectors = nn.EmbeddingBag(len(names), WIDTH, mode="sum", sparse=True)
        self.is_lexical = torch.tensor([name.lstrip(">")[:2] in ("w=", "l=") for name in names])
        with torch.no_grad():
            self.vectors.weight.normal_(0, 0.08)[self.is_lexical] *= 0.2
            self.vectors.weight[0] = 0
        self.layers = nn.Sequential(
            *(nn.Linear((2 * REACH + 1) * WIDTH, HIDDEN[0]), nn.ReLU(), nn.Linear(*HIDDEN), nn.ReLU()),
            nn.Linear(HIDDEN[1], WIDTH),
        )

    def sums(self, bags: Bags, items: np.ndarray) -> torch.Tensor:
        distinct, inverse = np.unique(items, return_inverse=True)
        lengths = bags.lengths[distinct]
        members = torch.from_numpy(bags.members[ranges(bags.starts[distinct], lengths)])
        is_hidden = self.is_lexical[members] & (torch.rand(len(members)) < RARE_DROPOUT) & self.training
        sums = self.vectors(members, torch.from_numpy(offsets_of(lengths)[:-1]), (~is_hidden).float())
        return nn.functional.embedding(torch.from_numpy(inverse.reshape(items.shape)), sums)


class Task:
    def __init__(self, examples: Examples) -> None:
        self.words, self.answers = examples.words, examples.answers
        self.n_candidates = np.array(list(map(len, examples.candidates)))
        self.first_candidate = offsets_of(self.n_candidates)[:-1]
        self.counts = torch.tensor([item.log_count for own in examples.candidates for item in own]).float()
        positions = np.flatnonzero((self.n_candidates[self.words] > 1) & (self.answers >= 0))
        self.train, self.held_out = positions[:-N_HELD_OUT], positions[-N_HELD_OUT:]
        self.is_easy = np.array(
            [
                len(own) == 2 and not own[0].readings and own[0].spelling.islower()
                for own in examples.candidates
            ]
        )

        contexts = [{BOUNDARY}, *map(context_features, examples.candidates[1:])]
        spellings = [
            candidate_features(item, is_written=index == 0) if len(own) > 1 else set()
            for own in examples.candidates
            for index, item in enumerate(own)
        ]
        occurrences = np.bincount(self.words, minlength=len(contexts))
        doubts = np.repeat(occurrences * np.where(self.is_easy, EASY_SHARE, 1), self.n_candidates)
        self.names = [
            "",
            *commonest(contexts, occurrences, N_CONTEXT_FEATURES),
            *commonest(spellings, doubts, N_CANDIDATE_FEATURES),
        ]
        rows = {name: row for row, name in enumerate(self.names)}
        self.contexts, self.spellings = Bags(contexts, rows), Bags(spellings, rows)

    def scores(self, network: Network, positions: np.ndarray) -> torch.Tensor:
        windows = self.words[positions[:, None] + np.arange(-REACH, REACH + 1)]
        expected = network.layers(network.sums(self.contexts, windows).flatten(1))
        words = self.words[positions]
        lengths = self.n_candidates[words]
        candidates = ranges(self.first_candidate[words], lengths)
        owners = torch.from_numpy(np.repeat(np.arange(len(words)), lengths))
        flat = (network.sums(self.spellings, candidates) * expected.index_select(0, owners)).sum(1)
        scores = torch.full((len(words), lengths.max()), -1e4)
        scores[owners, ranges(np.zeros_like(lengths), lengths)] = (
            flat + COUNT_WEIGHT * self.counts[candidates]
        )
        return scores


def commonest(bags: list[set[str]], weights: np.ndarray, n_features: int) -> list[str]:
    counts: Counter[str] = Counter()
    for bag, weight in zip(bags, weights.tolist(), strict=True):
        for name in bag:
            counts[name] += weight
    return sorted(sorted(counts, key=lambda name: (-counts[name], name))[:n_features])


def fit(task: Task) -> Network:
    torch.manual_seed(0)
    generator = np.random.default_rng(0)
    network = Network(task.names)
    dense = torch.optim.AdamW(network.layers.parameters(), LEARNING_RATE, weight_decay=0.05)
    sparse = torch.optim.Adagrad(network.vectors.parameters(), initial_accumulator_value=1e-6)
    is_easy = task.is_easy[task.words] & (task.answers > 0)
    for epoch in range(N_EPOCHS):
        network.train()
        is_taken = ~is_easy[task.train] | (generator.random(len(task.train)) < EASY_SHARE)
        batches = np.array_split(generator.permutation(task.train[is_taken]), is_taken.sum() // BATCH)
        for step, positions in enumerate(batches):
            left = 1 - (epoch + step / len(batches)) / N_EPOCHS
            dense.param_groups[0]["lr"], sparse.param_groups[0]["lr"] = LEARNING_RATE * left, 0.06 * left**0.5
            answers = torch.from_numpy(task.answers[positions]).long()
            losses = nn.functional.cross_entropy(task.scores(network, positions), answers, reduction="none")
            network.zero_grad()
            (losses * torch.from_numpy(np.where(is_easy[positions], 1 / EASY_SHARE, 1))).mean().backward()
            dense.step()
            sparse.step()
        with torch.no_grad():
            scores = task.scores(network.eval(), task.held_out)
        answers = torch.from_numpy(task.answers[task.held_out]).long()
        loss, errors = (
            nn.functional.cross_entropy(scores, answers),
            (scores.argmax(1) != answers).float().mean(),
        )
        print(f"epoch {epoch + 1}: loss {loss:.4f}, {errors:.2%} of the held-out choices wrong", flush=True)
    return network


def telltales(examples: Examples) -> list[str]:
    lower_case = [own[0].spelling.lower() for own in examples.candidates]
    marked, plain = Counter[str](), Counter[str]()
    for counter, is_counted in ((marked, examples.answers > 0), (plain, examples.answers == 0)):
        counts = np.bincount(examples.words[is_counted], minlength=len(lower_case))
        for word, count in zip(lower_case, counts.tolist(), strict=True):
            counter[word] += count
    return sorted(word for word, count in marked.items() if count >= 6 and count >= 50 * plain[word])


def save(network: Network, names: list[str], examples: Examples) -> None:
    vectors = network.vectors.weight.detach().numpy()
    scale = np.abs(vectors).max() / 127
    layers = {}
    for index, layer in enumerate(network.layers[::2]):
        layers[f"weights{index}"] = layer.weight.detach().numpy().T.astype(np.float16)
        layers[f"bias{index}"] = layer.bias.detach().numpy()
    np.savez_compressed(
        DIACRITICS,
        features=np.frombuffer("\n".join(names).encode(), np.uint8),
        telltales=np.frombuffer("\n".join(telltales(examples)).encode(), np.uint8),
        vectors=np.round(vectors / scale).astype(np.int8),
        scale=scale,
        **layers,
    )


def main(data: Path) -> None:
    examples = examples_of(data)
    task = Task(examples)
    print(f"{len(task.train):,} choices among {np.count_nonzero(examples.words):,} words", flush=True)
    save(fit(task), task.names, examples)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
