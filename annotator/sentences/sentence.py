"""A sentence, whether it comes from a treebank, a model or a corpus."""

from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

from annotator.text.document import Span
from annotator.trees import entities, hybrid


@dataclass(slots=True)
class Token:
    """One segment. Its fields are the token table's columns. None stands for a value that is not given."""

    form: str
    """The column `token`."""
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
    """What CoNLL-U's MISC holds besides the other fields."""
    normal: str | None = None
    tag_confidence: float | None = None
    head_confidence: float | None = None
    corrected: bool | None = None
    start: int = 0
    """With `end`, its place in a text, if it has one."""
    end: int = 0

    @property
    def span(self) -> Span:
        return self.start, self.end


@dataclass(slots=True)
class Sentence:
    tokens: list[Token] = field(default_factory=list)
    id: str = ""
    """As a treebank gives it."""
    document: str | None = None
    paragraph: int = 0
    """With `number`, counted from 1 within the document. Only the token table gives them."""
    number: int = 0
    starts_document: bool = False
    starts_paragraph: bool = False
    has_spacing: bool = True
    """False where a file does not say which tokens were written together."""
    phrases: hybrid.Node | None = None
    """A constituency tree as its file has it: a phrase's position is 0, and every edge keeps its label."""
    multiword: tuple[tuple[int, int, str], ...] = ()
    """CoNLL-U's ranges: the first position, the last, and the form."""
    comments: dict[str, str] = field(default_factory=dict)
    genre: str = ""
    place: str = field(default="", compare=False)
    """Where it comes from, for messages."""

    def column(self, name: str) -> list[Any]:
        """The tokens' values in a column of the token table."""
        if name == "position":
            return list(range(1, len(self.tokens) + 1))
        return list(map(attrgetter(field_of(name)), self.tokens))

    def has(self, column: str) -> bool:
        return any(value is not None for value in self.column(column))

    @property
    def span(self) -> Span:
        return self.tokens[0].start, self.tokens[-1].end

    @property
    def text(self) -> str:
        """Its tokens on one line, with single spaces."""
        return self.layout()[0]

    def layout(self) -> tuple[str, list[Span]]:
        """Its `text`, and each token's span in that."""
        parts, spans, start = [], [], 0
        for token in self.tokens:
            spans.append((start, start + len(token.form)))
            parts.append(token.form + " " if token.space_after else token.form)
            start += len(parts[-1])
        return "".join(parts).removesuffix(" "), spans

    def tree(self) -> hybrid.Node:
        """The hybrid tree of its heads and spines. Raises ValueError unless they make one."""
        if any(token.head is None for token in self.tokens):
            raise ValueError("a token has no head")
        return hybrid.decode(*map(self.column, ("head", "relation", "spine", "attach_to", "attach_height")))

    def entities(self) -> list[entities.Entity]:
        """Raises ValueError for a malformed label."""
        return entities.to_spans(self.column("ne"))


def field_of(column: str) -> str:
    return "form" if column == "token" else column
