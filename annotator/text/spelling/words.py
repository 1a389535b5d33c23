"""A block's pieces as written words: `kupiłem` is two pieces, but is spelt as a whole."""

from dataclasses import dataclass

import numpy as np

from annotator.text.characters import Gap
from annotator.text.chunks import Cutting
from annotator.text.pieces import Entry


@dataclass(slots=True)
class LetterRuns:
    """Runs of letters, and each other piece. Every array has a value for each."""

    cutting: Cutting
    entries: list[Entry]
    first_piece: np.ndarray
    last_piece: np.ndarray
    part: np.ndarray
    opens_paragraph: np.ndarray

    @classmethod
    def of(
        cls, cutting: Cutting, entries: list[Entry], part: np.ndarray, is_letters: np.ndarray
    ) -> "LetterRuns":
        """`part` and `is_letters` have a value for each piece."""
        opens_part = np.diff(part, prepend=-1) != 0
        continues = is_letters & np.roll(is_letters, 1) & (cutting.gap == Gap.NONE) & ~opens_part
        firsts = np.flatnonzero(~continues)
        lasts = np.append(firsts[1:], len(part)) - 1
        opens_paragraph = opens_part | (cutting.gap == Gap.PARAGRAPH)
        return cls(cutting, entries, firsts, lasts, part[firsts], opens_paragraph[firsts])

    def __len__(self) -> int:
        return len(self.part)

    def forms(self, words: np.ndarray) -> list[str]:
        entry, firsts, lasts = self.cutting.entry, self.first_piece[words], self.last_piece[words]
        forms = [self.entries[index].form for index in entry[firsts].tolist()]
        for word in np.flatnonzero(lasts > firsts).tolist():
            members = entry[firsts[word] : lasts[word] + 1].tolist()
            forms[word] = "".join(self.entries[index].form for index in members)
        return forms

    def spans(self, words: np.ndarray) -> list[tuple[int, int]]:
        starts, ends = self.cutting.start[self.first_piece[words]], self.cutting.end[self.last_piece[words]]
        return list(zip(starts.tolist(), ends.tolist(), strict=True))

    def near(self, is_marked: np.ndarray, reach: int) -> np.ndarray:
        """Whether each word is within `reach` words of a marked one in its part."""
        marked = np.flatnonzero(is_marked)
        low = np.maximum(marked - reach, np.searchsorted(self.part, self.part[marked]))
        high = np.minimum(marked + reach + 1, np.searchsorted(self.part, self.part[marked], "right"))
        changes = np.bincount(low, minlength=len(self) + 1) - np.bincount(high, minlength=len(self) + 1)
        return np.cumsum(changes[:-1]) > 0
