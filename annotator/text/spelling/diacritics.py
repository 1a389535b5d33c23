"""Restores missing diacritics.

The context model says which spelling was meant. Whether that may differ from the one written depends on the
writer's habit, which the same words reveal: many that make sense only with more diacritics show a text that
lacks them.
"""

import re
from enum import IntEnum

import numpy as np

from annotator.arrays import Growing, offsets_of, ranges
from annotator.text.dictionary import Analyser
from annotator.text.spelling import habits
from annotator.text.spelling.candidates import Candidate, candidate_features, candidates_of, context_features
from annotator.text.spelling.context import BOUNDARY, COUNT_WEIGHT, REACH, context_model
from annotator.text.spelling.lexicon import is_listed
from annotator.text.spelling.variants import STRIPPING

_SENTENCE_END = re.compile(r"[.!?…]+")
_MAX_SENTENCE = 30
# The dictionary has many of these, as parts of phrases or as abbreviations.
_FOREIGN_WORDS = frozenset(
    "the of and is are it in you for with that this der die das und ist ein le les et est".split()  # noqa: SIM905
)
_FOREIGN_REACH = 3
_CHOICES_IN_A_BATCH = 256


class Look(IntEnum):
    OTHER = 0
    SENTENCE_END = 1
    POLISH = 2
    """A word that hardly occurs in another language."""
    FOREIGN = 3
    """A word in lower case that is not Polish with any diacritics."""


class Restorer:
    """Keeps what it has worked out about each distinct word."""

    def __init__(self, analyser: Analyser) -> None:
        self.n_characters = 0
        self._analyser = analyser
        self._model = context_model()
        self._numbers: dict[str, int] = {}
        # A row for each word. Row 0 stands for the places beyond a paragraph.
        self._contexts = Growing(np.int16, self._model.width)
        self._words = Growing(np.int32, 3)  # first candidate, number of candidates, Look
        # A row for each candidate. A word's first is the word as written.
        self._spellings: list[str] = []
        self._vectors = Growing(np.int16, self._model.width)
        self._counts = Growing(np.float32)
        self._chances = Growing(np.float32, 4)
        self._contexts.extend(self._model.vectors([{BOUNDARY}]))
        self._words.extend([(0, 0, Look.OTHER)])

    def restore(
        self, forms: list[str], is_open: np.ndarray, opens_paragraph: np.ndarray, opens_passage: np.ndarray
    ) -> dict[int, str]:
        """The spelling of each running word that lacks diacritics. Those not `is_open` are only context."""
        self._add([form for form in dict.fromkeys(forms) if form not in self._numbers])
        words = np.fromiter(map(self._numbers.__getitem__, forms), np.int64, len(forms))
        first_candidates, n_candidates, looks = self._words.array[words].T
        paragraphs = np.cumsum(opens_paragraph | opens_passage)
        asked = np.flatnonzero(is_open & (n_candidates > 0) & ~_in_foreign_passage(looks, paragraphs))
        if not len(asked):
            return {}
        lengths = n_candidates[asked]
        starts, owners = offsets_of(lengths)[:-1], np.repeat(np.arange(len(asked)), lengths)
        candidates = ranges(first_candidates[asked], lengths)
        expected = np.zeros((len(asked), self._model.width))
        expected[lengths > 1] = self._expectations(words, paragraphs, asked[lengths > 1])
        scores = np.einsum("ij,ij->i", expected[owners], self._vectors.array[candidates])
        scores += COUNT_WEIGHT * self._counts.array[candidates]
        weights = np.exp(np.maximum(scores - np.maximum.reduceat(scores, starts)[owners], -50))
        joint, innocence = np.hsplit(weights[:, None] * self._chances.array[candidates], [3])
        likelihood = np.add.reduceat(joint, starts)
        seeming = likelihood.copy()
        seeming[:, habits.CAREFUL] += np.add.reduceat(innocence[:, 0], starts)

        opens_sentence = _opens_sentence(looks, opens_paragraph | opens_passage)
        sentences = np.cumsum(opens_sentence)[asked] - 1
        evidence = np.zeros((np.count_nonzero(opens_sentence), 3))
        np.add.at(evidence, sentences, np.log(seeming))
        chances = habits.habits_of(evidence, opens_paragraph[opens_sentence], opens_passage[opens_sentence])
        beliefs = (joint * (chances[sentences] / likelihood)[owners]).sum(1)
        best = np.lexsort((-beliefs, owners))[starts]
        changed = best > starts
        spellings = map(self._spellings.__getitem__, candidates[best[changed]].tolist())
        return dict(zip(asked[changed].tolist(), spellings, strict=True))

    def _expectations(self, words: np.ndarray, paragraphs: np.ndarray, positions: np.ndarray) -> np.ndarray:
        expected = np.empty((len(positions), self._model.width))
        for first in range(0, len(positions), _CHOICES_IN_A_BATCH):
            batch = slice(first, first + _CHOICES_IN_A_BATCH)
            windows = _windows(words, paragraphs, positions[batch], REACH)
            expected[batch] = self._model.expectations(self._contexts.array[windows])
        return expected

    def _add(self, words: list[str]) -> None:
        if not words:
            return
        stripped = candidates_of([word.translate(STRIPPING) or word for word in words], self._analyser)
        self._contexts.extend(self._model.vectors(map(context_features, stripped)))
        candidates: list[Candidate] = []
        rows, features, chances = [], [], []
        for word, family in zip(words, stripped, strict=True):
            self._numbers[word] = len(self._numbers) + 1
            self.n_characters += len(word)
            own = self._own_candidates(word, family)
            rows.append((len(self._spellings) + len(candidates), len(own), _look(word, family)))
            candidates += own
            chances += [habits.chances_of(own[0], item) for item in own]
            features += [
                candidate_features(item, is_written=item is family[0] or not item.readings)
                if len(own) > 1
                else set()
                for item in own
            ]
        self._words.extend(rows)
        if candidates:
            self._spellings += [item.spelling for item in candidates]
            self._vectors.extend(self._model.vectors(features))
            self._counts.extend([item.log_count for item in candidates])
            self._chances.extend(chances)

    def _own_candidates(self, word: str, family: list[Candidate]) -> list[Candidate]:
        """The word, and those that keep its diacritics and add more. None if it says nothing of the habit."""
        written = next((item for item in family if item.spelling == word), Candidate(word, []))
        fuller = [item for item in family[1:] if item is not written and _adds_to(word, item.spelling)]
        if not fuller or is_listed(self._analyser, word):
            return [] if word == family[0].spelling else [written]
        return [written, *fuller]


