"""Precision, recall and F1."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import TypedDict

from annotator.plumbing.figures import percent


class Score(TypedDict):
    """Percentages, and the counts that they come from."""

    precision: float
    recall: float
    f1: float
    gold: int
    predicted: int
    correct: int


def score(*, gold: int, predicted: int, correct: int) -> Score:
    return Score(
        precision=percent(correct, predicted),
        recall=percent(correct, gold),
        f1=percent(2 * correct, gold + predicted),
        gold=gold,
        predicted=predicted,
        correct=correct,
    )


def match(gold: Iterable[Hashable], predicted: Iterable[Hashable]) -> Score:
    """Each gold item makes at most one equal prediction correct."""
    wanted, found = Counter(gold), Counter(predicted)
    return score(gold=wanted.total(), predicted=found.total(), correct=(wanted & found).total())


def match_by_label(gold: Iterable[tuple], predicted: Iterable[tuple]) -> dict[str, Score]:
    """A score for each label, the commonest in the gold first. An item's label is its last part."""
    groups: dict[str, tuple[list, list]] = {}
    for side, items in enumerate((gold, predicted)):
        for item in items:
            groups.setdefault(item[-1], ([], []))[side].append(item)
    return {label: match(*groups[label]) for label in sorted(groups, key=lambda x: (-len(groups[x][0]), x))}
