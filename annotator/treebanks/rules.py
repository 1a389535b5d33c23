"""A rules file, which picks a phrase's head where the treebank marks none or several, and labels edges."""

import re
from pathlib import Path
from typing import Literal

from pydantic import Field

from annotator.plumbing.settings import Settings, load_rules
from annotator.sentences.sentence import Token
from annotator.trees.hybrid import Node

SHIPPED = Path(__file__).with_name("head_rules")


class Child(Settings):
    """Conditions on a phrase's child. Each is a regular expression for a whole value, in any letter case."""

    parent: re.Pattern[str] | None = None
    """The phrase's category."""
    category: re.Pattern[str] | None = None
    """The child's category or, for a token, its tag up to the first colon."""
    edge: re.Pattern[str] | None = None
    """The label of the edge to it. No label is the empty text."""
    tag: re.Pattern[str] | None = None
    """The tag of the child's head token."""
    lemma: re.Pattern[str] | None = None
    """The lemma of the child's head token or, if it has none, its form."""

    def fits(self, parent: Node, child: Node, tokens: list[Token]) -> bool:
        if not matches(self.parent, parent.category):
            return False
        token = tokens[child.position - 1]
        return (
            matches(self.category, category_of(child, tokens))
            and matches(self.edge, child.relation)
            and matches(self.tag, token.tag)
            and matches(self.lemma, token.lemma or token.form)
        )


class HeadRule(Child):
    pick: Literal["first", "last"] = "first"
    """Which of several children that fit is the head."""


class RelationRule(Child):
    head_tag: re.Pattern[str] | None = None
    """The tag of the phrase's own head token."""
    head_category: re.Pattern[str] | None = None
    """The category of the phrase's central child."""
    relation: str


class Rules(Settings):
    """What `annotator treebank convert --rules` reads. In each list, the first rule that fits applies."""

    head_edges: re.Pattern[str] = re.compile("HD")
    """The edge labels that mark a head."""
    heads: list[HeadRule] = Field(default_factory=list)
    """They choose among the marked children if there are several, and among all if there is none."""
    relations: list[RelationRule] = Field(default_factory=list)
    """They label the edges that have no label, or a head's label though they lead to no head."""


def matches(pattern: re.Pattern[str] | None, value: str | None) -> bool:
    return pattern is None or bool(re.fullmatch(pattern.pattern, value or "", re.IGNORECASE))


def category_of(node: Node, tokens: list[Token]) -> str:
    return node.category or (tokens[node.position - 1].tag or "").partition(":")[0]


def read_rules(name: str | Path) -> Rules:
    """A file, or the name of shipped rules."""
    return load_rules(Rules, name, SHIPPED)
