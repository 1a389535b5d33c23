"""A block's words as columns, with UPOS and features that agree with their tags."""

from functools import lru_cache

import numpy as np
import pyarrow as pa

from annotator.columns import Columns, confidence_column
from annotator.layers import FEATURE_PREFIX
from annotator.model.values import Outputs
from annotator.model.vocabulary import NO_VALUE, Vocabulary
from annotator.pipeline.word_table import IS_RETAGGED, IS_SETTLED, Words
from annotator.plumbing.hashing import distinct_rows
from annotator.text.universal import universal

KEEPS_UPOS = "keeps_upos"
"""Not a column of the table: it marks the user's tags and foreign words, whose UPOS no tree may change."""


class WordColumns:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._labels = vocabulary.labels
        self._features = vocabulary.feature_outputs
        self._value_type = np.min_scalar_type(
            max((len(self._labels[name]) for name in self._features), default=0)
        )
        self._feats = lru_cache(maxsize=1 << 14)(self._spell_feats)

    def columns(self, words: Words, choices: Outputs) -> Columns:
        """`choices` has a row for each segment. UPOS and features come as dictionary arrays."""
        columns: Columns = {
            name: pa.nulls(len(words.ids), pa.string())
            if given is None
            else words.table.texts(name).take(words.ids)
            for name, given in (("token", words.ids), ("lemma", choices.rule), ("tag", choices.tag))
        }
        if words.confidence is not None:
            columns["tag_confidence"] = confidence_column(words.confidence)
        is_retagged = words.facts(IS_RETAGGED)
        columns[KEEPS_UPOS] = is_retagged & words.facts(IS_SETTLED)
        return columns | self._universal(choices, words, np.flatnonzero(is_retagged))

    def _universal(self, choices: Outputs, words: Words, retagged: np.ndarray) -> Columns:
        """UPOS and features. `retagged` lists the segments in which they must follow the word's tag."""
        upos, upos_ids = [""], np.zeros(len(words.ids), np.int32)
        if choices.upos is not None:
            upos, upos_ids = self._labels["upos"], choices.upos.astype(np.int32)
        feats, feats_ids = [NO_VALUE], np.zeros(len(words.ids), np.int32)
        if choices.feats is not None:
            rows, places = distinct_rows(choices.feats.astype(self._value_type, copy=False))
            feats, feats_ids = list(map(self._feats, rows)), places.copy()
        changed = [
            universal(
                word.tag, upos[upos_id], feats[feats_id], is_name=(word.lemma or word.token)[0].isupper()
            )
            for word, upos_id, feats_id in zip(
                words.at(retagged), upos_ids[retagged].tolist(), feats_ids[retagged].tolist(), strict=True
            )
        ]
        added = np.arange(len(retagged))
        upos_ids[retagged], feats_ids[retagged] = len(upos) + added, len(feats) + added
        columns: Columns = {}
        if choices.upos is not None:
            columns["upos"] = pa.DictionaryArray.from_arrays(upos_ids, upos + [new for new, _ in changed])
        if choices.feats is not None:
            columns["feats"] = pa.DictionaryArray.from_arrays(feats_ids, feats + [new for _, new in changed])
        return columns

    def _spell_feats(self, row: bytes) -> str:
        # Value 0 of each feature is its absence, and the features are already in UD's order.
        values = zip(self._features, np.frombuffer(row, self._value_type).tolist(), strict=True)
        pairs = [
            f"{name.removeprefix(FEATURE_PREFIX)}={self._labels[name][value]}"
            for name, value in values
            if value
        ]
        return "|".join(pairs) or NO_VALUE
