"""Lemmas and tags for a word that the dictionary lacks, by analogy with words of the same ending.

Each guess either inflects as some dictionary word does, or is the form itself. The weights were chosen on
NKJP's dev part, and on names in its training part that have a base form but no lemma.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from math import exp
from typing import NamedTuple

from annotator.text.dictionary import Analysis
from annotator.text.lemmas import AS_WRITTEN, CAPITALISED, LOWER
from annotator.text.tagset import VERB_CLASSES, expand, parts_of
from annotator.text.unknown.analogies import analogies_of, log_count
from annotator.text.unknown.foreign import listed_odds

MAX_ACRONYM = 4
_PREFIXES = (("nie", ":neg", ":aff"), ("naj", ":sup", ":com"))

# How likely the network is to miss each part of a tag, and the power of that for each level of sureness.
_OTHER_CLASS, _OTHER_CASE, _OTHER_GENDER = 0.005, 0.06, 0.4
_POWERS = (0.5, 1.0, 1.5)
# What a lemma gains if it is the network's too, and the power of its count if it is in use.
_PREDICTED, _COUNT_POWER = 2.0, 0.85
_OWN_ANALYSES = 5.0
_TO_RETAG = 6.0
"""Another tag must be this many times likelier than the network's to replace it."""
_MIN_PROBABILITY = 0.002


class Prediction(NamedTuple):
    """What the network says of a word."""

    lemma: str
    tag: str
    case: str
    sureness: int
    """From 0 for a doubtful tag to 2 for one beyond doubt."""


class Guess(NamedTuple):
    probability: float
    lemma: str
    tag: str


def guess(form: str, predicted: Prediction, analyses: Sequence[Analysis] = ()) -> list[Guess]:
    """The likeliest first. `analyses` are the form's own, if it has some and none has the predicted tag."""
    tag, case = predicted.tag, _case(form, predicted.case)
    for prefix, marked, plain in _PREFIXES:
        if tag.endswith(marked) and form.lower().startswith(prefix) and len(form) > 2 * len(prefix):
            rest = guess(form[len(prefix) :], predicted._replace(tag=tag.replace(marked, plain)), analyses)
            return [item._replace(tag=tag) for item in rest]

    totals: dict[str, float] = defaultdict(float)
    best_tags: dict[str, tuple[float, str]] = {}
    for (lemma, own_tag), weight in _weights(form, tag, case, predicted.sureness, analyses).items():
        totals[lemma] += weight
        claim = (weight * _TO_RETAG if own_tag == tag else weight, own_tag)
        if lemma not in best_tags or claim > best_tags[lemma]:
            best_tags[lemma] = claim
    for lemma in totals:
        if count := log_count(lemma if case == LOWER else lemma.capitalize()):
            totals[lemma] *= exp(_COUNT_POWER * count)
    if predicted.lemma.lower() in totals:
        totals[predicted.lemma.lower()] *= _PREDICTED
    total = sum(totals.values())
    guesses = [
        Guess(weight / total, _cased(lemma, form, case), best_tags[lemma][1])
        for lemma, weight in totals.items()
        if weight > total * _MIN_PROBABILITY
    ]
    return sorted(guesses, reverse=True)


@lru_cache(maxsize=1 << 14)
def likeness(tag: str, predicted: str) -> float:
    """How likely the network is to predict its tag for a word that has this one, with 1 for the same."""
    ours, theirs = parts_of(tag), parts_of(predicted)
    result = 1.0 if ours.word_class == theirs.word_class else _OTHER_CLASS
    if ours.gender and theirs.gender and ours.gender != theirs.gender:
        result *= _OTHER_GENDER
    if ours.case and theirs.case and (ours.number, ours.case) != (theirs.number, theirs.case):
        result *= _OTHER_CASE
    return result


def _weights(
    form: str, tag: str, case: str, sureness: int, analyses: Sequence[Analysis]
) -> dict[tuple[str, str], float]:
    """A weight for each pair of a lower-case lemma and a tag."""
    word = form.lower()
    is_acronym = case == AS_WRITTEN and form[-1].isupper()
    is_name = case != LOWER and not tag.startswith("adj")
    itself = _weight_of_itself(tag, is_acronym=is_acronym and len(form) <= MAX_ACRONYM + 2)
    if not analyses:
        itself *= exp(max(listed_odds(word) or 0, 0))
    weights = defaultdict(float, {(word, tag): itself})
    if not is_acronym or len(form) > MAX_ACRONYM:
        for (dropped, added, tags), probability in analogies_of(word, is_name=is_name):
            stem = word.removesuffix(dropped)
            if len(stem) > 1 and stem[-1].isalpha():
                nearest, likelihood = _nearest(tags, tag, sureness)
                weights[stem + added, nearest] += probability * likelihood
    for lemma, reading in analyses:
        likelihood = max(likeness(other, tag) for other in reading.tags) ** _POWERS[sureness]
        is_same_kind = lemma[0].isupper() == (case != LOWER)
        weights[lemma.lower(), tag] += likelihood * (_OWN_ANALYSES if is_same_kind else 1) / len(analyses)
    return weights


def _weight_of_itself(tag: str, *, is_acronym: bool) -> float:
    """Foreign nouns may not inflect, verbs always do, and most other classes never."""
    parts = parts_of(tag)
    if parts.word_class in VERB_CLASSES:
        return 0.002
    return 0.05 if parts.case and not is_acronym else 0.3


@lru_cache(maxsize=1 << 16)
def _nearest(tags: str, predicted: str, sureness: int) -> tuple[str, float]:
    """Of some alternative tags the nearest to the network's, and how likely it is to say that for them."""
    alternatives = expand(tags)
    likelihoods = [likeness(tag, predicted) ** _POWERS[sureness] for tag in alternatives]
    best = max(likelihoods)
    nearest = predicted if best == 1 else alternatives[likelihoods.index(best)]
    return nearest, sum(likelihoods) / len(likelihoods)


def _case(form: str, predicted: str) -> str:
    """Short acronyms and words with capitals inside keep them."""
    if form.isupper():
        return AS_WRITTEN if len(form) <= MAX_ACRONYM or not form.isalpha() else predicted
    if form[1:] != form[1:].lower():
        return AS_WRITTEN
    if predicted == AS_WRITTEN:
        return CAPITALISED if form[0].isupper() else LOWER
    return predicted


def _cased(lemma: str, form: str, case: str) -> str:
    if case == LOWER:
        return lemma
    if case == CAPITALISED:
        return lemma.capitalize()
    if form.isupper():
        return form if lemma == form.lower() else lemma.upper()
    letters = [old if old.lower() == new else new for old, new in zip(form, lemma, strict=False)]
    return "".join(letters) + lemma[len(letters) :]
