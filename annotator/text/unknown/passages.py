"""Finds the foreign passages of a sentence.

Foreign names, and loans that the dictionary has, are left to the network: the treebanks decline them.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

from annotator.text.unknown.foreign import OTHER_SCRIPT

TELLING = 3.0
"""A passage has a word of such log odds."""
_SHARED = 1.2
"""A word of lower log odds is as likely in Polish."""
_PLAINLY_FOREIGN = 5.0

# What it costs to change language between two words, at punctuation, and at either end of the sentence.
_BETWEEN_WORDS, _AT_PUNCTUATION, _AT_END = 4.0, 2.5, 2.0
# A capital makes a word a likely name, which says little of the language around it.
_MIN_NAME, _MAX_NAME, _MAX_OPENING = -3.0, 0.3, 3.0
_MAX_TERM = 3
"""In words."""
_MAX_LINK = 3
"""In letters."""


class Labelled(Protocol):
    @property
    def token(self) -> str: ...
    @property
    def is_known(self) -> bool: ...
    @property
    def foreign_odds(self) -> float | None: ...


class Passage(NamedTuple):
    places: list[int]
    """Those of its words in the sentence, without punctuation and numbers."""
    odds: float
    """The logarithm of the odds that it is foreign."""


class _Word(NamedTuple):
    place: int
    length: int
    odds: float
    is_known: bool
    has_capital: bool
    is_strange: bool
    """The dictionary lacks it, and it does not look Polish."""


def passages(sentence: Sequence[Labelled]) -> Iterator[Passage]:
    words = [_word(place, item) for place, item in enumerate(sentence) if item.foreign_odds is not None]
    if _is_foreign_title(words):
        yield Passage([word.place for word in words], sum(word.odds for word in words))
        return
    gaps = [_BETWEEN_WORDS if a.place + 1 == b.place else _AT_PUNCTUATION for a, b in pairwise(words)]
    costs = [_AT_END, *gaps, _AT_END]
    scores = [_score(word, cost) for word, cost in zip(words, costs, strict=False)]
    taken: set[int] = set()
    for first, end in _best_stretches(scores, costs):
        stretch = _without_polish_edges(words[first:end])
        is_set_off = max(costs[first], costs[end]) < _BETWEEN_WORDS
        if _is_passage(stretch, is_whole=end - first == len(words), is_set_off=is_set_off):
            places = [word.place for word in stretch]
            taken.update(places)
            yield Passage(places, sum(scores[first:end]) - costs[first] - costs[end])
    # A word alone, unless it is a link in a name or a phrase.
    linked = {word.place for word in words[1:] if word.has_capital or word.odds > _SHARED}
    for word in words:
        is_alone = not word.has_capital and not linked & {word.place - 1, word.place + 1}
        if is_alone and word.is_strange and word.odds >= _PLAINLY_FOREIGN and word.place not in taken:
            yield Passage([word.place], word.odds - _BETWEEN_WORDS)


def _word(place: int, segment: Labelled) -> _Word:
    form, odds = segment.token, segment.foreign_odds or 0.0
    is_other_script = odds == OTHER_SCRIPT
    has_capital = form != form.lower() and form != "I" and not is_other_script
    is_strange = odds > _SHARED and not segment.is_known and (len(form) > 2 or is_other_script)
    return _Word(place, len(form), odds, segment.is_known, has_capital, is_strange)


def _is_foreign_title(words: list[_Word]) -> bool:
    """Whether it is mostly common foreign words, whatever their capitals, and has no plainly Polish one."""
    n_common = sum(word.odds >= _PLAINLY_FOREIGN for word in words)
    return n_common > max(3, len(words) / 2) and all(word.odds > _MIN_NAME for word in words)


def _score(word: _Word, cost_before: float) -> float:
    if not word.has_capital:
        return word.odds
    if cost_before < _BETWEEN_WORDS:
        return min(word.odds, _MAX_OPENING)
    return max(min(word.odds, _MAX_NAME), _MIN_NAME)


def _without_polish_edges(words: list[_Word]) -> list[_Word]:
    """Beside a mere term, `a` or `to` is more likely Polish."""
    places = [index for index, word in enumerate(words) if word.odds > _SHARED]
    return words[places[0] : places[-1] + 1] if places and places[-1] - places[0] < 2 else words


def _is_passage(words: list[_Word], *, is_whole: bool, is_set_off: bool) -> bool:
    """`is_whole` if it is all of its sentence, and `is_set_off` if it has no Polish word right beside it."""
    if not any(word.is_strange for word in words) or all(word.odds < TELLING for word in words):
        return False
    plain = [word for word in words if not word.has_capital]
    n_names = sum(word.has_capital for word in words[1:])
    has_only_links = len(plain) <= 2 and all(word.length <= _MAX_LINK for word in plain)
    if not plain or (n_names and has_only_links):  # `Lord of the Rings`
        return False
    if len(plain) <= n_names and not is_whole:
        return False
    if is_whole or len(words) > _MAX_TERM or (is_set_off and len(words) > 1):
        return True
    return len(words) > 1 and not any(word.is_known or word.has_capital for word in words)


def _best_stretches(scores: list[float], costs: list[float]) -> list[tuple[int, int]]:
    """Viterbi's search with two states. `costs` has a value before each score, and one after the last."""
    # Each state's best score so far, and the stretches that its path has closed.
    polish, foreign, first = 0.0, -float("inf"), 0
    polish_path: list[tuple[int, int]] = []
    foreign_path = polish_path
    for place, cost in enumerate(costs):
        if foreign - cost > polish:
            polish, polish_path = foreign - cost, [*foreign_path, (first, place)]
        elif polish - cost > foreign:
            foreign, foreign_path, first = polish - cost, polish_path, place
        if place < len(scores):
            foreign += scores[place]
    return polish_path
