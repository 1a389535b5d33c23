"""Finds, at little cost, the few places in a text that may lack diacritics or be in the old spelling."""

from itertools import repeat

import numpy as np

from annotator.arrays import Growing
from annotator.text.dictionary import Analyser
from annotator.text.pieces import Entry
from annotator.text.spelling.candidates import candidates_of
from annotator.text.spelling.context import telltales
from annotator.text.spelling.old_spelling import OLD_HOMONYMS_ENDINGS, may_be_sign
from annotator.text.spelling.variants import MARKED
from annotator.text.spelling.words import LetterRuns

LETTERS, HAS_MARK, LACKS_MARK, MAY_BE_OLD, OLD_SIGN, COMMA, ZE = (1 << bit for bit in range(7))

_MARKED = frozenset(MARKED)
_BARE_RUN = 50
"""So many words and stops in a row hardly ever have no diacritic."""


class Signs:
    """The flags above, for each entry of a word cache."""

    def __init__(self, analyser: Analyser) -> None:
        self._analyser = analyser
        self._flags = Growing(np.uint8)

    def flags(self, entries: list[Entry]) -> np.ndarray:
        new = entries[len(self._flags) :]
        flags = np.fromiter(map(_flags, new, repeat(telltales())), np.uint8, len(new))
        unknown = [
            index
            for index in np.flatnonzero(flags & MAY_BE_OLD).tolist()
            if not new[index].analyses and not new[index].longer and new[index].form.islower()
        ]
        spellings = candidates_of([new[index].form for index in unknown], self._analyser)
        for index, own in zip(unknown, spellings, strict=True):
            if any(item.log_count > 0 for item in own[1:]):
                flags[index] |= LACKS_MARK
        self._flags.extend(flags)
        return self._flags.array


def may_lack_diacritics(words: LetterRuns, flags: np.ndarray) -> np.ndarray:
    """Words that are no words without more, `ze` after a comma, and stretches or texts with none at all."""
    opens_part = np.diff(words.part, prepend=-1) != 0
    follows_comma = np.roll(flags & COMMA > 0, 1) & ~opens_part
    has_mark = flags & HAS_MARK > 0
    runs = np.cumsum(has_mark | opens_part)
    is_bare = (np.bincount(runs)[runs] > _BARE_RUN) | (np.bincount(words.part, has_mark) == 0)[words.part]
    return (flags & LACKS_MARK > 0) | (follows_comma & (flags & ZE > 0)) | is_bare


def _flags(entry: Entry, telling: frozenset[str]) -> int:
    form = entry.form
    if not form.isalpha():
        return COMMA if form == "," else 0
    flags = LETTERS
    if not entry.analyses or form.endswith(OLD_HOMONYMS_ENDINGS):
        flags |= MAY_BE_OLD | OLD_SIGN if may_be_sign(entry) else MAY_BE_OLD
    if not form.isascii():
        return flags if _MARKED.isdisjoint(form) else flags | HAS_MARK
    if form.lower() in telling and not form.isupper():
        return flags | LACKS_MARK
    return flags | ZE if form == "ze" else flags
