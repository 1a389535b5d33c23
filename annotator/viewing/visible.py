"""What can be shown of a value and of a sentence, with whichever layers its model has."""

import re
from typing import NamedTuple

from annotator.sentences.sentence import Sentence
from annotator.trees import hybrid
from annotator.trees.entities import Entity

# What a terminal would obey, what would turn the line around, and what XML forbids.
_UNSHOWABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def showable(value: object, limit: int = 1000) -> str:
    """A value as one line of at most `limit` characters that can be printed or drawn. Null is empty."""
    text = "" if value is None else f"{value:.2f}" if isinstance(value, float) else str(value)
    text = text if len(text) <= limit else text[: limit - 1] + "…"
    return _UNSHOWABLE.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


class Dependencies(NamedTuple):
    """A dependency layer: its name for people, and each token's head and relation."""

    name: str
    heads: list[int]
    relations: list[str | None]


def text_of(sentence: Sentence) -> str:
    words = (showable(token.form, 200) + (" " if token.space_after else "") for token in sentence.tokens)
    return "".join(words).rstrip()


def tree_of(sentence: Sentence) -> hybrid.Node | None:
    """The hybrid tree, if there are spines that make one."""
    try:
        return sentence.tree() if sentence.has("spine") else None
    except ValueError:
        return None  # The arcs and the table still show what is stored.


def dependencies_of(sentence: Sentence) -> list[Dependencies]:
    """The dependency layers that are there, PDB first."""
    return [
        Dependencies(name, sentence.column(prefix + "head"), sentence.column(prefix + "relation"))
        for name, prefix in (("PDB", ""), ("UD", "ud_"))
        if None not in sentence.column(prefix + "head")
    ]


def is_worth_showing(sentence: Sentence, column: str) -> bool:
    """Whether a column of the token table says anything of the sentence."""
    if column == "normal":
        return any(respellings(sentence))
    return any(sentence.column(column)) if column == "corrected" else sentence.has(column)


def respellings(sentence: Sentence) -> list[str | None]:
    """Each token's normal spelling, where that is not what was written."""
    return [None if token.normal == token.form else token.normal for token in sentence.tokens]


def entity_text(sentence: Sentence, entity: Entity) -> str:
    return Sentence(sentence.tokens[entity.start : entity.end]).text
