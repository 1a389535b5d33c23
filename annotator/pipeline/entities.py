"""Decodes entities, with a name's other mentions in its document as context."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annotator.columns import Columns
from annotator.trees.entities import EntityDecoder, stack_of

# Both were chosen on NKJP's dev part.
ENTITY_PRICE = 0.5
"""What beginning an entity costs. A doubtful one must have its type and both ends right, and seldom has."""
MENTIONS_WEIGHT = 5.0
"""What a type gains for a capitalised word if very many other mentions of its lemma are sure to have it."""


class EntityLabeller:
    def __init__(self, labels: list[str]) -> None:
        self._labels, self._decoder = pa.array(labels, pa.string()), EntityDecoder(labels)
        stacks = [stack_of(label) for label in labels]
        self._prices = ENTITY_PRICE * np.array(
            [sum(begins for begins, _ in item) for item in stacks], np.float32
        )
        types, self._types = np.unique([item[-1][1] if item else "" for item in stacks], return_inverse=True)
        self._n_types = len(types)

    def column(
        self, scores: np.ndarray, ids: np.ndarray, offsets: np.ndarray, parts: np.ndarray, words: Columns
    ) -> pa.Array:
        """`scores` and `ids` are [segment, candidate], and `parts` each segment's part of a document."""
        weighed = scores - self._prices.take(ids)
        segments, names = _repeated_names(parts, words)
        weighed[segments] += MENTIONS_WEIGHT * self._support(scores[segments], ids[segments], names)
        return self._labels.take(self._decoder.decode(weighed, ids, offsets))

    def _support(self, scores: np.ndarray, ids: np.ndarray, names: np.ndarray) -> np.ndarray:
        """For each candidate, the share of the name's mentions that are others with its innermost type."""
        scores = np.nan_to_num(scores).astype(np.float64)
        chances = np.exp(scores - scores.max(1, keepdims=True))
        chances[:, -1] *= (ids[:, :-1] != ids[:, -1:]).all(1)  # The last candidate is O, perhaps again.
        chances /= chances.sum(1, keepdims=True)

        def sums(groups: np.ndarray) -> np.ndarray:
            cells = groups[:, None] * self._n_types + self._types[ids]
            return np.bincount(cells.ravel(), chances.ravel())[cells]

        return (sums(names) - sums(np.arange(len(names)))) / np.bincount(names)[names, None]


def _repeated_names(parts: np.ndarray, words: Columns) -> tuple[np.ndarray, np.ndarray]:
    """The capitalised words that share a lemma within a part, and the number of each one's group."""
    tokens, lemmas = (pa.array(words.get(name, words["token"]), pa.string()) for name in ("token", "lemma"))
    segments = np.flatnonzero(
        pc.and_(
            pc.utf8_is_upper(pc.utf8_slice_codeunits(tokens, 0, 1)), pc.greater(pc.utf8_length(tokens), 1)
        )
    )
    numbers = np.asarray(lemmas.take(segments).dictionary_encode(null_encoding="encode").indices)
    keys = parts[segments].astype(np.int64) * len(segments) + numbers
    _, names, counts = np.unique(keys, return_inverse=True, return_counts=True)
    is_repeated = counts[names] > 1
    return segments[is_repeated], names[is_repeated]
