"""Cuts documents into parts of bounded size and groups those into blocks.

Where a document is cut depends on that document alone, so its annotation does not depend on its neighbours.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from annotator.text.characters import GAP, VISIBLE, Gap, gap_kind
from annotator.text.document import Document, Span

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

    @property
    def text(self) -> str:
        return self.document.text[self.start : self.end]


def blocks(documents: Iterable[Document], n_characters: int) -> Iterator[list[Part]]:
    """Consecutive parts, about `n_characters` at a time."""
    block: list[Part] = []
    size = 0
    for document in documents:
        for part in _free_parts(document) if document.sentences is None else _segmented_parts(document):
            block.append(part)
            size += part.end - part.start
            if size >= n_characters:
                yield block
                block, size = [], 0
    if block:
        yield block


def _free_parts(document: Document) -> Iterator[Part]:
    text, start = document.text, 0
    while first := VISIBLE.search(text, start):
        limit = first.start() + PART_CHARACTERS
        end = len(text) if len(text) <= limit else _best_cut(text, limit - PART_CHARACTERS // 2, limit)
        yield Part(document, start, end, None)
        start = end


def _best_cut(text: str, low: int, high: int) -> int:
    last_gap = high
    for gap in GAP.finditer(text, low, high):
        if gap.start() > low and VISIBLE.match(text, gap.start() - 1):
            if gap[0] != " " and gap_kind(gap[0]) == Gap.PARAGRAPH:
                return gap.start()
            last_gap = gap.start()
    sentence_end = _SURE_SENTENCE_END.search(text, low, high)
    return sentence_end.end() if sentence_end else last_gap


def _segmented_parts(document: Document) -> Iterator[Part]:
    start = 0
    sentences: list[list[Span]] = []
    for sentence in filter(None, document.sentences or []):
        if sentences and sentence[-1][1] - start > PART_CHARACTERS:
            end = sentences[-1][-1][1]
            yield Part(document, start, end, sentences)
            start, sentences = end, []
        sentences.append(sentence)
    if VISIBLE.search(document.text, start):
        yield Part(document, start, len(document.text), sentences)
