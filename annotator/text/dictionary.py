"""Morfeusz's analyses, and the stand-in for languages that have no dictionary."""

import re
from dataclasses import dataclass
from functools import cache
from sys import intern
from typing import NamedTuple, Protocol

from annotator.text.tagset import expand

# Morfeusz overflows its stack on thousands of dots and exhausts memory on thousands of digits.
MAX_CHUNK = 128
_CHUNKS_IN_A_CALL = 200

_MARGINAL_QUALIFIERS = frozenset(["daw.", "przest.", "rzad.", "środ.", "gwar.", "indyw."])
_INTERNAL_TAGS = frozenset(["sp", "naj", "nie", "prefa", "prefs"])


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
    is_polish: bool
    """Whether Morfeusz is behind it, so that what is known of Polish words applies."""

    def edges(self, chunks: list[str]) -> list[list[Edge]]:
        """Every possible segment of each safe chunk: start, end, and analysis if known."""
        ...


class Dictionary:
    """Morfeusz 2 with the SGJP dictionary. It cannot be pickled: make one in each process."""

    is_polish = True

    def __init__(self) -> None:
        import morfeusz2  # Only models with a dictionary need it.

        self._owner = morfeusz2.Morfeusz(generate=False)
        self.id = str(self._owner.dict_id())
        # The low-level object gives ids in place of strings, and is nearly twice as fast.
        self._morfeusz = self._owner._morfeusz_obj
        self._resolver = self._morfeusz.getIdResolver()
        self._readings: dict[tuple[int, int, int], Reading] = {}

    def edges(self, chunks: list[str]) -> list[list[Edge]]:
        # One call for many chunks gives the same graphs as a call for each, in half the time.
        result: list[list[Edge]] = []
        for first in range(0, len(chunks), _CHUNKS_IN_A_CALL):
            result += self._edges(chunks[first : first + _CHUNKS_IN_A_CALL])
        return result

    def _edges(self, chunks: list[str]) -> list[list[Edge]]:
        result: list[list[Edge]] = [[] for _ in chunks]
        places = {0: (0, 0)}  # Each node's chunk, and its offset there.
        last_nodes = (-1, -1)
        for item in self._morfeusz.analyse(" ".join(chunks)):
            nodes = (item.startNode, item.endNode)
            if nodes != last_nodes:
                last_nodes = nodes
                index, start = places[nodes[0]]
                end = start + len(item._orth)
                places[nodes[1]] = (index, end) if end < len(chunks[index]) else (index + 1, 0)
                edges = result[index]
            key = (item.tagId, item.nameId, item.labelsId)
            if not key[0]:
                edges.append((start, end, None))
                continue
            lemma = item._lemma
            # Homonyms are told apart by a suffix, as in kot:Sm1, but a lemma such as :) is all its own.
            if ":" in lemma and lemma[0].isalnum():
                lemma = lemma.partition(":")[0]
            reading = self._readings.get(key) or self._add_reading(key)
            edges.append((start, end, tuple.__new__(Analysis, (intern(lemma), reading))))
        return result

    def knows(self, form: str) -> bool:
        """Whether the dictionary has an analysis of the whole form."""
        return bool(analyses_of(self, form))

    def tags(self) -> frozenset[str]:
        written = map(self._resolver.getTag, range(self._resolver.getTagsCount()))
        tags = (tag for item in filter(None, written) for tag in expand(item))
        return frozenset(tags) - _INTERNAL_TAGS

    def _add_reading(self, key: tuple[int, int, int]) -> Reading:
        tag, name, labels = key
        qualifiers = set(re.findall("[^,|]+", self._resolver.getLabelsAsUnicode(labels)))
        reading = self._readings[key] = Reading(
            tags=expand(self._resolver.getTag(tag)),
            names=tuple(re.findall("[^|]+", self._resolver.getName(name))),
            rank=2 if qualifiers & _MARGINAL_QUALIFIERS else int(bool(qualifiers)),
        )
        return reading


class NoDictionary:
    """Offers a cut wherever letters, digits and other characters meet, and knows no word."""

    is_polish = False

    def edges(self, chunks: list[str]) -> list[list[Edge]]:
        return [[(*run.span(), None) for run in re.finditer(r"[^\W\d_]+|\d+|.", chunk)] for chunk in chunks]


def is_safe(chunk: str) -> bool:
    """Whether Morfeusz may see the chunk. It prints a warning for each U+FFFD and rejects surrogates."""
    return 0 < len(chunk) <= MAX_CHUNK and "\ufffd" not in chunk and chunk.isprintable() and " " not in chunk


def analyses_of(analyser: Analyser, form: str) -> tuple[Analysis, ...]:
    """The analyses of a form as one segment."""
    edges = analyser.edges([form])[0] if is_safe(form) else []
    return tuple(analysis for start, end, analysis in edges if analysis and end - start == len(form))


@cache
def polish_tags() -> frozenset[str]:
    """Every tag of the installed dictionary's tagset."""
    return Dictionary().tags()


@cache
def dictionary_id() -> str:
    """The name and version of the installed dictionary."""
    return Dictionary().id
