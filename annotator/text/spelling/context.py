"""A small network that says how likely each spelling of a word is, given the words around it.

It sees the words without their diacritics, so that it serves text that has some of them too.
"""

from collections.abc import Iterable
from functools import cache

import numpy as np

from annotator.arrays import offsets_of
from annotator.plumbing.threads import one_thread
from annotator.text.spelling.lexicon import DATA

DIACRITICS = DATA / "diacritics.npz"

REACH = 6
"""Words seen on each side."""
COUNT_WEIGHT = 0.7
"""A spelling's score starts from its lemma's logarithmic count, times this."""
BOUNDARY = "w=¶"
"""The feature of the places beyond a paragraph."""


class ContextModel:
    def __init__(self) -> None:
        with np.load(DIACRITICS) as stored:
            names = stored["features"].tobytes().decode().split("\n")
            self._rows = dict(zip(names, range(len(names)), strict=True))
            self._vectors, self._scale = stored["vectors"], float(stored["scale"])
            # In double precision, so that the other words of a batch leave no trace in a choice.
            self._layers = [
                (stored[f"weights{index}"].astype(np.float64), stored[f"bias{index}"]) for index in range(3)
            ]
        self.width = self._vectors.shape[1]

    def vectors(self, bags: Iterable[set[str]]) -> np.ndarray:
        """The sum of each bag of features, in whole numbers. Row 0 is zero, so that no sum is empty."""
        rows = [[0, *filter(None, map(self._rows.get, bag))] for bag in bags]
        members = self._vectors[[row for own in rows for row in own]].astype(np.int16)
        return np.add.reduceat(members, offsets_of(list(map(len, rows)))[:-1].astype(np.intp))

    @one_thread()
    def expectations(self, windows: np.ndarray) -> np.ndarray:
        """From the vectors around words [n, 2 × REACH + 1, width] to those that score their spellings."""
        hidden = windows.reshape(len(windows), -1) * self._scale
        for weights, bias in self._layers[:-1]:
            hidden = np.maximum(hidden @ weights + bias, 0)
        weights, bias = self._layers[-1]
        return (hidden @ weights + bias) * self._scale


@cache
def context_model() -> ContextModel:
    return ContextModel()


@cache
def telltales() -> frozenset[str]:
    """Words that, in lower case, are nearly always another word without its diacritics."""
    with np.load(DIACRITICS) as stored:
        return frozenset(stored["telltales"].tobytes().decode().split("\n"))
