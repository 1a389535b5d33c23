"""Finding corrected sentences in a document's text, which may have been edited since."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace

from annotator.corpus.correcting.store import Correction
from annotator.sentences.sentence import Token
from annotator.text.document import Document, Span

_CONTEXT_CHARS = 80
_ENDS_SENTENCE = re.compile(r"""(^|\n|[.!?…:][\s"'”»)]*)\s*$""")


@dataclass(frozen=True)
class Placed:
    correction: Correction
    spans: list[Span]

    @property
    def span(self) -> Span:
        return self.spans[0][0], self.spans[-1][1]


def correction_in(text: str, tokens: list[Token], columns: list[str]) -> Correction:
    before, after = _context(text, tokens[0].start, tokens[-1].end)
    return Correction(before, text[tokens[0].start : tokens[-1].end], after, columns, tokens)


def find(correction: Correction, text: str) -> Placed | None:
    """Where the sentence stands with the same words, and still as a sentence of its own."""
    own = Placed(correction, [token.span for token in correction.tokens])
    start, end = own.span
    if text[start:end] == correction.text and _context(text, start, end) == (
        correction.before,
        correction.after,
    ):
        return own
    found = [(fit, placed) for placed in _occurrences(correction, text) if (fit := _fit(placed, text))]
    best = max(found, key=lambda pair: (pair[0], -abs(pair[1].span[0] - start)), default=None)
    return best[1] if best else None


def place(corrections: list[Correction], text: str) -> list[Placed]:
    """Those that fit, in text order. Of two that overlap, the newer."""
    kept: list[Placed] = []
    for correction in reversed(corrections):
        if (placed := find(correction, text)) and not overlaps(placed.span, kept):
            kept.insert(bisect_left(kept, placed.span, key=lambda each: each.span), placed)
    return kept


def overlaps(span: Span, placed: list[Placed]) -> bool:
    """`placed` are in text order."""
    n_before = bisect_left(placed, span[1], key=lambda each: each.span[0])
    return n_before > 0 and placed[n_before - 1].span[1] > span[0]


def with_given(document: Document, placed: list[Placed]) -> Document:
    """The document for a model that is to keep the corrected sentences and their segments."""
    if not placed:
        return document
    own = [
        each for each in document.sentences or [] if each and not overlaps((each[0][0], each[-1][1]), placed)
    ]
    return replace(
        document,
        sentences=sorted([*own, *(each.spans for each in placed)]),
        unsegmented=tuple(span for span in document.unsegmented if not overlaps(span, placed)),
    )


def _context(text: str, start: int, end: int) -> tuple[str, str]:
    return text[max(start - _CONTEXT_CHARS, 0) : start], text[end : end + _CONTEXT_CHARS]


def _occurrences(correction: Correction, text: str) -> Iterator[Placed]:
    """With any white space, as the text may have been wrapped anew."""
    first, done, pattern = correction.tokens[0].start, 0, ""
    for token in correction.tokens:
        start, end = token.start - first, token.end - first
        if done:  # Markup may stand between tokens.
            pattern += (
                "".join(rf"\s*{re.escape(part)}" for part in correction.text[done:start].split()) + r"\s*"
            )
        pattern += "(" + r"\s+".join(map(re.escape, correction.text[start:end].split())) + ")"
        done = end
    for match in re.finditer(pattern, text):
        yield Placed(correction, [match.span(number + 1) for number in range(len(correction.tokens))])


def _fit(placed: Placed, text: str) -> int:
    """More, the more of its surroundings are the same; 0 where it has become part of a longer sentence."""
    correction, (before, after) = placed.correction, _context(text, *placed.span)
    n_before = _n_shared(before.split()[::-1], correction.before.split()[::-1])
    n_after = _n_shared(after.split(), correction.after.split())
    begins = n_before or _ENDS_SENTENCE.search(before)
    ends_line = not after.partition("\n")[0].strip()
    ends = (
        n_after
        or ends_line
        or (after[0].isspace() and _ENDS_SENTENCE.search(correction.text[-_CONTEXT_CHARS:]))
    )
    return 1 + n_before + n_after if begins and ends else 0


def _n_shared(words: list[str], others: list[str]) -> int:
    differences = (index for index, pair in enumerate(zip(words, others, strict=False)) if pair[0] != pair[1])
    return next(differences, min(len(words), len(others)))
