"""How words with a given ending inflect: a table learnt from the dictionary's paradigms."""

from functools import cache
from math import exp
from typing import NamedTuple

from annotator.text.tagset import expand
from annotator.text.unknown.tables import table

LONGEST_ENDING = 7
STEPS = 2
"""The table holds a probability as this many times its negative logarithm."""


class Analogy(NamedTuple):
    """One way to read an ending: `cie` of a locative stands for the lemma's `t`."""

    dropped: str
    added: str
    tags: str
    """With dots between alternatives."""


def ending_key(ending: str, *, is_name: bool) -> str:
    """Names have endings of their own in the table, marked with a star."""
    return "*" + ending if is_name else ending


def analogies_of(word: str, *, is_name: bool) -> list[tuple[Analogy, float]]:
    """Those of a lower-case word's longest ending in the table, each with its probability."""
    endings = table("endings")
    for length in range(min(len(word) - 1, LONGEST_ENDING), 0, -1):
        if row := endings.get(ending_key(word[-length:], is_name=is_name)):
            return _read_row(row)
    return []


def tags_for(form: str, lemma: str) -> tuple[str, ...]:
    """The tags of words that end like the form and have a lemma like this one."""
    word = form.lower()
    tags = {
        tag
        for analogy, _ in analogies_of(word, is_name=lemma[0].isupper())
        if word.removesuffix(analogy.dropped) + analogy.added == lemma.lower()
        for tag in expand(analogy.tags)
    }
    return tuple(sorted(tags))


@cache
def _read_row(row: str) -> list[tuple[Analogy, float]]:
    cells = row.split()
    return [
        (_analogy(number), exp(-int(cost) / STEPS))
        for number, cost in zip(cells[::2], cells[1::2], strict=True)
    ]


@cache
def _analogy(number: str) -> Analogy:
    return Analogy(*table("analogies")[number].split(" "))


def log_count(lemma: str) -> int:
    """The logarithm of the count in KWJP and NKJP of a name, or of a lemma that the dictionary lacks."""
    return int(count) if (count := table("lemmas-in-use").get(lemma)) else 0