def _adds_to(word: str, spelling: str) -> bool:
    return word.isascii() or all(
        own.isascii() or own == other for own, other in zip(word, spelling, strict=True)
    )


def _look(word: str, family: list[Candidate]) -> Look:
    if not word.isalpha():
        return Look.SENTENCE_END if _SENTENCE_END.fullmatch(word) else Look.OTHER
    if word.lower() in _FOREIGN_WORDS:
        return Look.FOREIGN
    if any(item.log_count > 0 for item in family):
        return Look.POLISH if len(word) > 4 or word != family[0].spelling else Look.OTHER
    return Look.FOREIGN if word.islower() and len(word) > 1 else Look.OTHER


def _in_foreign_passage(looks: np.ndarray, paragraphs: np.ndarray) -> np.ndarray:
    near = _windows(looks, paragraphs, np.arange(len(looks)), _FOREIGN_REACH)
    n_foreign, n_polish = ((near == look).sum(1) for look in (Look.FOREIGN, Look.POLISH))
    return (n_foreign >= 2) & (n_foreign > n_polish)


def _windows(values: np.ndarray, paragraphs: np.ndarray, positions: np.ndarray, reach: int) -> np.ndarray:
    """The values around each position, with 0 beyond its paragraph."""
    around = positions[:, None] + np.arange(2 * reach + 1)
    is_inside = np.pad(paragraphs, reach)[around] == paragraphs[positions, None]
    return np.where(is_inside, np.pad(values, reach)[around], 0)


def _opens_sentence(looks: np.ndarray, opens_paragraph: np.ndarray) -> np.ndarray:
    """Near enough: the splitter has yet to run."""
    opens = opens_paragraph | np.roll(looks == Look.SENTENCE_END, 1)
    positions = np.arange(len(looks))
    return (positions - np.maximum.accumulate(np.where(opens, positions, 0))) % _MAX_SENTENCE == 0
