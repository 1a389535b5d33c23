"""Morfeusz's analyses, and the stand-in for languages that have no dictionary."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import NamedTuple, Protocol

import morfeusz2

# Morfeusz overflows its stack on thousands of dots and exhausts memory on thousands of digits.
MAX_CHUNK = 128

_MARGINAL_QUALIFIERS = frozenset(["daw.", "przest.", "rzad.", "środ.", "gwar.", "indyw."])


@dataclass(frozen=True, eq=False, slots=True)
class Reading:
    """All of an analysis but its lemma. Equal readings are one object."""

    tags: tuple[str, ...]
    names: tuple[str, ...]
    """Classes of proper name, such as `nazwisko`."""
    rank: int
    """0 with no stylistic qualifier, 2 for archaic, rare or dialectal words, otherwise 1."""


class Analysis(NamedTuple):
    lemma: str
    reading: Reading


Edge = tuple[int, int, Analysis | None]


class Analyser(Protocol):
    def edges(self, chunk: str) -> list[Edge]:
        """Every possible segment of a chunk without white space: start, end, and analysis if known."""
        ...


class Dictionary:
    """Morfeusz 2 with the SGJP dictionary. It cannot be pickled: make one in each process."""

    def __init__(self) -> None:
        self._owner = morfeusz2.Morfeusz(generate=False)
        # The low-level object gives ids in place of strings, and is nearly twice as fast.
        self._morfeusz = self._owner._morfeusz_obj
        self._resolver = self._morfeusz.getIdResolver()
        self._readings: dict[tuple[int, int, int], Reading] = {}

    def edges(self, chunk: str) -> list[Edge]:
        edges: list[Edge] = []
        offsets = {0: 0}
        for item in self._morfeusz.analyse(chunk):
            start = offsets[item.startNode]
            end = offsets[item.endNode] = start + len(item.orth)
            key = (item.tagId, item.nameId, item.labelsId)
            if not key[0]:
                edges.append((start, end, None))
                continue
            reading = self._readings.get(key) or self._add_reading(key)
            lemma = item.lemma
            # Homonyms are told apart by a suffix, as in kot:Sm1, but a lemma such as :) is all its own.
            if ":" in lemma and lemma[0].isalnum():
                lemma = lemma.partition(":")[0]
            edges.append((start, end, Analysis(lemma, reading)))
        return edges

    def knows(self, form: str) -> bool:
        """Whether the dictionary has an analysis of the whole form."""
        return is_safe(form) and bool(analyses_of(self, form))

    def _add_reading(self, key: tuple[int, int, int]) -> Reading:
        tag, name, labels = key
        alternatives = (position.split(".") for position in self._resolver.getTag(tag).split(":"))
        qualifiers = set(re.findall("[^,|]+", self._resolver.getLabelsAsUnicode(labels)))
        reading = self._readings[key] = Reading(
            tags=tuple(map(":".join, product(*alternatives))),
            names=tuple(re.findall("[^|]+", self._resolver.getName(name))),
            rank=2 if qualifiers & _MARGINAL_QUALIFIERS else int(bool(qualifiers)),
        )
        return reading


class NoDictionary:
    """Offers a cut wherever letters, digits and other characters meet, and knows no word."""

    def edges(self, chunk: str) -> list[Edge]:
        return [(*match.span(), None) for match in re.finditer(r"[^\W\d_]+|\d+|.", chunk)]


def is_safe(chunk: str) -> bool:
    """Whether Morfeusz may see the chunk. It prints a warning for each U+FFFD and rejects surrogates."""
    return len(chunk) <= MAX_CHUNK and "\ufffd" not in chunk and chunk.isprintable() and " " not in chunk


def analyses_of(analyser: Analyser, form: str) -> tuple[Analysis, ...]:
    """The analyses of a form as one segment."""
    edges = analyser.edges(form) if is_safe(form) else []
    return tuple(analysis for start, end, analysis in edges if analysis and end - start == len(form))


@cache
def dictionary_id() -> str:
    """The name and version of the installed dictionary."""
    return str(morfeusz2.Morfeusz(generate=False).dict_id())
