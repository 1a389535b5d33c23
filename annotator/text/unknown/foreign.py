"""The odds that a word is foreign, from lists of common words or from its letters."""

import re
from functools import cache

from annotator.text.unknown.tables import table

STEPS = 4
"""The tables hold odds as this many times their logarithm."""
OTHER_SCRIPT = 12.0

# The log odds of words in no list. A short Polish word may well be one of another language too.
_KNOWN, _KNOWN_AND_SHORT, _UNKNOWN = -8.5, -5.0, 1.0
_ENGLISH_I = 1.5
_MAX_BY_LETTERS = 3.5

_WORD = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*['’]?")
_NOT_LATIN = re.compile(r"[\u0400-\u1dff\u3040-\ud7ff]|[\u0370-\u03ff\u1f00-\u1fff]{3}")


def odds_of(form: str, *, is_known: bool) -> float | None:
    """The logarithm of the odds that a word is foreign. None for punctuation, numbers and addresses."""
    if not form.isalpha() and not _WORD.fullmatch(form):
        return None
    if form == "I":
        return _ENGLISH_I
    word = form.lower()
    if (listed := listed_odds(word)) is not None:
        return listed
    if is_known:
        return _KNOWN if len(word) > 3 else _KNOWN_AND_SHORT
    if _NOT_LATIN.search(word):
        return OTHER_SCRIPT
    weights = _trigram_weights()
    by_letters = sum([weights.get(trigram, 0) for trigram in trigrams(word)]) / STEPS / 3
    return _UNKNOWN + max(min(by_letters, _MAX_BY_LETTERS), -2 * _MAX_BY_LETTERS)


def listed_odds(word: str) -> float | None:
    """Those of a lower-case word, if it is a common one in another language."""
    listed = table("foreign-words").get(word.replace("’", "'"))
    return None if listed is None else int(listed) / STEPS


def trigrams(word: str) -> list[str]:
    marked = f"<{word}>"
    return [marked[start : start + 3] for start in range(len(word))]


@cache
def _trigram_weights() -> dict[str, int]:
    return {trigram: int(weight) for trigram, weight in table("foreign-letters").items()}
