"""The sentence splitter: a small network over the pieces on both sides of each possible boundary."""

import numpy as np

from annotator.model.features import SHAPE_SLOT, Arrays
from annotator.model.values import Features
from annotator.text.characters import Gap
from annotator.text.pieces import Entry
from annotator.text.word_cache import BEGINS, CONTINUES, FREE, Pieces

MAX_SENTENCE = 400
"""Pieces, and so segments, in the longest sentence. A longer one is split at its likeliest boundary."""
REACH = 5
"""Pieces seen on each side of a boundary."""
WIDE_REACH = 40
N_STYLES = 8
"""The first dimensions of the pieces' vectors, which are averaged over the wide reach."""
SLOTS = [0, 1, 3, SHAPE_SLOT]
"""The lexical features that it uses. `weights["known"]` lists those that have a vector, from 0 up."""


def candidates(pieces: Pieces, entries: list[Entry]) -> np.ndarray:
    """Pieces that might start a sentence within a paragraph: after punctuation, on a new line, or a dash."""
    used, inverse = np.unique(pieces.entry, return_inverse=True)
    forms = [entries[entry].form for entry in used.tolist()]
    is_punctuation = np.array([not form[-1].isalnum() for form in forms], bool)[inverse]
    is_capital = np.array([form[0].isupper() for form in forms], bool)[inverse]
    is_dash = np.array([form in "-–—" for form in forms], bool)[inverse]
    is_spaced = pieces.gap != Gap.NONE
    follows_punctuation = np.roll(is_punctuation, 1) & (is_capital | is_spaced)
    possible = follows_punctuation | (is_dash & is_spaced) | (pieces.gap == Gap.LINE)
    return np.flatnonzero(possible & ~_opens_paragraph(pieces))


def windows(pieces: Pieces, positions: np.ndarray) -> np.ndarray:
    """The pieces around each position [n, 2 × REACH], with -1 beyond its paragraph."""
    paragraph = np.cumsum(_opens_paragraph(pieces))
    around = positions[:, None] + np.arange(-REACH, REACH)
    clipped = around.clip(0, len(pieces) - 1)
    return np.where((around == clipped) & (paragraph[clipped] == paragraph[positions, None]), around, -1)


def surroundings(pieces: Pieces, positions: np.ndarray) -> np.ndarray:
    """The first and past-the-last piece [2, n] of the wider context, which shows the text's style."""
    starts = np.append(np.flatnonzero(_opens_paragraph(pieces)), len(pieces))
    paragraph = np.searchsorted(starts, positions, "right")
    low = np.maximum(starts[paragraph - 1], positions - WIDE_REACH)
    return np.stack([low, np.minimum(starts[paragraph], positions + WIDE_REACH)])


def known_features(lexical: np.ndarray, known: np.ndarray) -> np.ndarray:
    rows = np.zeros(max(known[-1], lexical.max()) + 1, np.int32)
    rows[known] = np.arange(len(known))
    return rows[lexical[:, SLOTS]]


def _opens_paragraph(pieces: Pieces) -> np.ndarray:
    return (pieces.gap == Gap.PARAGRAPH) | pieces.starts_part


class Splitter:
    """Without weights, a full stop, question mark or exclamation mark before a capital ends a sentence."""

    def __init__(self, weights: Arrays | None) -> None:
        self._known = weights["known"] if weights else np.zeros(1, np.int32)
        self._weights = {name: array.astype(np.float32) for name, array in (weights or {}).items()}

    def split(self, pieces: Pieces, features: Features, entries: list[Entry]) -> np.ndarray:
        """The offsets of the sentences among the pieces."""
        positions = candidates(pieces, entries)
        # Elsewhere a sentence ends only for its length, and then between words if it can.
        scores = np.where(pieces.gap == Gap.NONE, -2e4, -1e4)
        if self._weights:
            scores[positions] = self._scores(pieces, features, positions)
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

    def _scores(self, pieces: Pieces, features: Features, positions: np.ndarray) -> np.ndarray:
        weights = self._weights
        vectors = (features.flags.astype(np.float32) @ weights["flags"])[features.signature]
        vectors += weights["gaps"][features.gap]
        for rows in known_features(features.lexical, self._known).T:
            vectors += weights["features"][rows]
        near = np.vstack([vectors, weights["outside"]])[windows(pieces, positions)]
        # In double precision, so that what precedes the paragraph leaves no trace in the differences.
        sums = np.vstack([np.zeros(N_STYLES), np.cumsum(vectors[:, :N_STYLES], 0, np.float64)])
        low, high = surroundings(pieces, positions)
        style = ((sums[high] - sums[low]) / (high - low)[:, None]).astype(np.float32)
        hidden = (
            near.reshape(len(near), len(weights["hidden"])) @ weights["hidden"] + style @ weights["style"]
        )
        return np.maximum(hidden + weights["bias"], 0) @ weights["output"]


def _split_long(offsets: np.ndarray, scores: np.ndarray) -> np.ndarray:
    added = []
    for index in np.flatnonzero(np.diff(offsets) > MAX_SENTENCE):
        start, end = offsets[index : index + 2]
        while end - start > MAX_SENTENCE:
            last = start + MAX_SENTENCE
            start = last - scores[last : last - MAX_SENTENCE // 2 : -1].argmax()
            added.append(start)
    return np.union1d(offsets, np.array(added, np.int64))
