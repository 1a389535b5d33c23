"""What a written word may stand for, and what the context model is told about it."""

from functools import cache
from typing import NamedTuple

from annotator.text.dictionary import Analyser, Analysis, Reading, is_safe
from annotator.text.spelling.lexicon import first_segment, log_count
from annotator.text.spelling.variants import variants
from annotator.text.tagset import CASES, GENDERS, NUMBERS

_PERSONS = frozenset(["pri", "sec", "ter"])
# In the logarithm of a count: readings this far below a word's commonest are weak, or are left out.
_WEAK, _NEGLIGIBLE = 3, 7
_MARGINAL_COST = 3


class Candidate(NamedTuple):
    spelling: str
    readings: list[tuple[float, Analysis]]
    """Each with its logarithmic count, the commonest first. An unknown word has none."""

    @property
    def log_count(self) -> float:
        return self.readings[0][0] if self.readings else 0.0


def candidates_of(words: list[str], analyser: Analyser) -> list[list[Candidate]]:
    """For each word: itself, and then the words of the dictionary that differ only by more diacritics."""
    spellings = [[word, *variants(word)] if word.isalpha() and is_safe(word) else [] for word in words]
    graphs = iter(analyser.edges([spelling for own in spellings for spelling in own]))
    result = []
    for word, own in zip(words, spellings, strict=True):
        found = [_candidate(spelling, first_segment(next(graphs))) for spelling in own] or [
            Candidate(word, [])
        ]
        result.append([found[0], *(item for item in found[1:] if item.readings)])
    return result


def context_features(candidates: list[Candidate]) -> set[str]:
    """How a word without diacritics looks to its neighbours: everything that it may be."""
    word = candidates[0].spelling
    if not word.isalpha():
        return {"w=0" if word[0].isdigit() else "w=" + word[:3], "other"}
    lower = word.lower()
    features = {"w=" + lower, "s=" + lower[-1:], "s=" + lower[-2:], "s=" + lower[-3:], _capitals(word)}
    commonest = max(candidates, key=lambda item: (item.log_count, bool(item.readings)))
    if not commonest.readings:
        return features | {"unknown", "unknown " + _capitals(word)}
    features |= {"l=" + commonest.readings[0][1].lemma, f"count {commonest.log_count // 3}"}
    for candidate in candidates:
        features |= _grammar(candidate, commonest.log_count)
    return features


def candidate_features(candidate: Candidate, *, is_written: bool) -> set[str]:
    spelling, readings = candidate
    lower, capitals = spelling.lower(), _capitals(spelling)
    features = {"w=" + lower, f"written {is_written} {capitals}"}
    if readings:
        lemma, reading = readings[0][1]
        features |= _grammar(candidate, candidate.log_count)
        features |= {"s=" + lower[-1:], "s=" + lower[-2:], "s=" + lower[-3:], f"l={lemma} {lower[-1]}"}
        features |= {
            f"count {candidate.log_count // 1}",
            f"{capitals} name {lemma[0].isupper()} {reading.rank}",
        }
    else:
        features |= {"unknown", f"unknown {capitals} {min(len(spelling), 9)}"}
    return {">" + feature for feature in features}


def _candidate(spelling: str, analyses: list[Analysis]) -> Candidate:
    readings = []
    for item in analyses:
        is_unlikely = item.reading.rank == 2 or (spelling[0].islower() and item.lemma[0].isupper())
        readings.append((max(log_count(item) - (_MARGINAL_COST if is_unlikely else 0), 0), item))
    return Candidate(spelling, sorted(readings, key=lambda reading: -reading[0]))


def _grammar(candidate: Candidate, top_count: float) -> set[str]:
    features: set[str] = set()
    for count, (_, reading) in candidate.readings:
        if count > top_count - _WEAK:
            features |= _reading_features(reading)
        elif count > top_count - _NEGLIGIBLE:
            features.add("weak " + reading.tags[0].partition(":")[0])
    return features


@cache
def _reading_features(reading: Reading) -> frozenset[str]:
    features = set()
    for tag in reading.tags:
        word_class, *values = tag.split(":")
        number, case, gender, person = (
            next(iter(group & set(values)), "") for group in (NUMBERS, CASES, GENDERS, _PERSONS)
        )
        features |= {word_class, f"{word_class}:{case}{person}", f"{number}:{case}{person}:{gender[:1]}"}
    return frozenset(features)


def _capitals(word: str) -> str:
    if word[0].islower():
        return "lower"
    return "upper" if word.isupper() and len(word) > 1 else "title"
