"""The sentence splitter: a small network over the pieces on both sides of each possible boundary."""

import numpy as np

from annotator.model.features import SHAPE_SLOT, Arrays
from annotator.text.characters import Gap
from annotator.text.lexicon import BEGINS, CONTINUES, FREE, Pieces
from annotator.text.pieces import Entry

MAX_SENTENCE = 400
"""Pieces, and so segments, in the longest sentence. A longer one is split at its likeliest boundary."""
REACH = 5
"""Pieces seen on each side of a boundary."""
SLOTS = [0, 1, 5, SHAPE_SLOT]
N_FEATURES = 4096
"""The splitter knows only the commonest lexical features."""


def candidates(pieces: Pieces, entries: list[Entry]) -> np.ndarray:
    """The pieces that might start a sentence inside a paragraph: after punctuation, or on a new line."""
    used, inverse = np.unique(pieces.entry, return_inverse=True)
    forms = [entries[entry].form for entry in used.tolist()]
    is_punctuation = np.array([not form[-1].isalnum() for form in forms], bool)[inverse]
    is_capital = np.array([form[0].isupper() for form in forms], bool)[inverse]
    possible = (np.roll(is_punctuation, 1) & (is_capital | (pieces.gap != Gap.NONE))) | (
        pieces.gap == Gap.LINE
    )
    return np.flatnonzero(possible & ~_opens_paragraph(pieces))


def windows(pieces: Pieces, positions: np.ndarray) -> np.ndarray:
    """The pieces around each position [n, 2 × REACH], with -1 beyond its paragraph."""
    paragraph = np.cumsum(_opens_paragraph(pieces))
    around = positions[:, None] + np.arange(-REACH, REACH)
    clipped = around.clip(0, len(pieces) - 1)
    return np.where((around == clipped) & (paragraph[clipped] == paragraph[positions, None]), around, -1)


def known_features(lexical: np.ndarray) -> np.ndarray:
    chosen = lexical[:, SLOTS]
    return np.where(chosen < N_FEATURES, chosen, 0)


def _opens_paragraph(pieces: Pieces) -> np.ndarray:
    return (pieces.gap == Gap.PARAGRAPH) | pieces.starts_part


class Splitter:
    """Without weights, a full stop, question mark or exclamation mark before a capital ends a sentence."""

    def __init__(self, weights: Arrays | None) -> None:
        self._weights = weights and {name: array.astype(np.float32) for name, array in weights.items()}

    def split(self, pieces: Pieces, features: Arrays, entries: list[Entry]) -> np.ndarray:
        """The offsets of the sentences among the pieces."""
        positions = candidates(pieces, entries)
        # Elsewhere a sentence ends only for its length, and then between words if it can.
        scores = np.where(pieces.gap == Gap.NONE, -2e4, -1e4)
        if self._weights:
            scores[positions] = self._scores(self._weights, features, windows(pieces, positions))
        else:
            pairs = zip(pieces.entry[positions - 1].tolist(), pieces.entry[positions].tolist(), strict=True)
            scores[positions] = [
                1 if entries[left].form in ".?!…" and entries[right].form[0].isupper() else -1
                for left, right in pairs
            ]
        is_free = pieces.given_sentence == FREE
        starts = np.where(is_free, (scores > 0) | _opens_paragraph(pieces), pieces.given_sentence == BEGINS)
        offsets = np.append(np.flatnonzero(starts | pieces.starts_part), len(pieces))
        scores[pieces.given_segment == CONTINUES] = -3e4
        return _split_long(offsets, scores)

    @staticmethod
    def _scores(weights: Arrays, features: Arrays, around: np.ndarray) -> np.ndarray:
        vectors = (
            weights["features"][known_features(features["lexical"])].sum(1)
            + (features["flags"].astype(np.float32) @ weights["flags"])[features["signature"]]
            + weights["gaps"][features["gap"]]
        )
        vectors = np.vstack([vectors, weights["outside"]])
        inputs = vectors[around].reshape(len(around), len(weights["hidden"]))
        return np.maximum(inputs @ weights["hidden"] + weights["bias"], 0) @ weights["output"]


def _split_long(offsets: np.ndarray, scores: np.ndarray) -> np.ndarray:
    added = []
    for index in np.flatnonzero(np.diff(offsets) > MAX_SENTENCE):
        start, end = offsets[index : index + 2]
        while end - start > MAX_SENTENCE:
            last = start + MAX_SENTENCE
            start = last - scores[last : last - MAX_SENTENCE // 2 : -1].argmax()
            added.append(start)
    return np.union1d(offsets, np.array(added, np.int64))
