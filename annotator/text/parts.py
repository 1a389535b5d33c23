"""Cuts documents into parts of bounded size and groups those into blocks.

Where a document is cut depends on that document alone, so its annotation does not depend on its neighbours.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from heapq import merge
from itertools import chain

from annotator.text.characters import GAP, VISIBLE, Gap, gap_kind
from annotator.text.document import Document, Span
from annotator.text.layout.breaks import BOUNDARY, Break, find_breaks
from annotator.text.spelling.markup import first_shown

PART_CHARACTERS = 100_000

# The end of a long word and a full stop before a capital: hardly ever an abbreviation.
_SURE_SENTENCE_END = re.compile(r"[^\W\d]{7}[.!?](?=\s+[A-ZĆŁŚŹŻ])")


@dataclass(frozen=True, slots=True)
class Part:
    """A stretch of a document that no sentence crosses. White space at a cut goes with the later part."""

    document: Document
    start: int
    end: int
    sentences: list[list[Span]] | None
    is_sentence: bool = False
    breaks: Sequence[Break] = ()
    """Its line breaks that are not the usual ones, as the whole document's layout shows them."""

    @property
    def text(self) -> str:
        return self.document.text[self.start : self.end]


def blocks(documents: Iterable[Document], n_characters: int) -> Iterator[list[Part]]:
    """Consecutive parts, about `n_characters` at a time."""
    block: list[Part] = []
    size = 0
    for document in documents:
        for part in _parts(document):
            block.append(part)
            size += part.end - part.start
            if size >= n_characters:
                yield block
                block, size = [], 0
    if block:
        yield block


def _free_parts(document: Document, start: int, stop: int, *, is_sentence: bool = False) -> Iterator[Part]:
    text = document.text
    breaks = find_breaks(text) if document.line_breaks == "auto" else []
    least_gap = Gap.LINE if document.line_breaks in ("paragraphs", "sentences") else Gap.PARAGRAPH
    while first := first_shown(text, start, stop):
        low, high = first.start() + PART_CHARACTERS // 2, first.start() + PART_CHARACTERS
        end = stop
        if stop > high:
            end = _best_cut(text, low, high, least_gap, dict(_between(breaks, low, high + 1)))
        yield Part(document, start, end, None, is_sentence, _between(breaks, start, end))
        start = end


def _between(breaks: list[Break], start: int, end: int) -> list[Break]:
    return breaks[bisect_left(breaks, (start,)) : bisect_left(breaks, (end,))]


def _best_cut(text: str, low: int, high: int, least_gap: Gap, odds: dict[int, float]) -> int:
    last_gap = high
    for gap in GAP.finditer(text, low, high):
        if gap.start() > low and VISIBLE.match(text, gap.start() - 1):
            is_usual_end = gap[0] != " " and gap.end() not in odds and gap_kind(gap[0]) >= least_gap
            if is_usual_end or odds.get(gap.end()) == BOUNDARY:
                return gap.start()
            last_gap = gap.start()
    sentence_end = _SURE_SENTENCE_END.search(text, low, high)
    return sentence_end.end() if sentence_end else last_gap


def _check_spans(document: Document) -> None:
    sentences = [segments for segments in document.sentences or [] if segments]
    wholes = ((segments[0][0], segments[-1][1]) for segments in sentences)
    for spans in (chain.from_iterable(sentences), merge(wholes, map(tuple, document.unsegmented))):
        last_end = 0
        for start, end in spans:
            if not last_end <= start <= end <= len(document.text):
                raise ValueError(
                    f"document {document.id}: the span ({start}, {end}) overlaps the one before it, is "
                    f"out of order, or lies outside the text's {len(document.text)} characters"
                )
            last_end = end


def _parts(document: Document) -> Iterator[Part]:
    if document.has_sentences:
        _check_spans(document)
    text, start, end = document.text, 0, 0
    given = [(segments[0][0], segments[-1][1], segments) for segments in document.sentences or [] if segments]
    sentences: list[list[Span]] = []
    for first, last, segments in merge(given, ((*span, []) for span in document.unsegmented)):
        has_free_text = first_shown(text, end, first)
        if sentences and (has_free_text or not segments or last - start > PART_CHARACTERS):
            yield Part(document, start, end, sentences)
            start, sentences = end, []
        if has_free_text:
            stop = start + len(text[start:first].rstrip())
            yield from _free_parts(document, start, stop)
            start = stop
        if segments:
            sentences.append(segments)
        else:
            yield from _free_parts(document, start, last, is_sentence=True)
            start = last
        end = last
    if sentences:
        stop = end if first_shown(text, end, len(text)) else len(text)
        yield Part(document, start, stop, sentences)
        start = stop
    yield from _free_parts(document, start, len(text))
