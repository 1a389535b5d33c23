"""The ways in which a word may be missing diacritics.

A word of ten letters has hundreds, too many to ask the dictionary about. So only those are kept in which
every four letters in a row also stand in some Polish word.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from annotator.text.spelling.lexicon import LEXICON

LETTERS = "abcdefghijklmnopqrstuvwxyząćęłńóśźż"
MARKED = "ąćęłńóśźżĄĆĘŁŃÓŚŹŻ"
STRIPPING = str.maketrans(MARKED, "acelnoszzACELNOSZZ")

_BASE = len(LETTERS) + 1  # 0 is the edge of a word.
N_GRAMS = _BASE**4
_CODES = {letter: code for code, letter in enumerate(LETTERS, 1)}
_CHOICES = {
    written: [
        (meant, _CODES[meant.lower()])
        for meant in [written, *(letter for letter in MARKED if letter.translate(STRIPPING) == written)]
    ]
    for written in LETTERS + LETTERS.upper()
}
_MAX_LETTERS, _MAX_VARIANTS = 40, 64


def variants(word: str) -> list[str]:
    """The likely spellings that have the word's own diacritics and more."""
    if len(word) > _MAX_LETTERS:
        return []
    is_attested = _attested()
    beginnings = [("", 0)]
    for written in word:
        beginnings = [
            (beginning + letter, gram)
            for beginning, last in beginnings[:_MAX_VARIANTS]
            for letter, code in _CHOICES.get(written, ())
            if is_attested[gram := (last * _BASE + code) % N_GRAMS]
        ]
    return [
        variant for variant, last in beginnings if is_attested[last * _BASE % N_GRAMS] and variant != word
    ]


def grams_of(word: str) -> Iterator[int]:
    """The number of each four letters of a word in lower case, with its edges."""
    gram = 0
    for letter in word:
        gram = (gram * _BASE + _CODES[letter]) % N_GRAMS
        yield gram
    yield gram * _BASE % N_GRAMS


@cache
def _attested() -> bytes:
    with np.load(LEXICON) as stored:
        return np.unpackbits(stored["grams"]).tobytes()
