"""What the pieces of prose look like, as arrays with a value for each piece."""

import numpy as np

from annotator.arrays import distinct
from annotator.kernels.preparing import outlines
from annotator.model.values import Features
from annotator.text.characters import Gap
from annotator.text.layout.marks import NEVER_FINAL
from annotator.text.layout.prose import Prose
from annotator.text.pieces import Entry


class Shapes:
    def __init__(self, prose: Prose, entries: list[Entry], features: Features, flag_names: list[str]) -> None:
        self.prose = prose
        self._flags, self._flag_names = features.flags, flag_names
        self._signature = features.signature[prose.piece]
        self._entries = entries
        used, inverse = distinct(prose.entry, len(entries))
        self.length, self._mark, kinds = (values.take(inverse, -1) for values in outlines(entries, used))
        self.is_capital, self.is_small, self.is_number, self.is_punctuation = kinds
        self.is_word = self.has_flag("known") & ~self.has_flag("brev", "dig", "romandig")
        """In the dictionary, and not as an abbreviation or a number."""
        self.is_dot = self.is_one_of(".")
        self.is_spaced = prose.gap != Gap.NONE
        self.opens = prose.gap == Gap.PARAGRAPH
        self._paragraph_starts = np.append(np.flatnonzero(self.opens), len(prose))
        self.is_cased = self._starts_in_capital()[np.cumsum(self.opens) - 1]
        """Whether the first letter of its paragraph is a capital."""

    def is_one_of(self, marks: str) -> np.ndarray:
        return np.logical_or.reduce([self._mark == ord(mark) for mark in marks])

    def has_flag(self, *names: str) -> np.ndarray:
        columns = [index for index, name in enumerate(self._flag_names) if name in names]
        return np.any(self._flags[:, columns], axis=1).take(self._signature)

    def is_never_final(self, asked: np.ndarray) -> np.ndarray:
        """Whether the piece is one of those asked about, and an abbreviation that ends no sentence."""
        forms = (self._entries[entry].form for entry in self.prose.entry[asked].tolist())
        answers = np.zeros(len(asked), bool)
        answers[asked] = [form.lower() in NEVER_FINAL for form in forms]
        return answers

    def follows(self, values: np.ndarray) -> np.ndarray:
        """Whether the piece before is in the same paragraph and has the property."""
        return np.roll(values, 1) & ~self.opens

    def precedes(self, values: np.ndarray) -> np.ndarray:
        """Whether the next piece is in the same paragraph and has the property."""
        return np.roll(values & ~self.opens, -1)

    def paragraphs(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The first and past-the-last piece of each position's paragraph."""
        following = np.searchsorted(self._paragraph_starts, positions, "right")
        return self._paragraph_starts[following - 1], self._paragraph_starts[following]

    def _starts_in_capital(self) -> np.ndarray:
        letters = np.append(np.flatnonzero(self.is_capital | self.is_small), len(self.prose))
        firsts = letters[np.searchsorted(letters, self._paragraph_starts[:-1])]
        return np.append(self.is_capital, False)[firsts] & (firsts < self._paragraph_starts[1:])
