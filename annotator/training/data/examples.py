"""Datasets as flat arrays of inputs and targets, from which batches are cut."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, fields

import numpy as np
import torch

from annotator.arrays import offsets_of
from annotator.layers import FEATURE_PREFIX, LAYERS
from annotator.model.batching import buckets, collate, costs, positions
from annotator.model.card import Shape
from annotator.model.features import Arrays, Featuriser
from annotator.model.network.network import Tensors
from annotator.model.values import Inputs
from annotator.model.vocabulary import NO_VALUE
from annotator.sentences.sentence import Sentence
from annotator.text.characters import Gap
from annotator.text.word_cache import Pieces
from annotator.training.data.aligned import Aligned
from annotator.training.data.labels import Label, Labels, parse_features
from annotator.training.data.rivals import RIVAL, SHARE, TaughtSentence

MASK = -1
"""The target of a piece that has no gold value for an output (thesis §4.4)."""


class Numberer:
    """Numbers an output's labels. A choice of several gets a number past the end of the inventory."""

    def __init__(self, inventory: list[str]) -> None:
        self.inventory = inventory
        self.choices: list[list[bool]] = []
        self._numbers: dict[Label, int] = {None: MASK} | {
            label: index for index, label in enumerate(inventory)
        }

    def number(self, label: Label) -> int:
        if label not in self._numbers:
            if isinstance(label, re.Pattern):
                members = [bool(label.fullmatch(item)) for item in self.inventory]
            else:
                members = [isinstance(label, tuple) and item in label for item in self.inventory]
            if sum(members) > 1:
                self._numbers[label] = len(self.inventory) + len(self.choices)
                self.choices.append(members)
            else:
                self._numbers[label] = members.index(True) if any(members) else MASK
        return self._numbers[label]


@dataclass
class ExampleBatch:
    inputs: Tensors
    targets: Tensors
    """[sentence, position]. An arc's target is its head's position, or the piece's own for the root."""
    conventions: torch.Tensor
    """[sentence, layer]: 0 for the model's own conventions, otherwise the corpus's number."""


