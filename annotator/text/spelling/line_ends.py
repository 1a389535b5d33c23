"""Joins words that were broken at a line's end."""

import math
import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import islice, product

from annotator.kernels.preparing import Scanner
from annotator.text.characters import FILLER, normalise
from annotator.text.dictionary import Analyser, Analysis, analyses_of
from annotator.text.spelling.edits import BLANK, Respelling, blanking, replacing
from annotator.text.spelling.lexicon import COMMON, readings_of, top_log_count, word_class
from annotator.text.spelling.old_spelling import modern_spellings
from annotator.text.spelling.variants import variants

_LETTER = rf"(?:[^\W\d_]|[\u0300-\u036f{FILLER}])"
_BREAK = r"(?:\r?\r?\n|[\r\x85\u2028])"
_SPACES = rf"[ \t\xa0{BLANK}]{{0,80}}+"
_RIGHT = rf"(?=(?P<right>{_LETTER}{{1,40}}))"
_LEFT = re.compile(rf"(?:{_LETTER}|[\d\xad]){{1,40}}\Z")
_LEFT_REACH = 40

# These marks mean nothing but a broken word.
_SOFT_BREAK = re.compile(rf"[\xad¬](?<={_LETTER}.)(?:{_SPACES}{_BREAK}{_SPACES}|(?<=¬) ?){_RIGHT}")
# Polish typography repeats a compound's hyphen on the second line.
_HYPHEN_BREAK = rf"(?<=-)\xad?{_SPACES}{_BREAK}{_SPACES}(?P<repeated>-)?"
# OCR misreads the hyphen, and adds specks and empty lines. Text taken from a PDF has a space for the break.
_SPECKS = r"""[-—=|.,:;'"„”*<>»«\[]"""
_NOISY_BREAK = rf"(?:[ \t]|{_SPECKS}){{0,4}}+[\r\n\f\x85\u2028](?:[\s{BLANK}]|{_SPECKS}){{0,40}}+|(?<=-) "
_ANY_BREAK = Scanner(
    re.compile(
        rf"[-\xad¬=:»*+—](?<=[\w\u0300-\u036f{FILLER}].)(?:(?P<plain>{_HYPHEN_BREAK})|{_NOISY_BREAK}){_RIGHT}"
    )
)

# After these a hyphen is left hanging: `dwu- i trzyletnie`.
_CONJUNCTIONS = frozenset(["i", "a", "lub", "albo", "oraz", "czy", "ani", "bądź", "do", "po", "jak"])
_MAX_VARIANTS = 16
_RARE_BESIDE_FIRST_PART = math.log(12)
"""A joined word this much rarer than its first part is before a hyphen was such a compound."""


class Hyphen(Enum):
    BREAKS_WORD = auto()
    JOINS_WORDS = auto()
    HANGS = auto()


def soft_breaks(text: str) -> Iterator[Respelling]:
    if "\xad" in text or "¬" in text:  # Far quicker than the search.
        for mark in _SOFT_BREAK.finditer(text):
            yield replacing(*mark.span())


def broken_words(text: str, analyser: Analyser) -> Iterator[Respelling]:
    for mark in _ANY_BREAK.matches(text):
        start, end = mark.span()
        before = _LEFT.search(text, max(start - _LEFT_REACH, 0), start)
        if not before:
            continue
        left, right = normalise(before[0])[0], normalise(mark["right"])[0]
        if mark["plain"] is None:
            if _is_surely_one_word(left, right, mark[0], analyser):
                yield replacing(start, end)
            continue
        hyphen = Hyphen.JOINS_WORDS if mark["repeated"] else _hyphen_between(left, right, analyser)
        if hyphen is Hyphen.BREAKS_WORD:
            yield replacing(start, end)
        elif hyphen is Hyphen.JOINS_WORDS:
            yield replacing(start + 1, end) if mark["repeated"] else blanking(start + 1, end)


def _hyphen_between(left: str, right: str, analyser: Analyser) -> Hyphen:
    if not left:  # It was only the unread rest of something, as `amp;` is of `&amp;`.
        return Hyphen.HANGS
    joined = _readings(left + right, analyser)
    if right in _CONJUNCTIONS and not joined and (len(right) != 2 or left.endswith(("o", "u"))):
        return Hyphen.HANGS
    is_acronym = len(left) > 1 and left[-1].isupper() and right.islower()
    if left.isdigit() or is_acronym:
        return Hyphen.JOINS_WORDS
    first, second = _readings(left, analyser), _readings(right, analyser)
    if right[:1].isupper() and not (left + right).isupper():
        is_misread = joined and not (left[0].isupper() and first and second)
        is_name = left[0].isupper() or (first and second)
        return Hyphen.JOINS_WORDS if is_name and not is_misread else Hyphen.BREAKS_WORD
    count = top_log_count(joined)
    has_own_hyphen = any("-" in item.lemma for item in analyses_of(analyser, f"{left}-{right}"))
    if has_own_hyphen and (len(left) == 1 or count < COMMON):
        return Hyphen.JOINS_WORDS
    first_parts = [item for item in _readings(f"{left}-{right}", analyser) if word_class(item) == "adja"]
    if first_parts and len(right) > 3:
        is_compound = count <= max(top_log_count(first_parts) - _RARE_BESIDE_FIRST_PART, 0)
    else:
        is_compound = not joined and min(len(left), len(right)) > 3 and _are_common(first, second)
    return Hyphen.JOINS_WORDS if is_compound else Hyphen.BREAKS_WORD


def _is_surely_one_word(left: str, right: str, between: str, analyser: Analyser) -> bool:
    """Where the mark may mean something else, the halves must make a word and not be words themselves."""
    if not left.isalpha() or not (right.islower() or (left + right).isupper()):
        return False
    is_hyphen = between[0] in "-\xad¬=" and between != "- "
    if right in _CONJUNCTIONS and not is_hyphen:
        return False
    joined = _readings(left + right, analyser)
    # The dictionary takes many strings for compounds, such as the starts of two cells of a table.
    if not joined or ("|" in between and top_log_count(joined) == 0):
        return False
    if is_hyphen:
        return _hyphen_between(left, right, analyser) is Hyphen.BREAKS_WORD
    halves = (top_log_count(_readings(half, analyser)) for half in (left, right))
    return min(halves) < top_log_count(joined) / 2


def _are_common(*words: list[Analysis]) -> bool:
    return all(top_log_count(readings) > 0 for readings in words)


def _readings(word: str, analyser: Analyser) -> list[Analysis]:
    """Those of the word, or failing that of what it may be in old spelling or without its diacritics."""
    if readings := readings_of(analyser, word):
        return readings
    others = modern_spellings(word)
    if word.isascii():
        halves = ([half, *variants(half)] for half in word.split("-"))
        others += map("-".join, islice(product(*halves), _MAX_VARIANTS))
    return [item for other in others for item in readings_of(analyser, other)]
