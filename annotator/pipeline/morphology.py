"""From the network's choices to each word's lemma and tag, before its neighbours have a say."""

from dataclasses import dataclass
from typing import NamedTuple
from zlib import crc32

import numpy as np

from annotator.model.features import commonness
from annotator.model.values import Outputs
from annotator.model.vocabulary import Vocabulary
from annotator.pipeline.overrides import user_word
from annotator.text.correction import correct
from annotator.text.lemmas import CASES, apply_rule
from annotator.text.pieces import Entry
from annotator.text.unknown.foreign import odds_of
from annotator.text.unknown.guessing import Guess, Prediction
from annotator.text.unknown.lemmatiser import lemmas_of
from annotator.text.user_analyser import UserAnalyser
from annotator.text.word_cache import WordCache

SURE = (0.5, 0.9)
"""The confidences that divide the levels of sureness. Above the first, a known word's tag stands: the network
has seen the dictionary's, and its treebank may differ."""
N_FAMILIES = 1 << 33
_FAMILY_LETTERS = 3


class Word(NamedTuple):
    token: str
    lemma: str | None
    tag: str | None
    foreign_odds: float | None = None
    is_retagged: bool = False
    """Whether the tag was put in place of the network's, so that UPOS and features must follow it."""
    is_settled: bool = False
    """Whether nothing may change it: it is from the user's dictionary, or the correction does not apply."""
    is_known: bool = True
    guesses: tuple[Guess, ...] = ()
    """What a name or an unknown word may be. Other words have none."""
    family: int = 0
    """The same for all words with guesses that begin with the same letters, and so may be forms of one."""


@dataclass
class Words:
    """A block's segments."""

    distinct: list[Word]
    ids: np.ndarray
    """Each segment's place in `distinct`."""
    confidence: np.ndarray | None
    """Each segment's, in its tag."""

    def replace(self, segments: np.ndarray | list[int] | int, word: Word) -> None:
        self.ids[segments] = len(self.distinct)
        self.distinct.append(word)


class Morphology:
    """Works out each distinct combination of word and choices once for as long as its word cache lasts."""

    def __init__(self, vocabulary: Vocabulary, *, use_correction: bool) -> None:
        self._labels = vocabulary.labels
        self._tags = frozenset(self._labels.get("tag", []))
        self._commonness = commonness(vocabulary)
        self._taught_lemmas = vocabulary.taught_lemmas
        self._use_correction = use_correction
        self._word_cache: WordCache | None = None
        self._words: dict[int, Word] = {}

    def words(self, word_cache: WordCache, entries: np.ndarray, choices: Outputs) -> Words:
        """`entries` and `choices` have a row for each segment."""
        if word_cache is not self._word_cache:
            self._word_cache, self._words = word_cache, {}
        keys = entries.astype(np.int64)
        for name, labels in (("tag", choices.tag), ("rule", choices.rule), ("case", choices.case)):
            if labels is not None:
                keys = keys * len(self._labels[name]) + labels
        keys *= len(SURE) + 1
        confidence = choices.tag_confidence
        if confidence is not None:
            keys += np.searchsorted(SURE, confidence)
        distinct, ids = np.unique(keys, return_inverse=True)
        words = [self._words.get(key) or self._add_word(word_cache, key) for key in distinct.tolist()]
        if confidence is not None and isinstance(word_cache.analyser, UserAnalyser):
            is_users = np.array([word.is_settled and word.is_retagged for word in words])
            confidence = np.where(is_users[ids], 1, confidence)
        return Words(words, ids, confidence)

    def _add_word(self, word_cache: WordCache, key: int) -> Word:
        (rest, sureness), lemma, tag = divmod(key, len(SURE) + 1), None, None
        if "rule" in self._labels:
            rest, case = divmod(rest, len(CASES))
            rest, rule = divmod(rest, len(self._labels["rule"]))
        if "tag" in self._labels:
            rest, tag_id = divmod(rest, len(self._labels["tag"]))
            tag = self._labels["tag"][tag_id]
        entry, analyser = word_cache.entries[rest], word_cache.analyser
        form = entry.form
        if "rule" in self._labels:
            lemma = apply_rule(form, self._labels["rule"][rule], CASES[case])
        if isinstance(analyser, UserAnalyser) and (
            own := user_word(analyser.dictionary, entry, lemma or "", tag or "")
        ):
            word = Word(
                form,
                lemma and own.lemma,
                tag and (own.tag or tag),
                is_retagged=bool(tag and own.tag),
                is_settled=True,
            )
        elif not (
            lemma and tag and self._use_correction and analyser.is_polish
        ) or lemma in self._taught_lemmas.get(form, ()):
            word = Word(form, lemma, tag, is_settled=True)
        else:
            word = self._corrected(entry, word_cache, lemma, tag, CASES[case], sureness)
        self._words[key] = word
        return word

    def _corrected(
        self, entry: Entry, word_cache: WordCache, lemma: str, tag: str, case: str, sureness: int
    ) -> Word:
        form, analyses = entry.form, entry.analyses
        lemma, corrected = correct(form, lemma, tag, analyses, self._commonness)
        tag = tag if sureness else corrected
        odds = odds_of(form, is_known=bool(analyses))
        if not form.isalpha() or lemma not in [item.lemma for item in analyses]:
            guesses = [
                item if item.tag in self._tags else item._replace(tag=tag)
                for item in lemmas_of(
                    form, Prediction(lemma, tag, case, sureness), analyses, word_cache.analyser
                )
            ]
        elif lemma[0].isupper():
            guesses = [Guess(1.0, lemma, tag)]
        else:
            return Word(form, lemma, tag, odds)
        best = guesses[0]
        return Word(
            form,
            best.lemma,
            best.tag,
            is_retagged=best.tag != tag,
            is_known=bool(analyses),
            foreign_odds=odds,
            guesses=tuple(guesses),
            family=1 + crc32(form[:_FAMILY_LETTERS].lower().encode()),
        )
