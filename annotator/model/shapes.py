"""What the pieces of prose look like, as arrays with a value for each piece."""

import numpy as np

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
        used, inverse = np.unique(prose.entry, return_inverse=True)
        forms = [entries[entry].form for entry in used.tolist()]
        first, last = np.array(forms, "U1"), np.array([form[-1] for form in forms], "U1")
        self._mark = np.where(first == last, first, "").view(np.int32)[inverse]

        self.length = np.fromiter(map(len, forms), np.int32)[inverse]
        self.is_capital = np.char.isupper(first)[inverse]
        self.is_small = np.char.islower(first)[inverse]
        self.is_number = np.char.isdigit(first)[inverse]
        self.is_punctuation = ~np.char.isalnum(last)[inverse]
        self.is_never_final = np.array([form.lower() in NEVER_FINAL for form in forms], bool)[inverse]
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
        return np.any(self._flags[:, columns], axis=1)[self._signature]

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
