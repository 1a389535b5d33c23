"""The one form that gold and predictions take, so that any two can be compared.

Spans count visible characters from the start of the file, as `udeval` does. So they are the same however a
text was cut into documents, sentences and segments, whatever its spacing and its Unicode normal form.
"""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

from annotator.errors import UserError
from annotator.sentences.sentence import Sentence, Token
from annotator.text.document import Span

EntitySpan = tuple[int, int, str]


class GoldName(NamedTuple):
    form: str
    base: str


@dataclass
class Annotation:
    """`entities` is for gold that has spans and no tokens."""

    characters: str
    sentences: list[Sentence] = field(default_factory=list)
    entities: list[EntitySpan] | None = None
    names: dict[EntitySpan, GoldName] = field(default_factory=dict)
    """The entities of a gold file whose base forms are known."""
    polish: bool = True
    """Whether predictions come from a model with the dictionary."""

    @classmethod
    def of(cls, sentences: Iterable[Sentence], source: str) -> "Annotation":
        """Gives each of the sentences its `place`, and their tokens their spans."""
        placed, characters, end = list(sentences), [], 0
        for number, sentence in enumerate(placed, 1):
            sentence.place = f"{source}, sentence {sentence.id or number}"
            for token in sentence.tokens:
                characters.append(visible(token.form))
                token.start, token.end = end, end + len(characters[-1])
                end = token.end
        return cls("".join(characters), placed)

    def tokens(self) -> Iterator[tuple[Sentence, Token, Span]]:
        return ((sentence, token, token.span) for sentence in self.sentences for token in sentence.tokens)

    def has(self, column: str) -> bool:
        if column == "ne" and self.entities is not None:
            return True
        return any(getattr(token, column) is not None for _, token, _ in self.tokens())

    def values(self, column: str) -> dict[Span, Any]:
        """A column's values by span, where there are any."""
        values = ((span, getattr(token, column)) for _, token, span in self.tokens())
        return {span: value for span, value in values if value is not None}

    def unknown(self, column: str) -> set[int]:
        """The characters of the tokens that have no value in a column."""
        spans = (span for _, token, span in self.tokens() if getattr(token, column) is None)
        return {offset for span in spans for offset in range(*span)}

    def entity_spans(self) -> list[EntitySpan]:
        if self.entities is not None:
            return self.entities
        return [span for sentence in self.sentences for span in entity_spans_of(sentence)]


def entity_spans_of(sentence: Sentence) -> list[EntitySpan]:
    try:
        entities = sentence.entities()
    except ValueError as error:
        raise UserError(f"{sentence.place}: {error}") from error
    tokens = sentence.tokens
    return [(tokens[item.start].start, tokens[item.end - 1].end, item.type) for item in entities]


def visible(text: str) -> str:
    return "".join(map(_visible, text))


def visible_offsets(text: str, start: int) -> list[int]:
    """For each offset into a text, its end included, `start` plus the visible characters before it."""
    return list(accumulate(map(len, map(_visible, text)), initial=start))


@cache
def _visible(character: str) -> str:
    # Decomposed, because unlike composition that works one character at a time.
    if character.isspace() or unicodedata.category(character) in ("Cc", "Cf"):
        return ""
    return unicodedata.normalize("NFD", character)
