"""One pass over a corpus, a batch of whole sentences at a time."""

from collections import defaultdict
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annotator.corpus.reader import Shard
from annotator.sentences.doubt import CONFIDENCES, LeastConfident
from annotator.sentences.table import starts_of, whole_sentences
from annotator.viewing.report.groups import Groups
from annotator.viewing.report.names import CommonestNames
from annotator.viewing.report.unknown import UnknownWords

LABELS = ("tag", "upos", "relation", "ud_relation", "ne")
LENGTH_BOUNDS = (1, 3, 5, 10, 15, 20, 30, 40, 60, 100, 200)

N_DOUBTFUL = 20
N_REJECT_EXAMPLES = 5

_BATCH_ROWS = 262_144


class ReportCounts:
    """What the report shows. Each array of counts has a number for each group."""

    def __init__(self, groups: Groups, unknown: UnknownWords | None) -> None:
        self.groups = groups
        self._n_groups = len(groups.values) + 1
        self.totals = self._counter()
        self.labels = {column: self._counter() for column in LABELS}
        self.lengths = self._counter()
        self.unknown = unknown
        self.names = CommonestNames()
        self.doubtful = LeastConfident(N_DOUBTFUL)
        self.rejects: dict[str, list[dict[str, Any]]] = {}

    def _counter(self) -> dict[Any, np.ndarray]:
        return defaultdict(lambda: np.zeros(self._n_groups))

    def add(self, shard: Shard) -> None:
        """Take in one shard."""
        group_of = self.groups.of_documents(shard)
        ids, numbers = pa.array(group_of, pa.string()), np.array(list(group_of.values()), np.int64)
        self.totals["documents"] += self._count(numbers)
        for batch in whole_sentences(shard.batches("tokens", rows=_BATCH_ROWS)):
            tokens = pa.Table.from_batches([batch])
            starts = starts_of(tokens)
            lengths = np.diff(starts, append=len(tokens))
            by_sentence = numbers[pc.index_in(tokens["doc_id"].take(starts), ids).to_numpy()]
            by_token = np.repeat(by_sentence, lengths)
            self.totals["sentences"] += self._count(by_sentence)
            self.totals["segments"] += self._count(by_token)
            bins = np.searchsorted(LENGTH_BOUNDS, lengths, "right") - 1
            self._cross(self.lengths, list(LENGTH_BOUNDS), bins, by_sentence)
            for column in LABELS:
                if tokens[column].null_count < len(tokens):
                    coded = tokens[column].fill_null("").combine_chunks().dictionary_encode()
                    self._cross(
                        self.labels[column], coded.dictionary.to_pylist(), coded.indices.to_numpy(), by_token
                    )
            if self.unknown:
                self.totals["unknown"] += self._count(by_token[self.unknown.add(tokens)])
            for column in CONFIDENCES:
                if tokens[column].null_count < len(tokens):
                    is_given = tokens[column].is_valid().to_numpy()
                    self.totals[column] += self._count(by_token, tokens[column].fill_null(0).to_numpy())
                    self.totals[f"with_{column}"] += self._count(by_token[is_given])
            self.doubtful.add(tokens)
        self.names.add(shard)
        self._add_rejects(shard)

    def _count(self, groups: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(groups, weights, minlength=self._n_groups)

    def _cross(
        self, into: dict[Any, np.ndarray], names: list[Any], codes: np.ndarray, groups: np.ndarray
    ) -> None:
        counts = np.bincount(codes * self._n_groups + groups, minlength=len(names) * self._n_groups)
        for name, row in zip(names, counts.reshape(len(names), -1), strict=True):
            if name and row.any():
                into[name] += row

    def _add_rejects(self, shard: Shard) -> None:
        for reason in shard.record.reasons:
            examples = self.rejects.setdefault(reason, [])
            if len(examples) < N_REJECT_EXAMPLES:
                matching = (
                    batch.filter(pc.equal(batch["reason"], reason)) for batch in shard.batches("rejected")
                )
                rows = (row for batch in matching for row in batch.slice(0, N_REJECT_EXAMPLES).to_pylist())
                examples += islice(rows, N_REJECT_EXAMPLES - len(examples))
