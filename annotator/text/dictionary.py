"""Morfeusz's analyses, and the stand-in for languages that have no dictionary."""

import re
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple, Protocol

from annotator.kernels.preparing import GraphReader, can_read_in_place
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
        self._reader = GraphReader(Analysis, partial(_reading, self._resolver))
        self.reads_in_place = can_read_in_place(self._morfeusz.analyse("Łukasz miałem kota"))
        """Whether the results are read past the binding, which is twice as fast."""

    def edges(self, chunks: list[str]) -> list[list[Edge]]:
        # One call for many chunks gives the same graphs as a call for each, in half the time.
        result: list[list[Edge]] = []
        for first in range(0, len(chunks), _CHUNKS_IN_A_CALL):
            batch = chunks[first : first + _CHUNKS_IN_A_CALL]
            result += self._reader.graphs(self._morfeusz.analyse(" ".join(batch)), batch, self.reads_in_place)
        return result

    def knows(self, form: str) -> bool:
        """Whether the dictionary has an analysis of the whole form."""
        return bool(analyses_of(self, form))

    def tags(self) -> frozenset[str]:
        written = map(self._resolver.getTag, range(self._resolver.getTagsCount()))
        tags = (tag for item in filter(None, written) for tag in expand(item))
        return frozenset(tags) - _INTERNAL_TAGS


def _reading(resolver: Any, tag: int, name: int, labels: int) -> Reading:
    qualifiers = set(re.findall("[^,|]+", resolver.getLabelsAsUnicode(labels)))
    return Reading(
        tags=expand(resolver.getTag(tag)),
        names=tuple(re.findall("[^|]+", resolver.getName(name))),
        rank=2 if qualifiers & _MARGINAL_QUALIFIERS else int(bool(qualifiers)),
    )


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
