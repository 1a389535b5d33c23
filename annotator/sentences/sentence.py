"""A gold sentence, whatever file it came from."""

from dataclasses import dataclass, field
from typing import Any

from annotator.text.document import Span
from annotator.trees.hybrid import Node


@dataclass(slots=True)
class Token:
    """One segment. None stands for a value that the treebank does not give."""

    form: str
    space_after: bool = True
    lemma: str | None = None
    tag: str | None = None
    upos: str | None = None
    feats: str | None = None
    head: int | None = None
    relation: str | None = None
    ud_head: int | None = None
    ud_relation: str | None = None
    spine: str | None = None
    attach_to: str | None = None
    attach_height: int | None = None
    ne: str | None = None
    misc: str = ""
    """What CoNLL-U's MISC holds besides the fields above."""


@dataclass(slots=True)
class Sentence:
    """Tokens with their place in the treebank.

    `has_spacing` is false where the file does not say which tokens were written together. `phrases` is a
    constituency tree as its file has it: a phrase's position is 0, and every edge keeps its label.
    """

    tokens: list[Token] = field(default_factory=list)
    id: str = ""
    document: str | None = None
    starts_document: bool = False
    starts_paragraph: bool = False
    has_spacing: bool = True
    phrases: Node | None = None
    multiword: tuple[tuple[int, int, str], ...] = ()
    """CoNLL-U's ranges: the first position, the last, and the form."""
    comments: dict[str, str] = field(default_factory=dict)
    genre: str = ""
    place: str = field(default="", compare=False)
    """Its file and its place there, for messages."""

    def column(self, name: str) -> list[Any]:
        return [getattr(token, name) for token in self.tokens]

    def layout(self) -> tuple[str, list[Span]]:
        """The sentence's text, and each token's span in it."""
        parts, spans, start = [], [], 0
        for token in self.tokens:
            spans.append((start, start + len(token.form)))
            parts.append(token.form + " " * token.space_after)
            start += len(parts[-1])
        return "".join(parts).removesuffix(" "), spans
