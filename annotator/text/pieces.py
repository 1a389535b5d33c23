"""Cuts a chunk of text between spaces into pieces: the finest split that the dictionary allows."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from annotator.text.characters import normalise
from annotator.text.dictionary import MAX_CHUNK, Analyser, Analysis, Edge, is_safe

# A web or e-mail address, less any punctuation that follows it. Every repetition is bounded, and a match
# starts only where a word does, so the search takes linear time.
_ADDRESS = re.compile(
    r"(?<![\w.+-])(?:(?:(?:https?|ftp)://|www\.)[\w.~:/?#@!$&'*+,;=%()\[\]-]{0,2000}[\w/=#]"
    r"|[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8})",
    re.IGNORECASE,
)
_SAFE_RUN = re.compile(rf"\w{{1,{MAX_CHUNK}}}|.", re.DOTALL)


class Entry(NamedTuple):
    """A piece as the dictionary sees it."""

    form: str
    analyses: tuple[Analysis, ...]
    longer: tuple[Analysis, ...]
    """Analyses of the longer segments that would start with this piece: `coś` for the `co` of `coś`."""


def cut_chunk(chunk: str, analyser: Analyser) -> list[tuple[int, int, Entry]]:
    """Each piece's start and end in the untouched chunk, and its entry."""
    form, allowed = normalise(chunk)
    if not form:
        return []
    starting_at: dict[int, list[Edge]] = {}
    for edge in _edges(form, analyser):
        starting_at.setdefault(edge[0], []).append(edge)
    cuts = sorted({0, len(form), *(cut for cut in starting_at if allowed is None or cut in allowed)})
    pieces = []
    for start, end in pairwise(cuts):
        edges = starting_at.get(start, [])
        entry = Entry(
            form[start:end],
            tuple([analysis for _, stop, analysis in edges if analysis and stop == end]),
            tuple([analysis for _, stop, analysis in edges if analysis and stop > end]),
        )
        pieces.append((start, end, entry) if allowed is None else (allowed[start][1], allowed[end][0], entry))
    return pieces


def _edges(form: str, analyser: Analyser) -> Iterator[Edge]:
    position = 0
    if "@" in form or "." in form[:-1]:
        for address in _ADDRESS.finditer(form):
            start, end = address.span()
            # A closing bracket belongs to an address that opened it.
            end += form[end : end + 1] == ")" and address[0].count("(") > address[0].count(")")
            yield from _dictionary_edges(form[position:start], position, analyser)
            yield start, end, None
            position = end
    yield from _dictionary_edges(form[position:], position, analyser)


def _dictionary_edges(text: str, offset: int, analyser: Analyser) -> Iterator[Edge]:
    for run in [text] if is_safe(text) else _SAFE_RUN.findall(text):
        edges: list[Edge] = analyser.edges(run) if is_safe(run) else [(0, len(run), None)]
        yield from ((start + offset, end + offset, item) for start, end, item in edges) if offset else edges
        offset += len(run)
