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


Piece = tuple[int, int, Entry]
"""Start and end in the untouched chunk, and the entry."""


def cut_chunks(chunks: list[str], analyser: Analyser) -> Iterator[list[Piece]]:
    """Each chunk's pieces."""
    normalised = [normalise(chunk) for chunk in chunks]
    stretches = [_stretches(form) for form, _ in normalised]
    graphs = iter(analyser.edges([text for own in stretches for text, is_whole in own if not is_whole]))
    for (form, allowed), own in zip(normalised, stretches, strict=True):
        edges: list[Edge] = []
        offset = 0
        for text, is_whole in own:
            graph = [(0, len(text), None)] if is_whole else next(graphs)
            edges += [(start + offset, end + offset, item) for start, end, item in graph] if offset else graph
            offset += len(text)
        yield _pieces(form, edges, allowed) if form else []


def _pieces(form: str, edges: list[Edge], allowed: dict[int, tuple[int, int]] | None) -> list[Piece]:
    starts = {edge[0] for edge in edges}
    if len(starts) == 1 and allowed is None:  # Most chunks are one word.
        return [(0, len(form), Entry(form, tuple([item for _, _, item in edges if item]), ()))]
    starting_at: dict[int, list[Edge]] = {start: [] for start in starts}
    for edge in edges:
        starting_at[edge[0]].append(edge)
    pieces = []
    for start, end in pairwise([*sorted(starts if allowed is None else starts & allowed.keys()), len(form)]):
        entry = Entry(
            form[start:end],
            tuple([item for _, stop, item in starting_at[start] if item and stop == end]),
            tuple([item for _, stop, item in starting_at[start] if item and stop > end]),
        )
        pieces.append((start, end, entry) if allowed is None else (allowed[start][1], allowed[end][0], entry))
    return pieces


def _stretches(form: str) -> list[tuple[str, bool]]:
    """The form in stretches that the dictionary may see, and stretches marked as whole pieces."""
    stretches: list[tuple[str, bool]] = []
    position = 0
    if "@" in form or "." in form[:-1]:
        for address in _ADDRESS.finditer(form):
            start, end = address.span()
            # A closing bracket belongs to an address that opened it.
            end += form[end : end + 1] == ")" and address[0].count("(") > address[0].count(")")
            stretches += [*_safe_stretches(form[position:start]), (form[start:end], True)]
            position = end
    return stretches + _safe_stretches(form[position:])


def _safe_stretches(text: str) -> list[tuple[str, bool]]:
    return [(text, False)] if is_safe(text) else [(run, not is_safe(run)) for run in _SAFE_RUN.findall(text)]
