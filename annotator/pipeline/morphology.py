"""From the network's choices to each word's lemma and tag, before its neighbours have a say."""

from itertools import repeat
from zlib import crc32

import numpy as np

from annotator.model.features import commonness
from annotator.model.values import Outputs
from annotator.model.vocabulary import Vocabulary
from annotator.pipeline.overrides import user_word
from annotator.pipeline.word_table import IS_RETAGGED, IS_SETTLED, Word, Words, WordTable
from annotator.plumbing.hashing import distinct_numbers
from annotator.text.correction import correct
from annotator.text.dictionary import Analyser
from annotator.text.lemmas import CASES, LOWER, apply_rule
from annotator.text.pieces import Entry
from annotator.text.unknown.foreign import odds_of
from annotator.text.unknown.guessing import Guess, Prediction
from annotator.text.unknown.lemmatiser import has_lemma, lemmas_of
from annotator.text.user_analyser import UserAnalyser
from annotator.text.word_cache import WordCache

SURE = (0.5, 0.9)
"""The confidences that divide the levels of sureness. Above the first, a known word's tag stands: the network
has seen the dictionary's, and its treebank may differ."""
_FAMILY_LETTERS = 3
_NO_WORDS = np.array([np.iinfo(np.int64).max]), np.array([-1], np.int32)
"""An index has rising keys, and each one's word. The last key is above any real one."""


class Morphology:
    """Works out each distinct combination of word and choices once for as long as its word cache lasts."""

    def __init__(self, vocabulary: Vocabulary, *, use_correction: bool) -> None:
        labels = vocabulary.labels
        self._tags = frozenset(labels.get("tag", []))
        self._inventories = [
            np.array(labels.get("tag", [None]), object),
            np.array(labels.get("rule", [None]), object),
            np.array(CASES if "rule" in labels else [LOWER], object),
            np.arange(len(SURE) + 1),
        ]
        self._commonness = commonness(vocabulary)
        self._taught_lemmas = vocabulary.taught_lemmas
        self._use_correction = use_correction
        self._word_cache: WordCache | None = None
        self._table = WordTable()
        self._index = _NO_WORDS

    def words(self, word_cache: WordCache, entries: np.ndarray, choices: Outputs) -> Words:
        """`entries` and `choices` have a row for each segment."""
        if word_cache is not self._word_cache:
            self._word_cache, self._table, self._index = word_cache, WordTable(), _NO_WORDS
        confidence = choices.tag_confidence
        sureness = None if confidence is None else np.searchsorted(SURE, confidence)
        chosen = [0 if each is None else each for each in (choices.tag, choices.rule, choices.case, sureness)]
        shape = len(word_cache.entries), *map(len, self._inventories)
        keys, places = distinct_numbers(np.ravel_multi_index((entries, *chosen), shape))
        ids = self._ids(word_cache, keys, shape)
        words = Words(self._table, ids.take(places), confidence)
        if confidence is not None and isinstance(word_cache.analyser, UserAnalyser):
            words.confidence = np.where(words.facts(IS_SETTLED) & words.facts(IS_RETAGGED), 1, confidence)
        return words

    def _ids(self, word_cache: WordCache, keys: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        """Those of the words with these distinct keys. Any that are new join the table."""
        order = np.argsort(keys)
        keys, (known_keys, known_ids) = keys[order], self._index
        places = np.searchsorted(known_keys, keys)
        ids = known_ids[places]
        new = np.flatnonzero(known_keys[places] != keys)
        if len(new):
            ids[new] = len(self._table.words) + np.arange(len(new))
            self._table.words += self._new_words(word_cache, *np.unravel_index(keys[new], shape))
            self._index = (
                np.insert(known_keys, places[new], keys[new]),
                np.insert(known_ids, places[new], ids[new]),
            )
        in_order = np.empty(len(ids), np.intp)
        in_order[order] = ids
        return in_order

    def _new_words(self, word_cache: WordCache, entries: np.ndarray, *chosen: np.ndarray) -> list[Word]:
        labels = (names[ids].tolist() for names, ids in zip(self._inventories, chosen, strict=True))
        own_entries = map(word_cache.entries.__getitem__, entries.tolist())
        return list(map(self._word, repeat(word_cache.analyser), own_entries, *labels))

    def _word(
        self, analyser: Analyser, entry: Entry, tag: str | None, rule: str | None, case: str, sureness: int
    ) -> Word:
        form = entry.form
        lemma = rule and apply_rule(form, rule, case)
        if isinstance(analyser, UserAnalyser) and (
            own := user_word(analyser.dictionary, entry, lemma or "", tag or "")
        ):
            return Word(
                form,
                lemma and own.lemma,
                tag and (own.tag or tag),
                is_retagged=bool(tag and own.tag),
                is_settled=True,
            )
        can_correct = self._use_correction and analyser.is_polish
        if not (lemma and tag and can_correct) or lemma in self._taught_lemmas.get(form, ()):
            return Word(form, lemma, tag, is_settled=True)
        return self._corrected(entry, analyser, lemma, tag, case, sureness)

    def _corrected(
        self, entry: Entry, analyser: Analyser, lemma: str, tag: str, case: str, sureness: int
    ) -> Word:
        form, analyses = entry.form, entry.analyses
        lemma, corrected = correct(form, lemma, tag, analyses, self._commonness)
        tag = tag if sureness else corrected
        odds = odds_of(form, is_known=bool(analyses))
        if not form.isalpha() or not has_lemma(analyses, lemma):
            guesses = [
                item if item.tag in self._tags else item._replace(tag=tag)
                for item in lemmas_of(form, Prediction(lemma, tag, case, sureness), analyses, analyser)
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
