"""Nested entities as stacked IOB2 labels, outermost first: `I-persName|B-persName.surname`.

As in NKJP, a place in the stack is a depth of nesting. An entity goes on only while every entity around it
does, so an `I-` never stands inside a `B-`, and two entities never cross.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotator.kernels import viterbi
from annotator.trees.checks import checked_ids, checked_offsets

OUTSIDE = "O"

SPELLINGS = {"iob2": ("I", "B"), "bioes": ("E", "S"), "bilou": ("L", "U"), "bie1": ("E", "1")}
"""Each scheme's prefixes for the last token of an entity and for an entity of one token."""

_LABEL = re.compile(r"([BIESLU1])-(.+)", re.IGNORECASE)


class Entity(NamedTuple):
    """Tokens `start` up to but not including `end`, counted from 0. `depth` is 0 for an outermost entity."""

    start: int
    end: int
    type: str
    depth: int = 0


def to_spans(labels: Iterable[str | None]) -> list[Entity]:
    """The entities of a sentence, by start and then outermost first.

    An `I-` that continues nothing begins an entity, as in CoNLL's scorer.
    """
    spans: list[Entity] = []
    open_spans: list[int] = []
    for index, label in enumerate(labels):
        stack = stack_of(label)
        for depth, (begins, type_) in enumerate(stack):
            if not begins and depth < len(open_spans) and spans[open_spans[depth]].type == type_:
                spans[open_spans[depth]] = spans[open_spans[depth]]._replace(end=index + 1)
            else:
                open_spans[depth:] = [len(spans)]
                spans.append(Entity(index, index + 1, type_, depth))
        del open_spans[len(stack) :]
    return spans


def to_labels(spans: Iterable[tuple[int, int, str] | Entity], n_tokens: int) -> list[str]:
    """A label for each token, from (start, end, type).

    Of entities over the same tokens, a type goes outside its subtypes (`persName`, `persName.surname`) unless
    their depths say otherwise; the rest keep the order given. Where two cross, the one that starts first is
    widened to hold the other, since a stack cannot express them.
    """
    entities = [Entity(*span) for span in spans]
    for entity in entities:
        if not 0 <= entity.start < entity.end <= n_tokens:
            raise ValueError(
                f"the entity {entity.type} at {entity.start}:{entity.end} is outside the sentence"
            )
    entities.sort(key=lambda entity: (entity.start, -entity.end, entity.depth, entity.type.count(".")))
    ends = [entity.end for entity in entities]
    around: list[int] = []
    for number, entity in enumerate(entities):
        around = [outer for outer in around if ends[outer] > entity.start]
        for outer in around:
            ends[outer] = max(ends[outer], entity.end)
        around.append(number)
    stacks: list[list[str]] = [[] for _ in range(n_tokens)]
    for entity, end in zip(entities, ends, strict=True):
        for index in range(entity.start, end):
            stacks[index].append(f"{'B' if index == entity.start else 'I'}-{entity.type}")
    return ["|".join(stack) or OUTSIDE for stack in stacks]


def to_iob2(labels: Sequence[str | None]) -> list[str | None]:
    """A sentence's labels in IOB2, from IOB1, IOB2 or any of the `SPELLINGS`. None stays None."""
    result: list[str | None] = []
    open_types: list[str | None] = []
    for label in labels:
        if label is None or label.upper() == OUTSIDE:
            result.append(label and OUTSIDE)
            open_types = []
            continue
        parts, still_open, continues = [], [], True
        for depth, part in enumerate(label.split("|")):
            if not (match := _LABEL.fullmatch(part)):
                raise ValueError(f"{label!r} is not an entity label such as O, B-date or S-date")
            prefix, type_ = match[1].upper(), match[2]
            continues = continues and prefix in "IEL" and open_types[depth : depth + 1] == [type_]
            parts.append(f"{'I' if continues else 'B'}-{type_}")
            still_open.append(type_ if prefix in "BI" else None)
        result.append("|".join(parts))
        open_types = still_open
    return result


def respell(labels: Sequence[str | None], spelling: str) -> list[str | None]:
    """A sentence's IOB2 labels in one of the `SPELLINGS`."""
    last, single = SPELLINGS[spelling]
    stacks: list[list[str]] = [[] for _ in labels]
    for start, end, type_, _ in to_spans(labels):
        prefixes = single if end - start == 1 else f"B{'I' * (end - start - 2)}{last}"
        for stack, prefix in zip(stacks[start:end], prefixes, strict=True):
            stack.append(f"{prefix}-{type_}")
    return ["|".join(stack) or label for stack, label in zip(stacks, labels, strict=True)]


def transitions(labels: Sequence[str]) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """`allowed[before, after]` and `allowed_first[label]`: 1 where the labels are well-formed IOB2."""
    stacks = [stack_of(label) for label in labels]
    # For each stack of types, the labels that leave it open.
    leaving_open: dict[tuple[str, ...], list[int]] = {}
    for number, stack in enumerate(stacks):
        for depth in range(len(stack) + 1):
            leaving_open.setdefault(tuple(type_ for _, type_ in stack[:depth]), []).append(number)
    allowed = np.zeros((len(labels), len(labels)), np.uint8)
    allowed_first = np.zeros(len(labels), np.uint8)
    for number, stack in enumerate(stacks):
        continued = tuple(type_ for begins, type_ in stack if not begins)
        if not any(begins for begins, _ in stack[: len(continued)]):
            allowed[leaving_open[continued], number] = 1
            allowed_first[number] = not continued
    return allowed, allowed_first


class EntityDecoder:
    """Chooses, for each sentence, the well-formed sequence of labels with the highest sum of scores."""

    def __init__(self, labels: Sequence[str]) -> None:
        self._allowed, self._allowed_first = transitions(labels)

    def decode(self, scores: np.ndarray, ids: np.ndarray, offsets: np.ndarray) -> NDArray[np.int32]:
        """Each token's label id, from its candidates: float32 and int32 [tokens, candidates].

        NaN counts as minus infinity. With `O` among every token's candidates there is always a valid path;
        raises ValueError where there is none.
        """
        if scores.ndim != 2 or not scores.shape[1]:
            raise ValueError("scores must have a row for each token and at least one column")
        labels = viterbi.best_paths(
            np.ascontiguousarray(scores, np.float32),
            checked_ids("ids", ids, scores.shape, len(self._allowed)),
            checked_offsets(offsets, len(scores)),
            self._allowed,
            self._allowed_first,
        )
        if (labels < 0).any():
            raise ValueError("a sentence has no well-formed sequence of labels among its candidates")
        return labels


def stack_of(label: str | None) -> list[tuple[bool, str]]:
    """For each level, whether it begins an entity, and the type."""
    if not label or label == OUTSIDE:
        return []
    parts = label.split("|")
    if not all(part.startswith(("B-", "I-")) and part[2:] for part in parts):
        raise ValueError(f"{label!r} is not an IOB2 label such as O, B-date or I-orgName|B-placeName")
    return [(part[0] == "B", part[2:]) for part in parts]
