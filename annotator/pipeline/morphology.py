"""From the network's choices to tokens, lemmas, tags and features."""

import numpy as np
import pyarrow as pa

from annotator.layers import FEATURE_PREFIX
from annotator.model.features import Arrays, commonness
from annotator.model.vocabulary import NO_VALUE, Vocabulary
from annotator.text.correction import correct
from annotator.text.lemmas import CASES, apply_rule
from annotator.text.lexicon import Lexicon

SURE = 0.5
"""Above this confidence a tag stands: the network has seen the dictionary's, and its treebank may differ."""


class Morphology:
    """Works out each distinct combination of word and choices once for as long as its lexicon lasts."""

    def __init__(self, vocabulary: Vocabulary, *, use_correction: bool) -> None:
        self._labels = vocabulary.labels
        self._features = vocabulary.feature_outputs
        self._commonness = commonness(vocabulary)
        self._taught_lemmas = vocabulary.taught_lemmas
        self._use_correction = use_correction
        self._lexicon: Lexicon | None = None
        self._words: dict[int, tuple[str, str | None, str | None]] = {}

    def columns(self, lexicon: Lexicon, entries: np.ndarray, choices: Arrays) -> dict[str, pa.Array]:
        """`entries` and `choices` have a row for each segment."""
        if lexicon is not self._lexicon:
            self._lexicon, self._words = lexicon, {}
        keys = entries.astype(np.int64)
        for name in ("tag", "rule", "case"):
            if name in self._labels:
                keys = keys * len(self._labels[name]) + choices[name]
        keys = 2 * keys + (choices.get("tag_confidence", 0) > SURE)
        distinct, inverse = np.unique(keys, return_inverse=True)
        words = [self._words.get(key) or self._add_word(lexicon, key) for key in distinct.tolist()]
        columns = {
            name: pa.array(values, pa.string()).take(inverse)
            for name, values in zip(("token", "lemma", "tag"), zip(*words, strict=True), strict=True)
        }
        if self._features:
            columns["feats"] = self._feats(choices["feats"])
        return columns

    def _add_word(self, lexicon: Lexicon, key: int) -> tuple[str, str | None, str | None]:
        (rest, is_sure), lemma, tag = divmod(key, 2), None, None
        if "rule" in self._labels:
            rest, case = divmod(rest, len(CASES))
            rest, rule = divmod(rest, len(self._labels["rule"]))
        if "tag" in self._labels:
            rest, tag_id = divmod(rest, len(self._labels["tag"]))
            tag = self._labels["tag"][tag_id]
        form, analyses, _ = lexicon.entries[rest]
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
