"""The sentence splitter: a small network over the pieces on both sides of each possible boundary."""

import numpy as np

from annotator.kernels.preparing import running_sums, summed_rows
from annotator.model import boundaries
from annotator.model.features import SHAPE_SLOT, Arrays
from annotator.model.shapes import Shapes
from annotator.model.values import Features
from annotator.plumbing.threads import one_thread
from annotator.text.characters import Gap
from annotator.text.layout.breaks import UNLIKELY
from annotator.text.layout.prose import Prose, ends_of_list_numbers, read_prose
from annotator.text.parts import Part
from annotator.text.pieces import Entry
from annotator.text.word_cache import BEGINS, CONTINUES, FREE, Pieces

MAX_SENTENCE = 400
"""Pieces, and so segments, in the longest sentence. A longer one is split at its likeliest boundary."""
LONG_SENTENCE, SHORTEST_STRETCH = 100, 10
"""A longer sentence is split at its joints, if it has any, into stretches of at least so many pieces."""
N_STYLES = 8
"""The first dimensions of the pieces' vectors, which are averaged over the wide reach."""
SLOTS = [0, 1, 3, SHAPE_SLOT]
"""The lexical features that it uses. `weights["known"]` lists those that have a vector, from 0 up."""


def known_features(lexical: np.ndarray, known: np.ndarray) -> np.ndarray:
    rows = np.zeros(max(known[-1], lexical.max(initial=0)) + 1, np.int32)
    rows[known] = np.arange(len(known))
    return rows.take(lexical.take(SLOTS, 1))


class Splitter:
    """Without weights, a full stop, question mark or exclamation mark before a capital ends a sentence."""

    def __init__(self, weights: Arrays | None, flag_names: list[str]) -> None:
        self._known = weights["known"] if weights else np.zeros(1, np.int32)
        self._weights = {name: array.astype(np.float32) for name, array in (weights or {}).items()}
        self._flag_names = flag_names

    def split(
        self, parts: list[Part], pieces: Pieces, features: Features, entries: list[Entry]
    ) -> np.ndarray:
        """The offsets of the sentences among the pieces, whose gaps come to show the paragraphs."""
        prose = read_prose(parts, pieces)
        shapes = Shapes(prose, entries, features, self._flag_names)
        positions = boundaries.candidates(shapes)
        # Elsewhere a sentence ends only for its length, and then after a comma or between words if it can.
        scores = np.where(pieces.gap == Gap.NONE, -2e4, -1e4)
        scores[prose.opener[shapes.follows(shapes.is_one_of(",")) & shapes.is_spaced]] = -20
        if self._weights:
            odds = self._odds(shapes, positions, features)
        else:
            is_end = shapes.is_one_of(".?!…")[positions - 1] & shapes.is_capital[positions]
            odds = np.where(is_end, 4.0, UNLIKELY)
        if "clues" not in self._weights:  # An older splitter has seen too few headings to judge.
            odds = np.where(prose.gap[positions] == Gap.LINE, np.maximum(odds, UNLIKELY), odds)
        scores[prose.opener[positions]] = odds + boundaries.prior_odds(shapes, positions)

        is_fixed = pieces.starts_part | (pieces.given_sentence == BEGINS)
        starts = is_fixed | ((pieces.given_sentence == FREE) & ((scores > 0) | (pieces.gap == Gap.PARAGRAPH)))
        starts[ends_of_list_numbers(parts, pieces, np.flatnonzero(starts))] = False
        starts |= is_fixed
        pieces.gap[starts & (pieces.gap == Gap.LINE)] = Gap.PARAGRAPH
        offsets = np.append(np.flatnonzero(starts), len(pieces))
        if (np.diff(offsets) > LONG_SENTENCE).any():
            joints = prose.opener[boundaries.joints(shapes)]
            offsets = _split_at_joints(offsets, joints[pieces.given_sentence[joints] == FREE])
        scores[pieces.given_segment == CONTINUES] = -3e4
        return _split_long(offsets, scores)

    @one_thread()
    def _odds(self, shapes: Shapes, positions: np.ndarray, features: Features) -> np.ndarray:
        """Of each boundary, as far as the words show."""
        weights, vectors = self._weights, self._vectors(shapes.prose, features)
        near = vectors.take(boundaries.windows(shapes, positions), 0)
        # In double precision, so that what precedes the paragraph leaves no trace in the differences.
        sums = running_sums(vectors[:-1, :N_STYLES])
        low, high = boundaries.surroundings(shapes, positions)
        style = ((sums[high] - sums[low]) / (high - low)[:, None]).astype(np.float32)
        hidden = (
            near.reshape(len(near), len(weights["hidden"])) @ weights["hidden"] + style @ weights["style"]
        )
        if "clues" in weights:
            hidden += boundaries.clues(shapes, positions) @ weights["clues"]
        return np.maximum(hidden + weights["bias"], 0) @ weights["output"]

    def _vectors(self, prose: Prose, features: Features) -> np.ndarray:
        """One for each piece of prose, and last one for the places beyond a paragraph."""
        weights = self._weights
        table = np.vstack(
            [weights["features"], weights["gaps"], features.flags.astype(np.float32) @ weights["flags"]]
        )
        rows = np.zeros((len(prose) + 1, 2 + len(SLOTS)), np.int32)
        rows[:-1, 0] = len(table) - len(features.flags) + features.signature[prose.piece]
        rows[:-1, 1] = np.int32(len(weights["features"])) + prose.gap
        rows[:-1, 2:] = known_features(features.lexical, self._known).take(prose.piece, 0)
        vectors = summed_rows(table, rows)
        vectors[-1] = weights["outside"]
        return vectors


def _split_at_joints(offsets: np.ndarray, joints: np.ndarray) -> np.ndarray:
    added = []
    for index in np.flatnonzero(np.diff(offsets) > LONG_SENTENCE):
        start, end = offsets[index : index + 2]
        while end - start > LONG_SENTENCE:
            limits = [start + SHORTEST_STRETCH, start + LONG_SENTENCE, end - SHORTEST_STRETCH]
            first, beyond, last = np.searchsorted(joints, limits, "right")
            if first >= last:
                break
            start = joints[max(first, min(beyond, last) - 1)]
            added.append(start)
    return np.union1d(offsets, np.array(added, np.int64))


def _split_long(offsets: np.ndarray, scores: np.ndarray) -> np.ndarray:
    added = []
    for index in np.flatnonzero(np.diff(offsets) > MAX_SENTENCE):
        start, end = offsets[index : index + 2]
        while end - start > MAX_SENTENCE:
            last = start + MAX_SENTENCE
            start = last - scores[last : last - MAX_SENTENCE // 2 : -1].argmax()
            added.append(start)
    return np.union1d(offsets, np.array(added, np.int64))
