"""From the network's choices to tokens, lemmas, tags and features."""

import numpy as np
import pyarrow as pa

from annotator.layers import FEATURE_PREFIX
from annotator.model.features import commonness
from annotator.model.values import Outputs
from annotator.model.vocabulary import NO_VALUE, Vocabulary
from annotator.text.correction import correct
from annotator.text.lemmas import CASES, apply_rule
from annotator.text.word_cache import WordCache

SURE = 0.5
"""Above this confidence a tag stands: the network has seen the dictionary's, and its treebank may differ."""


class Morphology:
    """Works out each distinct combination of word and choices once for as long as its word cache lasts."""

    def __init__(self, vocabulary: Vocabulary, *, use_correction: bool) -> None:
        self._labels = vocabulary.labels
        self._features = vocabulary.feature_outputs
        self._commonness = commonness(vocabulary)
        self._taught_lemmas = vocabulary.taught_lemmas
        self._use_correction = use_correction
        self._word_cache: WordCache | None = None
        self._words: dict[int, tuple[str, str | None, str | None]] = {}

    def columns(self, word_cache: WordCache, entries: np.ndarray, choices: Outputs) -> dict[str, pa.Array]:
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
        columns = {
            name: pa.array(values, pa.string()).take(inverse)
            for name, values in zip(("token", "lemma", "tag"), zip(*words, strict=True), strict=True)
        }
        if choices.feats is not None:
            columns["feats"] = self._feats(choices.feats)
        return columns

    def _add_word(self, word_cache: WordCache, key: int) -> tuple[str, str | None, str | None]:
        (rest, is_sure), lemma, tag = divmod(key, 2), None, None
        if "rule" in self._labels:
            rest, case = divmod(rest, len(CASES))
            rest, rule = divmod(rest, len(self._labels["rule"]))
        if "tag" in self._labels:
            rest, tag_id = divmod(rest, len(self._labels["tag"]))
            tag = self._labels["tag"][tag_id]
        form, analyses, _ = word_cache.entries[rest]
        if "rule" in self._labels:
            lemma = apply_rule(form, self._labels["rule"][rule], CASES[case])
        if lemma and tag and self._use_correction and lemma not in self._taught_lemmas.get(form, ()):
            lemma, corrected = correct(form, lemma, tag, analyses, self._commonness)
            tag = tag if is_sure else corrected
        word = self._words[key] = (form, lemma, tag)
        return word

    def _feats(self, values: np.ndarray) -> pa.Array:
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
        return pa.array(strings, pa.string()).take(inverse)
