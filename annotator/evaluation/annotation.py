"""The one form that gold and predictions take, so that any two can be compared.

Spans count visible characters from the start of the file, as `udeval` does. So they are the same however a
text was cut into documents, sentences and segments, whatever its spacing and its Unicode normal form.
"""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate, pairwise

from annotator.errors import UserError
from annotator.sentences.sentence import Sentence, Token
from annotator.text.document import Span
from annotator.trees.entities import to_spans

EntitySpan = tuple[int, int, str]


@dataclass(slots=True)
class Placed:
    """A sentence with the span of each token. `name` says where it is, for messages."""

    name: str
    tokens: list[Token]
    spans: list[Span]


@dataclass
class Annotation:
    """`entities` is for gold that has spans and no tokens. `confidences` maps a column to values by span."""

    characters: str
    sentences: list[Placed] = field(default_factory=list)
    entities: list[EntitySpan] | None = None
    confidences: dict[str, dict[Span, float]] = field(default_factory=dict)

    @classmethod
    def of(cls, sentences: Iterable[Sentence], source: str) -> "Annotation":
        characters: list[str] = []
        placed, end = [], 0
        for number, sentence in enumerate(sentences, 1):
            forms = [visible(token.form) for token in sentence.tokens]
            bounds = list(accumulate(map(len, forms), initial=end))
            name = f"{source}, sentence {sentence.id or number}"
            placed.append(Placed(name, sentence.tokens, list(pairwise(bounds))))
            characters += forms
            end = bounds[-1]
        return cls("".join(characters), placed)

    def tokens(self) -> Iterator[tuple[Placed, Token, Span]]:
        for sentence in self.sentences:
            for token, span in zip(sentence.tokens, sentence.spans, strict=True):
                yield sentence, token, span

    def has(self, column: str) -> bool:
        if column == "ne" and self.entities is not None:
            return True
        return any(getattr(token, column) is not None for _, token, _ in self.tokens())

    def unknown(self, column: str) -> set[int]:
        """The characters of the tokens that have no value in a column."""
        spans = (span for _, token, span in self.tokens() if getattr(token, column) is None)
        return {offset for span in spans for offset in range(*span)}

    def entity_spans(self) -> list[EntitySpan]:
        if self.entities is not None:
            return self.entities
        found = []
        for sentence in self.sentences:
            try:
                entities = to_spans(token.ne for token in sentence.tokens)
            except ValueError as error:
                raise UserError(f"{sentence.name}: {error}") from error
            spans = sentence.spans
            found += [(spans[entity.start][0], spans[entity.end - 1][1], entity.type) for entity in entities]
        return found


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