@dataclass
class Examples:
    block: Inputs
    targets: Arrays
    corpus: np.ndarray
    """For each sentence, the index of its dataset."""
    conventions: np.ndarray
    """[dataset, layer]"""
    chances: np.ndarray
    """For each sentence, the chance that a pass takes it."""
    device: torch.device
    """Where the batches go."""

    def batch(self, sentences: np.ndarray, shape: Shape) -> ExampleBatch:
        def tensor(array: np.ndarray) -> torch.Tensor:
            return torch.from_numpy(array).to(self.device)

        index, mask = positions(self.block.offsets, sentences)
        padded = np.where(mask, np.stack([values.take(index) for values in self.targets.values()]), MASK)
        return ExampleBatch(
            {name: tensor(array) for name, array in collate(self.block, sentences, shape).items()},
            dict(zip(self.targets, tensor(padded).long(), strict=True)),
            tensor(self.conventions[self.corpus[sentences]]),
        )

    def in_order(self, shape: Shape, size: int, most: int | None = None) -> Iterator[ExampleBatch]:
        """All the sentences, or an even sample of at `most` so many."""
        lengths = costs(self.block, shape)
        sentences = np.arange(0, len(lengths), -(-len(lengths) // most) if most else 1)
        return (self.batch(sentences[group], shape) for group in buckets(lengths[sentences], size, slack=0.3))

    def epoch(self, shape: Shape, size: int, repeats: list[float], seed: int, epoch: int) -> list[np.ndarray]:
        """The sentences of each of an epoch's batches. Fractional passes go on where the last one stopped."""
        chosen = []
        for corpus, repeat in enumerate(repeats):
            members = np.random.default_rng([seed, corpus]).permutation(np.flatnonzero(self.corpus == corpus))
            share = max(1, round(repeat * len(members)))
            chosen.append(members.take(np.arange(epoch * share, (epoch + 1) * share), mode="wrap"))
        random = np.random.default_rng([seed, len(repeats), epoch])
        sentences = random.permutation(np.concatenate(chosen))
        if (self.chances < 1).any():
            sentences = sentences[random.random(len(sentences)) < self.chances[sentences]]
        groups = [sentences[group] for group in buckets(costs(self.block, shape)[sentences], size, slack=0.5)]
        return [groups[index] for index in random.permutation(len(groups))]


def build_examples(
    labelled: list[tuple[Aligned, Labels]],
    featuriser: Featuriser,
    numberers: dict[str, Numberer],
    names: list[str],
    device: torch.device,
) -> Examples:
    """`names` lists the job's corpora, whose places number their conventions."""
    datasets = [data for data, _ in labelled]
    pieces = Pieces(
        *(np.concatenate([getattr(data.pieces, item.name) for data in datasets]) for item in fields(Pieces))
    )
    offsets = offsets_of(np.concatenate([np.diff(data.offsets) for data in datasets]))
    block = Inputs.of(featuriser.features(pieces), offsets)
    each = [_targets(data, labels, numberers) for data, labels in labelled]
    targets = {
        name: np.concatenate(
            [
                own.get(name, np.full(len(data.pieces), MASK, np.int16))
                for data, own in zip(datasets, each, strict=True)
            ]
        )
        for name in sorted({name for own in each for name in own})
    }
    corpus = np.repeat(np.arange(len(datasets)), [len(data.sentences) for data in datasets])
    chances = [
        share if (share := data.dataset.corpus.nameless_share) < 1 and _is_nameless(sentence) else 1.0
        for data in datasets
        for sentence in data.sentences
    ]
    return Examples(block, targets, corpus, _conventions(datasets, names), np.array(chances), device)


def _is_nameless(sentence: Sentence) -> bool:
    """Such a sentence teaches next to nothing about entities."""
    if any(token.ne not in (None, "O") for token in sentence.tokens):
        return False
    text = "".join(token.form for token in sentence.tokens)
    return not any(map(str.isdigit, text)) and sum(map(str.isupper, text)) <= 1


def _conventions(datasets: list[Aligned], names: list[str]) -> np.ndarray:
    corpora = [data.dataset.corpus for data in datasets]
    return np.array(
        [
            [names.index(item.name) + 1 if layer in item.own_conventions else 0 for layer in LAYERS]
            for item in corpora
        ]
    )


def _targets(data: Aligned, labels: Labels, numberers: dict[str, Numberer]) -> Arrays:
    by_token: dict[str, np.ndarray] = {}
    for name, values in labels.items():
        if name == FEATURE_PREFIX:
            distinct = {value: index for index, value in enumerate(dict.fromkeys(values))}
            rows = np.array([distinct[value] for value in values])
            parsed = [parse_features(value) if isinstance(value, str) else None for value in distinct]
            for feature in filter(lambda output: output.startswith(FEATURE_PREFIX), numberers):
                own = [None if item is None else item.get(feature, NO_VALUE) for item in parsed]
                by_token[feature] = np.array(list(map(numberers[feature].number, own)))[rows]
        elif name in numberers:
            by_token[name] = np.array(list(map(numberers[name].number, values)))

    lengths = [len(sentence.tokens) for sentence in data.sentences]
    first_token = np.repeat(offsets_of(lengths)[:-1], lengths)
    first_piece = np.repeat(data.offsets[:-1], lengths)

    def places(heads: np.ndarray) -> np.ndarray:
        head_token = np.where(heads > 0, first_token + heads - 1, np.arange(len(heads)))
        return np.where(heads == MASK, MASK, data.firsts[head_token] - first_piece)

    for name, field, relation in [("arcs", "head", "relation"), ("ud_arcs", "ud_head", "ud_relation")]:
        if relation in by_token:
            heads = [MASK if (head := getattr(token, field)) is None else head for token in data.tokens]
            by_token[name] = places(np.array(heads))

    taught = [sentence.rivals for sentence in data.sentences if isinstance(sentence, TaughtSentence)]
    for name in [name for name in by_token if taught and name + RIVAL in taught[0]]:
        rivals, shares = (np.concatenate([each[name + part] for each in taught]) for part in (RIVAL, SHARE))
        rivals = np.array(list(map(numberers[name].number, rivals))) if name in numberers else places(rivals)
        counts = (shares > 0) & (rivals != MASK) & (by_token[name] != MASK)
        by_token[name + RIVAL], by_token[name + SHARE] = np.where(counts, [rivals, shares], MASK)

    targets = {}
    for name, numbers in by_token.items():
        targets[name] = np.full(len(data.pieces), MASK, np.int16)
        targets[name][data.firsts] = numbers
    if "segments" in data.dataset.layers and "segment" in numberers:
        has_spacing = np.repeat([sentence.has_spacing for sentence in data.sentences], np.diff(data.offsets))
        is_open = has_spacing & (data.pieces.gap == Gap.NONE)
        targets["segment"] = np.where(is_open, data.pieces.given_segment, MASK).astype(np.int16)
    return targets
