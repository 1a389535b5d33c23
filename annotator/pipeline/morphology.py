"""From the network's choices to tokens, lemmas, tags and features."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from annotator.columns import Columns, confidence_column
from annotator.layers import FEATURE_PREFIX
from annotator.model.features import commonness
from annotator.model.values import Outputs
from annotator.model.vocabulary import NO_VALUE, Vocabulary
from annotator.pipeline.overrides import user_word
from annotator.text.correction import correct
from annotator.text.lemmas import CASES, apply_rule
from annotator.text.universal import universal
from annotator.text.user_analyser import UserAnalyser
from annotator.text.word_cache import WordCache

SURE = 0.5
"""Above this confidence a tag stands: the network has seen the dictionary's, and its treebank may differ."""


class Word(NamedTuple):
    token: str
    lemma: str | None
    tag: str | None
    is_forced: bool = False
    """Whether the tag was put in place of the network's, so that UPOS and features must follow it."""


class Morphology:
    """Works out each distinct combination of word and choices once for as long as its word cache lasts."""

    def __init__(self, vocabulary: Vocabulary, *, use_correction: bool) -> None:
        self._labels = vocabulary.labels
        self._features = vocabulary.feature_outputs
        self._commonness = commonness(vocabulary)
        self._taught_lemmas = vocabulary.taught_lemmas
        self._use_correction = use_correction
        self._word_cache: WordCache | None = None
        self._words: dict[int, Word] = {}

    def columns(self, word_cache: WordCache, entries: np.ndarray, choices: Outputs) -> Columns:
        """`entries` and `choices` have a row for each segment."""
        if word_cache is not self._word_cache:
            self._word_cache, self._words = word_cache, {}
        keys = entries.astype(np.int64)
        for name, labels in (("tag", choices.tag), ("rule", choices.rule), ("case", choices.case)):
            if labels is not None:
                keys = keys * len(self._labels[name]) + labels
        keys *= 2
        if choices.tag_confidence is not None:
            keys[choices.tag_confidence > SURE] += 1
        distinct, inverse = np.unique(keys, return_inverse=True)
        words = [self._words.get(key) or self._add_word(word_cache, key) for key in distinct.tolist()]
        *strings, forced = zip(*words, strict=True)
        columns: Columns = {
            name: pa.array(values, pa.string()).take(inverse)
            for name, values in zip(("token", "lemma", "tag"), strings, strict=True)
        }
        is_forced = np.array(forced)[inverse]
        if choices.tag_confidence is not None:
            columns["tag_confidence"] = confidence_column(np.where(is_forced, 1, choices.tag_confidence))
        return columns | self._universal(choices, words, inverse, np.flatnonzero(is_forced))

    def _add_word(self, word_cache: WordCache, key: int) -> Word:
        (rest, is_sure), lemma, tag = divmod(key, 2), None, None
        if "rule" in self._labels:
            rest, case = divmod(rest, len(CASES))
            rest, rule = divmod(rest, len(self._labels["rule"]))
        if "tag" in self._labels:
            rest, tag_id = divmod(rest, len(self._labels["tag"]))
            tag = self._labels["tag"][tag_id]
        entry = word_cache.entries[rest]
        form = entry.form
        if "rule" in self._labels:
            lemma = apply_rule(form, self._labels["rule"][rule], CASES[case])
        analyser = word_cache.analyser
        if isinstance(analyser, UserAnalyser) and (
            own := user_word(analyser.dictionary, entry, lemma or "", tag or "")
        ):
            word = Word(form, lemma and own.lemma, tag and (own.tag or tag), bool(tag and own.tag))
        else:
            if lemma and tag and self._use_correction and lemma not in self._taught_lemmas.get(form, ()):
                lemma, corrected = correct(form, lemma, tag, entry.analyses, self._commonness)
                tag = tag if is_sure else corrected
            word = Word(form, lemma, tag)
        self._words[key] = word
        return word

    def _universal(
        self, choices: Outputs, words: list[Word], word_ids: np.ndarray, forced: np.ndarray
    ) -> Columns:
        """UPOS and features. `forced` lists the segments in which they must follow the word's tag."""
        upos, upos_ids = [""], np.zeros(len(word_ids), np.int64)
        if choices.upos is not None:
            upos, upos_ids = list(self._labels["upos"]), choices.upos.astype(np.int64)
        feats, feats_ids = [NO_VALUE], np.zeros(len(word_ids), np.int64)
        if choices.feats is not None:
            feats, feats_ids = self._feats(choices.feats)
        keys = (word_ids[forced] * len(upos) + upos_ids[forced]) * len(feats) + feats_ids[forced]
        _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
        changed = []
        for segment in forced[firsts].tolist():
            word = words[word_ids[segment]]
            is_name = (word.lemma or word.token)[0].isupper()
            changed.append(
                universal(word.tag, upos[upos_ids[segment]], feats[feats_ids[segment]], is_name=is_name)
            )
        upos_ids[forced], feats_ids[forced] = len(upos) + inverse, len(feats) + inverse
        columns: Columns = {}
        if choices.upos is not None:
            columns["upos"] = pa.array(upos + [new for new, _ in changed], pa.string()).take(upos_ids)
        if choices.feats is not None:
            columns["feats"] = pa.array(feats + [new for _, new in changed], pa.string()).take(feats_ids)
        return columns

    def _feats(self, values: np.ndarray) -> tuple[list[str], np.ndarray]:
        """The distinct sets of features, and each segment's place among them."""
        compact = np.ascontiguousarray(values, np.uint16)
        rows = compact.view(f"V{compact.strides[0]}").ravel()
        _, firsts, inverse = np.unique(rows, return_index=True, return_inverse=True)
        # Value 0 of each feature is its absence, and the features are already in UD's order.
        strings = [
            "|".join(
                f"{name.removeprefix(FEATURE_PREFIX)}={self._labels[name][value]}"
                for name, value in zip(self._features, row, strict=True)
                if value
            )
            or NO_VALUE
            for row in values[firsts].tolist()
        ]
        return strings, inverse
