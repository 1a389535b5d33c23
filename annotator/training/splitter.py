"""Trains the sentence splitter on running text made from the gold sentences."""

import random
from collections.abc import Iterator

import numpy as np
import torch
from torch.nn import functional

from annotator.model import splitter
from annotator.model.features import Arrays, Featuriser
from annotator.text.characters import Gap
from annotator.text.document import Document, Span
from annotator.text.parts import blocks
from annotator.treebanks.sentence import Sentence

WIDTH, HIDDEN = 32, 96
EPOCHS, MIN_STEPS, BATCH = 6, 300, 256


def train_splitter(corpora: list[list[Sentence]], featuriser: Featuriser, seed: int) -> Arrays | None:
    """The weights that `Splitter` takes, or None if the text has no place to split at."""
    chance = random.Random(seed)
    documents = [document for sentences in corpora for document in _documents(sentences, chance)]
    pieces = featuriser.lexicon.cut([part for block in blocks(documents, 1) for part in block])
    features = featuriser.features(pieces)
    positions = splitter.candidates(pieces, featuriser.lexicon.entries)
    if not len(positions):
        return None
    around = torch.from_numpy(splitter.windows(pieces, positions))
    targets = torch.from_numpy(pieces.given_sentence[positions]).float()
    lexical = torch.from_numpy(splitter.known_features(features["lexical"])).long()
    signatures, gaps = (
        torch.from_numpy(features["signature"]).long(),
        torch.from_numpy(features["gap"]).long(),
    )
    flags = torch.from_numpy(features["flags"]).float()

    torch.manual_seed(seed)
    shapes = {
        "features": (splitter.N_FEATURES, WIDTH),
        "flags": (flags.shape[1], WIDTH),
        "gaps": (len(Gap), WIDTH),
        "outside": (WIDTH,),
        "hidden": (2 * splitter.REACH * WIDTH, HIDDEN),
        "bias": (HIDDEN,),
        "output": (HIDDEN,),
    }
    weights = {name: (0.05 * torch.randn(shape)).requires_grad_() for name, shape in shapes.items()}
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=0.1, fused=True)
    n_steps = max(MIN_STEPS, EPOCHS * len(targets) // BATCH)
    for step in range(n_steps):
        rows = torch.randint(len(targets), (BATCH,))
        window = around[rows]
        known = lexical[window] * (torch.rand(*window.shape, lexical.shape[1]) > 0.1)
        vectors = (
            functional.embedding(known, weights["features"]).sum(2)
            + flags[signatures[window]] @ weights["flags"]
            + functional.embedding(gaps[window], weights["gaps"])
        )
        vectors = functional.dropout(torch.where(window[..., None] < 0, weights["outside"], vectors), 0.15)
        logits = (vectors.flatten(1) @ weights["hidden"] + weights["bias"]).relu() @ weights["output"]
        optimiser.param_groups[0]["lr"] = 4e-3 * (1 - step / n_steps)
        functional.binary_cross_entropy_with_logits(logits, targets[rows]).backward()
        optimiser.step()
        optimiser.zero_grad()
    return {name: tensor.detach().numpy().astype(np.float16) for name, tensor in weights.items()}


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
