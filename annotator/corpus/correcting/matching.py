"""Finding a file's sentences in the documents that they were exported from."""

import re
from collections.abc import Iterator
from itertools import pairwise
from urllib.parse import unquote

from annotator.corpus.checking.checks import spells
from annotator.errors import UserError
from annotator.sentences.sentence import Sentence
from annotator.text.characters import VISIBLE
from annotator.text.document import Span

# The export's `sent_id`, and whatever a user has put after it for a part of a split sentence: -3b, -3.2
_SENTENCE_ID = re.compile(r"(.+)-(\d{1,9})[^-]*")


def documents_named(sentence: Sentence) -> list[str]:
    """The ids that its document may have. `newdoc` may be another's, in a file cut from a larger one."""
    match = _SENTENCE_ID.fullmatch(sentence.id)
    if not match:
        return [sentence.document] if sentence.document else []
    names = [match[1], match[1].rpartition("-")[0]]  # The second for a part numbered like -3-1.
    return [unquote(name) for name in names if name]


class Matcher:
    """Gives each token of one document's edited sentences its span in the text."""

    def __init__(self, text: str, stored: list[Sentence]) -> None:
        self._text, self._stored = text, stored
        self._tokens = {token.start: token for sentence in stored for token in sentence.tokens}
        self._next_start = {token.end: after.start for token, after in pairwise(self._tokens.values())}
        self._ends = {sentence.span[1] for sentence in stored}
        self._shift = 0  # Since the export, other corrections may have renumbered the sentences.

    def match(self, sentences: list[Sentence]) -> None:
        """Together they must cover whole stored sentences, each once."""
        end = None
        for sentence in sentences:
            if end is None or end in self._ends:
                spans = self._find(sentence, end)
            elif len(spans := self._spans(sentence, end)) < len(sentence.tokens):
                raise self._mismatch(sentence, spans, end, "; the sentence before it stops short of its end")
            for token, span in zip(sentence.tokens, spans, strict=True):
                token.start, token.end = span
            end = sentence.span[1]
        if end is not None and end not in self._ends:
            raise UserError(
                f"{sentences[-1].place}: the stored sentence goes on with {self._excerpt(end)}. "
                "Give all of it, as one sentence or several"
            )
        for one, other in pairwise(sorted(sentences, key=lambda sentence: sentence.span)):
            if other.span[0] < one.span[1]:
                raise UserError(f"{other.place}: these words are also in the sentence at {one.place}")

    def _find(self, sentence: Sentence, last_end: int | None) -> list[Span]:
        match = _SENTENCE_ID.fullmatch(sentence.id)
        number = int(match[2]) if match else None
        best: tuple[list[Span], int] | None = None
        for start, found_number in self._candidates(number, last_end):
            spans = self._spans(sentence, start)
            if len(spans) == len(sentence.tokens):
                if number and found_number:
                    self._shift = found_number - number
                return spans
            if best is None or len(spans) > len(best[0]) + 1:
                best = spans, start
        raise self._mismatch(sentence, *(best or ([], 0)))

    def _candidates(self, number: int | None, last_end: int | None) -> Iterator[tuple[int, int | None]]:
        """Where a sentence may start, the likeliest first, with the number of the stored sentence there."""
        expected = number + self._shift if number else 0
        if 1 <= expected <= len(self._stored):
            yield self._stored[expected - 1].span[0], expected
        if last_end is not None:
            yield last_end, None
        for sentence in sorted(self._stored, key=lambda sentence: abs(sentence.number - expected)):
            yield sentence.span[0], sentence.number

    def _spans(self, sentence: Sentence, position: int) -> list[Span]:
        """The spans of as many of its tokens as spell the text from there on."""
        spans = []
        for token in sentence.tokens:
            start = self._start_from(position)
            end = self._end_of(token.form, start)
            if end is None:
                break
            spans.append((start, end))
            position = end
        return spans

    def _start_from(self, position: int) -> int:
        if position in self._tokens:
            return position
        if position in self._next_start:
            return self._next_start[position]
        visible = VISIBLE.search(self._text, position)
        return visible.start() if visible else len(self._text)

    def _end_of(self, form: str, start: int) -> int | None:
        stored = self._tokens.get(start)
        if stored and stored.form == form:
            return stored.end
        if self._text.startswith(form, start):
            return start + len(form)
        if stored and stored.form[:1] != form[:1]:
            return None
        # In the text it may have separate accents, invisible characters or a line break.
        ends = range(start + 1, min(start + 3 * min(len(form), 128) + 16, len(self._text)) + 1)
        return next((end for end in ends if spells(self._text[start:end], form)), None)

    def _mismatch(self, sentence: Sentence, spans: list[Span], start: int, hint: str = "") -> UserError:
        return UserError(
            f"{sentence.place}: it does not spell the stored text. Word {len(spans) + 1} is "
            f"{sentence.tokens[len(spans)].form[:60]!r}, where the text has "
            f"{self._excerpt(spans[-1][1] if spans else start)}{hint}"
        )

    def _excerpt(self, start: int) -> str:
        excerpt = " ".join(self._text[start : start + 40].split())
        return repr(excerpt) if excerpt else "ended"
