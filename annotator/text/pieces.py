"""Cuts a chunk of text between spaces into pieces: the finest split that the dictionary allows."""

from collections.abc import Iterator
from typing import NamedTuple

from annotator.kernels.preparing import pieces_of
from annotator.text.characters import normalise
from annotator.text.dictionary import Analyser, Analysis, Edge
from annotator.text.stretches import OPAQUE, TEXT, Stretch, is_ordinary, stretches_of


class Entry(NamedTuple):
    """A piece as the dictionary sees it."""

    form: str
    analyses: tuple[Analysis, ...]
    longer: tuple[Analysis, ...]
    """Analyses of the longer segments that would start with this piece: `coś` for the `co` of `coś`."""


Piece = tuple[int, int, Entry, bool]
"""Start and end in the untouched chunk, the entry, and whether a segment must begin here."""


def cut_chunks(chunks: list[str], analyser: Analyser) -> Iterator[list[Piece]]:
    """Each chunk's pieces."""
    normalised = [normalise(chunk) for chunk in chunks]
    stretches = [None if is_ordinary(form) else stretches_of(form, analyser) for form, _ in normalised]
    texts = []
    for (form, _), own in zip(normalised, stretches, strict=True):
        if own is None:
            texts.append(form)
        else:
            texts += [text for text, kind, _ in own if kind != OPAQUE]
    graphs = iter(analyser.edges(texts))
    for (form, allowed), own in zip(normalised, stretches, strict=True):
        if own is None:
            yield pieces_of(Entry, form, next(graphs), allowed, ())
        else:
            edges, openings = _joined(own, graphs)
            yield pieces_of(Entry, form, edges, allowed, openings) if form else []


def _joined(stretches: list[Stretch], graphs: Iterator[list[Edge]]) -> tuple[list[Edge], set[int]]:
    """One graph for a chunk's stretches, and the offsets at which a segment must begin."""
    edges: list[Edge] = []
    openings = set()
    offset = 0
    for text, kind, begins_segment in stretches:
        graph = [] if kind == OPAQUE else next(graphs)
        if kind != TEXT:
            graph = [edge for edge in graph if edge[:2] == (0, len(text))] or [(0, len(text), None)]
        edges += [(start + offset, end + offset, item) for start, end, item in graph]
        if begins_segment:
            openings.add(offset)
        offset += len(text)
    return edges, openings
