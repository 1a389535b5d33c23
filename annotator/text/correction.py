"""The dictionary's correction of a predicted lemma and tag (thesis §3.4.2)."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from annotator.text.dictionary import Analysis

# The less important positions of a tag. Two tags are nearly the same if they differ in one of these.
_MINOR_CATEGORIES = [
    {"", "col", "ncol", "pt"},
    {"", "wok", "nwok"},
    {"", "agl", "nagl"},
    {"", "akc", "nakc"},
    {"praep", "npraep"},
    {"congr", "rec"},
    {"perf", "imperf"},
    {"aff", "neg"},
]


def correct(
    form: str, lemma: str, tag: str, analyses: Sequence[Analysis], commonness: Mapping[str, int]
) -> tuple[str, str]:
    """The best of the form's analyses that agrees with the prediction, or the prediction if none does.

    Among analyses with the very tag, the predicted lemma wins unless it is archaic or rare: the network
    has seen the context and the dictionary has not. Failing that, `commonness` of lower-case words decides.
    """
    for own_lemma, reading in analyses:  # The usual case, and the quick one.
        if own_lemma == lemma and reading.rank < 2 and tag in reading.tags:
            return own_lemma, tag  # The dictionary's string, which all of a word's forms share.
    any_case = sum(map(str.isupper, form)) > 1
    fitting = [item for item in analyses if any_case or item.lemma[:1].isupper() == lemma[:1].isupper()]
    exact = [item for item in fitting if tag in item.reading.tags]
    if exact:
        return min(exact, key=lambda item: _preference(item, lemma, commonness)).lemma, tag
    near = [
        (item.reading.rank, item.lemma, other)
        for item in fitting
        for other in item.reading.tags
        if _nearly_same(tag, other)
    ]
    best_rank = min(near)[0] if near else None
    best = {(other_lemma, other) for rank, other_lemma, other in near if rank == best_rank}
    return best.pop() if len(best) == 1 else (lemma, tag)


def _preference(item: Analysis, predicted: str, commonness: Mapping[str, int]) -> tuple[int | str, ...]:
    lemma, rank = item.lemma, item.reading.rank
    differs = lemma.lower() != predicted.lower(), lemma != predicted
    return rank == 2, *differs, rank, -commonness.get(lemma.lower(), 0), lemma


@lru_cache(maxsize=1 << 15)
def _nearly_same(tag: str, other: str) -> bool:
    values, others = tag.split(":"), other.split(":")
    difference = set(values) ^ set(others)
    if len(values) != len(others):
        difference.add("")
    return len(difference) == 2 and any(difference <= category for category in _MINOR_CATEGORIES)
