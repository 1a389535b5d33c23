"""One sentence of the token table, with whichever layers its model has."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from annotator.trees import entities, hybrid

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


@dataclass
class Sentence:
    """The columns of one sentence's rows."""

    columns: dict[str, list[Any]]

    def __len__(self) -> int:
        return len(self.columns["token"])

    def __getitem__(self, column: str) -> list[Any]:
        return self.columns[column]

    def has(self, column: str) -> bool:
        """Whether the model filled this column."""
        return any(value is not None for value in self[column])

    @property
    def number(self) -> int:
        return int(self["sentence"][0])

    @property
    def text(self) -> str:
        pairs = zip(self["token"], self["space_after"], strict=True)
        return "".join(showable(token, 200) + " " * bool(space) for token, space in pairs).rstrip()

    @cached_property
    def tree(self) -> hybrid.Node | None:
        """The hybrid tree, if there are spines that make one."""
        if not self.has("spine") or not self.has("head"):
            return None
        try:
            return hybrid.decode(*map(self.columns.__getitem__, _TREE_COLUMNS))
        except ValueError:
            return None  # The arcs and the table still show what is stored.

    @property
    def dependencies(self) -> list[Dependencies]:
        """The dependency layers that are there, PDB first."""
        return [
            Dependencies(name, self[prefix + "head"], self[prefix + "relation"])
            for name, prefix in (("PDB", ""), ("UD", "ud_"))
            if None not in self[prefix + "head"]
        ]

    @property
    def entities(self) -> list[entities.Entity]:
        return entities.to_spans(self["ne"])


_TREE_COLUMNS = ("head", "relation", "spine", "attach_to", "attach_height")


def starts_of(tokens: pa.Table) -> np.ndarray:
    """The row at which each sentence starts."""
    return np.flatnonzero(tokens["position"].to_numpy() == 1)


def sentences(tokens: pa.Table) -> Iterator[Sentence]:
    """The sentences of a table that holds whole ones."""
    starts = starts_of(tokens).tolist()
    for start, end in zip(starts, [*starts[1:], len(tokens)], strict=False):
        yield Sentence(tokens.slice(start, end - start).to_pydict())
