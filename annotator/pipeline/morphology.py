"""From the network's choices to each word's lemma and tag, before its neighbours have a say."""

from zlib import crc32

import numpy as np

from annotator.kernels.lemmatising import confirmed_lemmas
from annotator.model.features import commonness
from annotator.model.values import Outputs
from annotator.model.vocabulary import Vocabulary
from annotator.pipeline.overrides import user_word
from annotator.pipeline.word_table import IS_RETAGGED, IS_SETTLED, Word, Words, WordTable
from annotator.text.correction import correct
from annotator.text.dictionary import Analyser
from annotator.text.lemmas import CASES, LOWER, apply_rule, rule_parts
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
        self._rule_parts = np.fromiter(map(rule_parts, labels.get("rule", [])), object)
        self._commonness = commonness(vocabulary)
        self._taught_lemmas = vocabulary.taught_lemmas
        self._use_correction = use_correction
        self._word_cache: WordCache | None = None
        self._table = WordTable()

    def words(self, word_cache: WordCache, entries: np.ndarray, choices: Outputs) -> Words:
        """`entries` and `choices` have a row for each segment."""
        if word_cache is not self._word_cache:
            self._word_cache, self._table = word_cache, WordTable()
        confidence = choices.tag_confidence
        sureness = None if confidence is None else np.searchsorted(SURE, confidence)
        chosen = [0 if each is None else each for each in (choices.tag, choices.rule, choices.case, sureness)]
        shape = len(word_cache.entries), *map(len, self._inventories)
        ids = self._table.ids(
            np.ravel_multi_index((entries, *chosen), shape),
            lambda keys: self._new_words(word_cache, *np.unravel_index(keys, shape)),
        )
        words = Words(self._table, ids, confidence)
        if confidence is not None and isinstance(word_cache.analyser, UserAnalyser):
            words.confidence = np.where(words.facts(IS_SETTLED) & words.facts(IS_RETAGGED), 1, confidence)
        return words

    def _new_words(self, word_cache: WordCache, entry_ids: np.ndarray, *chosen: np.ndarray) -> list[Word]:
        analyser, entries = word_cache.analyser, [word_cache.entries[index] for index in entry_ids.tolist()]
        tags, *others = (names[ids].tolist() for names, ids in zip(self._inventories, chosen, strict=True))
        # Most words are lower-case ones that the dictionary confirms, and need none of the steps of `_word`.
        lemmas: list[str | None] = [None] * len(entries)
        if self._corrects(analyser) and len(self._rule_parts) and not isinstance(analyser, UserAnalyser):
            _, rules, cases, _ = chosen
            tried = np.where(cases == CASES.index(LOWER), self._rule_parts[rules], np.array(None))
            lemmas = confirmed_lemmas(entries, tags, tried.tolist())
        return [
            Word(entry.form, lemma, tag, odds_of(entry.form, is_known=True))
            if lemma and lemma.islower() and entry.form not in self._taught_lemmas
            else self._word(analyser, entry, tag, rule, case, sureness)
            for lemma, entry, tag, rule, case, sureness in zip(lemmas, entries, tags, *others, strict=True)
        ]

    def _corrects(self, analyser: Analyser) -> bool:
        return self._use_correction and analyser.is_polish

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
        if not (lemma and tag and self._corrects(analyser)) or lemma in self._taught_lemmas.get(form, ()):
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
