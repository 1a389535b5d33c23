"""A block's words as columns, with UPOS and features that agree with their tags."""

import numpy as np
import pyarrow as pa

from annotator.columns import Columns, confidence_column
from annotator.layers import FEATURE_PREFIX
from annotator.model.values import Outputs
from annotator.model.vocabulary import NO_VALUE, Vocabulary
from annotator.pipeline.morphology import Word, Words
from annotator.text.universal import universal

KEEPS_UPOS = "keeps_upos"
"""Not a column of the table: it marks the user's tags and foreign words, whose UPOS no tree may change."""


class WordColumns:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._labels = vocabulary.labels
        self._features = vocabulary.feature_outputs

    def columns(self, words: Words, choices: Outputs) -> Columns:
        """`choices` has a row for each segment."""
        tokens, lemmas, tags, _, is_retagged, is_settled, *_ = zip(*words.distinct, strict=True)
        columns: Columns = {
            name: pa.array(values, pa.string()).take(words.ids)
            for name, values in (("token", tokens), ("lemma", lemmas), ("tag", tags))
        }
        if words.confidence is not None:
            columns["tag_confidence"] = confidence_column(words.confidence)
        retagged = np.flatnonzero(np.array(is_retagged)[words.ids])
        columns[KEEPS_UPOS] = (np.array(is_retagged) & np.array(is_settled))[words.ids]
        return columns | self._universal(choices, words.distinct, words.ids, retagged)

    def _universal(
        self, choices: Outputs, words: list[Word], word_ids: np.ndarray, retagged: np.ndarray
    ) -> Columns:
        """UPOS and features. `retagged` lists the segments in which they must follow the word's tag."""
        upos, upos_ids = [""], np.zeros(len(word_ids), np.int64)
        if choices.upos is not None:
            upos, upos_ids = list(self._labels["upos"]), choices.upos.astype(np.int64)
        feats, feats_ids = [NO_VALUE], np.zeros(len(word_ids), np.int64)
        if choices.feats is not None:
            feats, feats_ids = self._feats(choices.feats)
        keys = (word_ids[retagged] * len(upos) + upos_ids[retagged]) * len(feats) + feats_ids[retagged]
        _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
        changed = []
        for segment in retagged[firsts].tolist():
            word = words[word_ids[segment]]
            is_name = (word.lemma or word.token)[0].isupper()
            changed.append(
                universal(word.tag, upos[upos_ids[segment]], feats[feats_ids[segment]], is_name=is_name)
            )
        upos_ids[retagged], feats_ids[retagged] = len(upos) + inverse, len(feats) + inverse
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
