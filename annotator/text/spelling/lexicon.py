"""What spelling asks of the dictionary: whether a string is a word, and how common a one."""

import math
from array import array
from bisect import bisect_left
from functools import cache
from pathlib import Path
from zlib import crc32

import numpy as np

from annotator.text.dictionary import Analyser, Analysis, Edge, is_safe
from annotator.text.user_analyser import UserAnalyser

DATA = Path(__file__).parents[1] / "data"
LEXICON = DATA / "lexicon.npz"

COMMON = math.log(100)
"""The logarithmic count of a word that every reader knows."""
COUNT_STEPS = 10
"""A count is stored as its natural logarithm, in this many steps to the unit."""


def readings_of(analyser: Analyser, word: str) -> list[Analysis]:
    """The analyses of a word's first segment, or none if the dictionary does not know all of it."""
    return first_segment(analyser.edges([word])[0]) if is_safe(word) else []


def first_segment(graph: list[Edge]) -> list[Analysis]:
    is_known = all(analysis for _, _, analysis in graph)
    return [analysis for start, _, analysis in graph if is_known and analysis and start == 0]


def is_listed(analyser: Analyser, word: str) -> bool:
    """Whether the user's own dictionary has the word, which is then spelt as the user wants it."""
    return isinstance(analyser, UserAnalyser) and bool(analyser.dictionary.words(word))


def word_class(analysis: Analysis) -> str:
    return analysis.reading.tags[0].partition(":")[0]


def lemma_key(lemma: str, its_class: str) -> int:
    return crc32(f"{lemma}\t{its_class}".encode())


def log_count(analysis: Analysis) -> float:
    """The logarithm of the lemma's count in this word class, in 100 million words. Under five, it is 0."""
    keys, steps = _lemma_counts()
    key = lemma_key(analysis.lemma, word_class(analysis))
    index = bisect_left(keys, key, hi=len(keys) - 1)
    return steps[index] / COUNT_STEPS if keys[index] == key else 0.0


def top_log_count(analyses: list[Analysis]) -> float:
    return max(map(log_count, analyses), default=0.0)


@cache
def _lemma_counts() -> tuple["array[int]", bytes]:
    with np.load(LEXICON) as stored:
        keys = np.cumsum(stored["key_differences"], dtype=np.uint32)
        return array("I", keys.tobytes()), stored["counts"].tobytes()
