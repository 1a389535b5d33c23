"""Trains the sentence splitter on running text made from the gold sentences."""

import random
from collections.abc import Iterator

import numpy as np
import torch
from torch.nn import functional

from annotator.model import splitter
from annotator.model.features import Arrays, Featuriser
from annotator.sentences.sentence import Sentence
from annotator.text.characters import Gap
from annotator.text.document import Document, Span
from annotator.text.parts import blocks

WIDTH, HIDDEN = 32, 96
N_FEATURES, MIN_COUNT = 5000, 4
EPOCHS, MIN_STEPS, BATCH, RATE = 6, 300, 512, 4e-3
EASY_SHARE = 0.1
"""Most candidates are a small letter after a comma. They are drawn this much less often than the rest."""
HIDING, RARE = 0.1, 10
"""A feature seen `n` times is hidden with the chance HIDING, or else RARE / (RARE + n)."""


def train_splitter(
    corpora: list[list[Sentence]], featuriser: Featuriser, seed: int, start: Arrays | None = None
) -> Arrays | None:
    """The weights that `Splitter` takes, trained on from any `start`. They need a place to split at."""
    chance = random.Random(seed)
    documents = [document for sentences in corpora for document in _documents(sentences, chance)]
    pieces = featuriser.word_cache.cut([part for block in blocks(documents, 1) for part in block])
    features = featuriser.features(pieces)
    positions = splitter.candidates(pieces, featuriser.word_cache.entries)
    if not len(positions):
        return start
    around = torch.from_numpy(splitter.windows(pieces, positions))
    targets = torch.from_numpy(pieces.given_sentence[positions]).float()
    low, high = torch.from_numpy(splitter.surroundings(pieces, positions))
    beside = features.lexical[np.concatenate([positions - 2, positions - 1, positions])][:, splitter.SLOTS]
    counts = np.bincount(beside.ravel(), minlength=start["known"].max() + 1 if start else 0)
    commonest = np.argsort(-counts, kind="stable")[:N_FEATURES]
    known = np.union1d([0], commonest[counts[commonest] >= MIN_COUNT]).astype(np.int32)
    if start:
        known = start["known"]
        counts[known] += 10 * RARE  # It has seen them before.
    lexical = torch.from_numpy(splitter.known_features(features.lexical, known)).long()
    signatures, gaps = (
        torch.from_numpy(features.signature).long(),
        torch.from_numpy(features.gap).long(),
    )
    flags = torch.from_numpy(features.flags).float()
    # Hiding rare words teaches what to do at an abbreviation or a name that training lacks.
    shown = torch.from_numpy((1 - HIDING) * counts[known] / (counts[known] + RARE))
    forms = [
        [featuriser.word_cache.entries[entry].form for entry in pieces.entry[side]]
        for side in (positions - 1, positions)
    ]
    is_easy = np.array([left == "," and right[0].islower() for left, right in zip(*forms, strict=True)])

    torch.manual_seed(seed)
    shapes = {
        "features": (len(known), WIDTH),
        "flags": (flags.shape[1], WIDTH),
        "gaps": (len(Gap), WIDTH),
        "outside": (WIDTH,),
        "hidden": (2 * splitter.REACH * WIDTH, HIDDEN),
        "style": (splitter.N_STYLES, HIDDEN),
        "bias": (HIDDEN,),
        "output": (HIDDEN,),
    }
    weights = {name: (0.05 * torch.randn(shape)).requires_grad_() for name, shape in shapes.items()}
    n_steps, rate = max(MIN_STEPS, EPOCHS * len(targets) // BATCH), RATE
    if start:
        weights = {
            name: torch.tensor(start[name], dtype=torch.float32, requires_grad=True) for name in shapes
        }
        n_steps, rate = 1 + EPOCHS * len(targets) // BATCH, RATE / 4
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=0.1, fused=True)

    def embed(indices: torch.Tensor, width: int) -> torch.Tensor:
        rows = lexical[indices] * (torch.rand(*indices.shape, 1) < shown[lexical[indices]])
        return (
            functional.embedding(rows, weights["features"][:, :width]).sum(2)
            + functional.embedding(signatures[indices], flags @ weights["flags"][:, :width])
            + functional.embedding(gaps[indices], weights["gaps"][:, :width])
        )

    chances = np.where(is_easy, EASY_SHARE, 1.0)
    draws = np.random.default_rng(seed).choice(len(targets), (n_steps, BATCH), p=chances / chances.sum())
    for step, rows in enumerate(torch.from_numpy(draws)):
        near = torch.where(around[rows, :, None] < 0, weights["outside"], embed(around[rows], WIDTH))
        # A sample of the wide context stands for its mean.
        sample = low[rows, None] + (torch.rand(BATCH, 24) * (high - low)[rows, None]).long()
        hidden = functional.dropout(near, 0.15).flatten(1) @ weights["hidden"] + weights["bias"]
        logits = (hidden + embed(sample, splitter.N_STYLES).mean(1) @ weights["style"]).relu() @ weights[
            "output"
        ]
        optimiser.param_groups[0]["lr"] = rate * (1 - step / n_steps)
        functional.binary_cross_entropy_with_logits(logits, targets[rows]).backward()
        optimiser.step()
        optimiser.zero_grad()
    return {name: tensor.detach().numpy().astype(np.float16) for name, tensor in weights.items()} | {
        "known": known
    }


def _documents(sentences: list[Sentence], chance: random.Random) -> Iterator[Document]:
    """Text laid out as users' files are: plain, hard-wrapped, or with a paragraph on each line."""
    has_paragraphs = sum(sentence.starts_paragraph for sentence in sentences) > 1
    for first in range(0, len(sentences), 30):
        layout = chance.choices(["plain", "wrapped", "lines"], [0.6, 0.2, 0.2])[0]
        line_width = chance.randrange(50, 100)
        text, line_start = "", 0
        spans: list[list[Span]] = []
        for sentence in sentences[first : first + 30]:
            # Without paragraph marks, only punctuation can be expected to end a sentence.
            if sentence.starts_paragraph if has_paragraphs else text[-2:-1].isalnum():
                text = text.rstrip() + ("\n" if layout == "lines" else "\n\n")
                line_start = len(text)
            spans.append([])
            for token in sentence.tokens:
                spans[-1].append((len(text), len(text) + len(token.form)))
                text += token.form
                if token.space_after or token is sentence.tokens[-1]:
                    wraps = layout == "wrapped" and len(text) - line_start > line_width
                    text += "\n" if wraps else " "
                    line_start = len(text) if wraps else line_start
        yield Document("", text, spans)
