"""One pass over a corpus, a batch of whole sentences at a time."""

from collections import defaultdict
from functools import lru_cache, partial
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annotator.corpus.reader import Shard
from annotator.sentences.sentence import Sentence
from annotator.sentences.table import starts_of, to_sentences, whole_sentences
from annotator.text.dictionary import Dictionary
from annotator.viewing.report.frequent import Frequent
from annotator.viewing.report.groups import Groups

LABELS = ("tag", "upos", "relation", "ud_relation", "ne")
CONFIDENCES = ("tag_confidence", "head_confidence")
LENGTH_BOUNDS = (1, 3, 5, 10, 15, 20, 30, 40, 60, 100, 200)

# Shorter sentences are mostly scraps, and longer ones too wide to check by eye.
CHECKABLE_LENGTHS = (5, 40)
N_DOUBTFUL = 20
N_REJECT_EXAMPLES = 5

_BATCH_ROWS = 262_144
_WORD = r"^\pL{2,60}$"


class ReportCounts:
    """What the report shows. Each array of counts has a number for each group."""

    def __init__(self, groups: Groups, dictionary: Dictionary | None) -> None:
        self.groups = groups
        self._n_groups = len(groups.values) + 1
        self._knows = lru_cache(maxsize=500_000)(partial(_knows, dictionary)) if dictionary else None
        self.totals = self._counter()
        self.labels = {column: self._counter() for column in LABELS}
        self.lengths = self._counter()
        self.unknown = {"lower": Frequent(200_000), "capital": Frequent(200_000)}
        self.doubtful: list[tuple[bool, float, Sentence]] = []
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
            self._add_unknown(tokens, by_token)
            self._add_confidence(tokens, starts, lengths, by_token)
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

    def _add_unknown(self, tokens: pa.Table, groups: np.ndarray) -> None:
        if self._knows is None:
            return
        coded = tokens["token"].combine_chunks().dictionary_encode()
        forms, codes = coded.dictionary.to_pylist(), coded.indices.to_numpy()
        is_word = pc.match_substring_regex(coded.dictionary, _WORD).to_pylist()
        is_unknown = np.array(
            [word and not self._knows(form) for form, word in zip(forms, is_word, strict=True)]
        )
        # The dictionary knows an ending such as -śmy only on its verb.
        is_ending = pc.starts_with(tokens["tag"], "aglt").fill_null(False).to_numpy()
        rows = np.flatnonzero(is_unknown[codes] & ~is_ending)
        self.totals["unknown"] += self._count(groups[rows])
        found, firsts, counts = np.unique(codes[rows], return_index=True, return_counts=True)
        examples = tokens["doc_id"].take(rows[firsts]).to_pylist()
        for code, count, doc_id in zip(found.tolist(), counts.tolist(), examples, strict=True):
            self.unknown["lower" if forms[code][0].islower() else "capital"].add(forms[code], count, doc_id)

    def _add_confidence(
        self, tokens: pa.Table, starts: np.ndarray, lengths: np.ndarray, groups: np.ndarray
    ) -> None:
        layers = {name: tokens[name].to_numpy() for name in CONFIDENCES if not tokens[name].null_count}
        if not layers:
            return
        for name, confidence in layers.items():
            self.totals[name] += self._count(groups, confidence)
        means = np.add.reduceat(np.mean(list(layers.values()), axis=0, dtype=np.float64), starts) / lengths
        is_awkward = (lengths < CHECKABLE_LENGTHS[0]) | (lengths > CHECKABLE_LENGTHS[1])
        for index in np.lexsort((means, is_awkward)):
            rank = (bool(is_awkward[index]), float(means[index]))
            if len(self.doubtful) == N_DOUBTFUL and rank >= self.doubtful[-1][:2]:
                break
            rows = tokens.slice(starts[index], lengths[index])
            # A line of boilerplate would otherwise fill the list with its copies.
            forms = rows["token"].to_pylist()
            if all(forms != sentence.column("token") for _, _, sentence in self.doubtful):
                self.doubtful.append((*rank, next(to_sentences(rows))))
                self.doubtful = sorted(self.doubtful, key=lambda entry: entry[:2])[:N_DOUBTFUL]

    def _add_rejects(self, shard: Shard) -> None:
        for reason in shard.record.reasons:
            examples = self.rejects.setdefault(reason, [])
            if len(examples) < N_REJECT_EXAMPLES:
                matching = (
                    batch.filter(pc.equal(batch["reason"], reason)) for batch in shard.batches("rejected")
                )
                rows = (row for batch in matching for row in batch.slice(0, N_REJECT_EXAMPLES).to_pylist())
                examples += islice(rows, N_REJECT_EXAMPLES - len(examples))


def _knows(dictionary: Dictionary, word: str) -> bool:
    """Morfeusz knows some segments only in context (np., mogł-em, polsko-), and `abyś` only in pieces."""
    graphs = (dictionary.edges([word + context])[0] for context in ("", ".", "em", "-biały"))
    return any(all(analysis for _, _, analysis in edges) for edges in graphs)
