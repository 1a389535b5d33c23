"""Whether the writer of each sentence leaves diacritics out: a hidden Markov model over sentences."""

import numpy as np

from annotator.text.spelling.candidates import Candidate
from annotator.text.spelling.lexicon import COMMON

CAREFUL, PARTLY, STRIPPED = range(3)
"""The writer's habits: all diacritics, some, or none."""

_PRIOR = np.array([0.97, 0.01, 0.02])
_KEEPS_IN_PARAGRAPH, _KEEPS_AFTER_PARAGRAPH = 0.99, 0.9

# The chance that a word keeps so many of its diacritics, under the habits PARTLY and STRIPPED.
_ALL_KEPT, _SOME_KEPT, _NONE_KEPT, _NONE_KEPT_IN_NAME = (0.6, 0.005), (0.1, 0.002), (0.35, 1), (0.05, 1)
# That a careful writer misses one, by what the result is.
_SLIP_TO_NO_WORD, _SLIP_TO_RARE_WORD, _SLIP_TO_WORD = 1e-3, 1e-5, 1e-7
# The context model cannot tell `sad` from `sąd`, nor a Mr Zajac from a Mr Zając, and is at times too sure of
# an ending. So as evidence of the habit, this share of such a rival's chance counts for the written word.
_DOUBT_OF_WORD, _DOUBT_OF_NAME, _DOUBT_OF_ENDING = 0.2, 0.02, 0.02


def chances_of(written: Candidate, meant: Candidate) -> tuple[float, ...]:
    """That a word is written so under each habit, and last the doubt that counts for a careful one."""
    is_bare = written.spelling.isascii()
    if meant is written:
        return (1, 1, 1, 0) if is_bare else (1, *_ALL_KEPT, 0)
    if meant.spelling.istitle() and any(item.lemma[0].isupper() for count, item in meant.readings if count):
        return 0, *(_NONE_KEPT_IN_NAME if is_bare else _SOME_KEPT), _DOUBT_OF_NAME
    kept = _NONE_KEPT if is_bare else _SOME_KEPT
    if written.log_count == 0:
        is_no_word = not written.readings and written.spelling.islower()
        return _SLIP_TO_NO_WORD if is_no_word else _SLIP_TO_RARE_WORD, *kept, 0
    if _common_tags(written) & _common_tags(meant):
        return _SLIP_TO_WORD, *kept, _DOUBT_OF_WORD
    is_same_word = written.readings[0][1].lemma == meant.readings[0][1].lemma
    return _SLIP_TO_WORD, *kept, _DOUBT_OF_ENDING if is_same_word else 0


def habits_of(evidence: np.ndarray, opens_paragraph: np.ndarray, opens_passage: np.ndarray) -> np.ndarray:
    """The chance of each habit [sentence, habit], from the logarithm of each sentence's likelihood under it.

    Passages say nothing about each other.
    """
    likelihood = np.exp(evidence - evidence.max(1, keepdims=True)) + 1e-30
    keeps = np.where(opens_paragraph, _KEEPS_AFTER_PARAGRAPH, _KEEPS_IN_PARAGRAPH)
    keeps[opens_passage] = 0
    before = _carried(likelihood, keeps)
    # The chain is the same backwards, as a change of habit is a new draw from the prior.
    after = _carried(likelihood[::-1], np.roll(keeps, -1)[::-1])[::-1]
    chances = before * likelihood * after / _PRIOR
    return chances / chances.sum(1, keepdims=True)


def _carried(likelihood: np.ndarray, keeps: np.ndarray) -> np.ndarray:
    """The chance of each habit in each sentence, given the sentences before it."""
    expected = np.empty_like(likelihood)
    fresh = (1 - keeps[:, None]) * _PRIOR
    last = _PRIOR
    for index, keep in enumerate(keeps.tolist()):
        expected[index] = keep * last + fresh[index]
        last = expected[index] * likelihood[index]
        last /= last.sum()
    return expected


def _common_tags(candidate: Candidate) -> set[str]:
    return {tag for count, item in candidate.readings if count > COMMON for tag in item.reading.tags}
