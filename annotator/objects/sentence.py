"""A sentence with its tokens, entities and constituents, linked to one another."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import Any

from annotator.sentences.sentence import Sentence, Token
from annotator.trees import hybrid
from annotator.viewing.picture import svg_file
from annotator.viewing.visible import tree_of


def _label(name: str) -> Any:
    return property(attrgetter(f"labels.{name}"))


@dataclass(eq=False, repr=False)
class TokenView:
    sentence: "SentenceView"
    position: int
    labels: Token

    text = _label("form")
    normal = _label("normal")
    start = _label("start")
    end = _label("end")
    space_after = _label("space_after")
    lemma = _label("lemma")
    tag = _label("tag")
    upos = _label("upos")
    feats = _label("feats")
    relation = _label("relation")
    ud_relation = _label("ud_relation")
    spine = _label("spine")
    ne = _label("ne")
    tag_confidence = _label("tag_confidence")
    head_confidence = _label("head_confidence")

    @property
    def head(self) -> "TokenView | None":
        """The root is its own head, as in spaCy."""
        return self._at(self.labels.head)

    @property
    def ud_head(self) -> "TokenView | None":
        return self._at(self.labels.ud_head)

    @property
    def children(self) -> list["TokenView"]:
        return [token for token in self.sentence if token.labels.head == self.position]

    @property
    def ud_children(self) -> list["TokenView"]:
        return [token for token in self.sentence if token.labels.ud_head == self.position]

    @property
    def subtree(self) -> list["TokenView"]:
        """Itself and all that hangs from it, in text order."""
        found = [self]
        for token in found:
            found += token.children
        return sorted(found, key=attrgetter("position"))

    def _at(self, head: int | None) -> "TokenView | None":
        return None if head is None else self.sentence.tokens[(head or self.position) - 1]

    def __repr__(self) -> str:
        return self.labels.form


@dataclass(eq=False, repr=False)
class _Tokens:
    """Some tokens of one sentence, in text order."""

    tokens: list[TokenView]

    @property
    def sentence(self) -> "SentenceView":
        return self.tokens[0].sentence

    @property
    def start(self) -> int:
        return self.tokens[0].labels.start

    @property
    def end(self) -> int:
        return self.tokens[-1].labels.end

    @property
    def text(self) -> str:
        """As written. A gap between its tokens becomes one space."""
        tokens, text = self.sentence.tokens, self.sentence.document_text
        stretches = hybrid.stretches(token.position for token in self.tokens)
        return " ".join(text[tokens[first - 1].start : tokens[last - 1].end] for first, last in stretches)

    def __len__(self) -> int:
        return len(self.tokens)

    def __iter__(self) -> Iterator[TokenView]:
        return iter(self.tokens)

    def __getitem__(self, index: int | slice) -> Any:
        return self.tokens[index]

    def __repr__(self) -> str:
        return self.text


@dataclass(eq=False, repr=False)
class EntityView(_Tokens):
    type: str
    base: str
    derived: bool


@dataclass(eq=False, repr=False)
class ConstituentView(_Tokens):
    category: str
    head: TokenView
    parent: "ConstituentView | None"
    children: list["ConstituentView"] = field(default_factory=list)


class SentenceView(_Tokens):
    def __init__(
        self, labels: Sentence, document_text: str, entity_rows: Callable[[int], list[dict[str, Any]]]
    ) -> None:
        """`entity_rows` gives the rows of the table of entities for a sentence's number."""
        self.tokens = [TokenView(self, position, token) for position, token in enumerate(labels.tokens, 1)]
        self.labels, self.document_text, self._entity_rows = labels, document_text, entity_rows

    number = _label("number")
    paragraph = _label("paragraph")

    @property
    def root(self) -> TokenView | None:
        return next((token for token in self.tokens if token.labels.head == 0), None)

    @cached_property
    def entities(self) -> list[EntityView]:
        """Nested ones too, outermost first."""
        return [
            EntityView(
                self[row["first_position"] - 1 : row["last_position"]],
                row["type"],
                row["base"],
                row["derived"],
            )
            for row in self._entity_rows(self.number)
        ]

    @cached_property
    def constituents(self) -> list[ConstituentView]:
        """Each before those inside it."""
        if (root := tree_of(self.labels)) is None:
            return []
        positions = hybrid.yields(root)
        parents: dict[hybrid.Node, ConstituentView] = {}
        found = []
        for node in root.walk():
            if node.category is not None:
                tokens = [self.tokens[position - 1] for position in positions[node]]
                found.append(
                    ConstituentView(tokens, node.category, self.tokens[node.position - 1], parents.get(node))
                )
                if node in parents:
                    parents[node].children.append(found[-1])
                parents |= dict.fromkeys(node.children, found[-1])
        return found

    def _repr_svg_(self) -> str:
        return svg_file([self.labels])
