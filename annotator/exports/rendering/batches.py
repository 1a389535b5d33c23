"""A shard's tokens as batches of whole sentences, which know where documents and paragraphs begin and end."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annotator.corpus.reader import Shard
from annotator.errors import UserError
from annotator.exports.choice import Choice, sentence_keys
from annotator.exports.survey import DocumentRow
from annotator.plumbing.strings import Rows
from annotator.sentences.table import whole_sentences

BATCH_ROWS = 16_384
_NAME_COLUMNS = ("doc_id", "sentence", "base", "derived")


@dataclass(frozen=True)
class Bounds:
    """The first and the last rows of some units. A long unit may open and close in different batches."""

    first: Rows
    last: Rows


class ShardNames:
    """A shard's entities, read when a batch first asks for its own."""

    def __init__(self, shard: Shard) -> None:
        self._shard = shard

    @cached_property
    def _rows_and_keys(self) -> tuple[pa.RecordBatch, pa.Array]:
        table = self._shard.read("entities", _NAME_COLUMNS)
        rows = pa.record_batch({name: table[name].combine_chunks() for name in _NAME_COLUMNS})
        return rows, sentence_keys(rows)

    def within(self, sentences: pa.RecordBatch) -> pa.RecordBatch:
        rows, keys = self._rows_and_keys
        return rows.filter(pc.is_in(keys, sentence_keys(sentences)))


class TokenBatch:
    """Whole sentences. `batch["lemma"]` is a column of the token table."""

    def __init__(
        self,
        tokens: pa.RecordBatch,
        before: pa.RecordBatch,
        after: pa.RecordBatch,
        by_id: dict[str, DocumentRow],
        names: ShardNames | None = None,
    ) -> None:
        """`before` and `after` hold the shard's neighbouring row, if any."""
        self.tokens = tokens
        self.rows = np.arange(len(tokens))
        self._by_id, self._names = by_id, names
        self._before, self._after = before, after

    @cached_property
    def documents(self) -> Bounds:
        return _bounds(self._changes("doc_id"))

    @cached_property
    def paragraphs(self) -> Bounds:
        return _bounds(self._changes("doc_id") | self._changes("paragraph"))

    @cached_property
    def sentences(self) -> Bounds:
        return _bounds(np.append(self.numbers("position") == 1, True))

    def _changes(self, column: str) -> np.ndarray:
        """For each gap before, between and after the rows, whether the value changes there."""
        values = pa.concat_arrays([part[column] for part in (self._before, self.tokens, self._after)])
        changes = pc.not_equal(values[1:], values[:-1]).to_numpy(zero_copy_only=False)
        return np.pad(changes, (0 if self._before else 1, 0 if self._after else 1), constant_values=True)

    def __len__(self) -> int:
        return len(self.tokens)

    def __getitem__(self, column: str) -> pa.Array:
        return self.tokens[column]

    def numbers(self, column: str) -> np.ndarray:
        """A column of numbers, with 0 for null."""
        return np.asarray(self[column].fill_null(0))

    def documents_at(self, rows: Rows) -> list[DocumentRow]:
        return [self._by_id[doc_id] for doc_id in self["doc_id"].take(rows).to_pylist()]

    def speakers_at(self, rows: Rows) -> pa.Array:
        places = zip(self.documents_at(rows), self.numbers("start")[rows].tolist(), strict=True)
        return pa.array([document.speaker_at(start) for document, start in places], pa.string())

    @cached_property
    def names(self) -> pa.RecordBatch | None:
        """Its rows of the table of entities, if it comes from a corpus."""
        if self._names is None:
            return None
        return self._names.within(self.tokens.select(["doc_id", "sentence"]).take(self.sentences.first))

    @cached_property
    def document_runs(self) -> Rows:
        """Where each document's rows begin, counting one that an earlier batch opened."""
        return np.union1d(np.zeros(1, np.intp), self.documents.first)

    @cached_property
    def sentence_first(self) -> Rows:
        """For each row, the first row of its sentence."""
        return self.rows - self.numbers("position") + 1

    @cached_property
    def sentence_last(self) -> Rows:
        return np.repeat(self.sentences.last, self.sentences.last - self.sentences.first + 1)

    def head_rows(self, column: str) -> Rows:
        """The row of each segment's head in `head` or `ud_head`; -1 for a root."""
        heads = self.numbers(column)
        rows = self.sentence_first + heads - 1
        self.require((heads >= 0) & (rows <= self.sentence_last), f"a {column} lies outside the sentence")
        return np.where(heads > 0, rows, -1)

    def require(self, is_sound: np.ndarray, words: str) -> None:
        """Stop at the first row that is not sound. Only a table edited from outside has one."""
        if not is_sound.all():
            raise self.fault(int(np.argmin(is_sound)), words)

    def fault(self, row: int, words: str) -> UserError:
        return UserError(f"document {self['doc_id'][row]}, sentence {self['sentence'][row]}: {words}")


def _bounds(gaps: np.ndarray) -> Bounds:
    return Bounds(np.flatnonzero(gaps[:-1]), np.flatnonzero(gaps[1:]))


def batches(shard: Shard, by_id: dict[str, DocumentRow], choice: Choice) -> Iterator[TokenBatch]:
    """The chosen sentences of the given documents."""
    names, wanted = ShardNames(shard), pa.array(by_id, pa.string())
    rows = shard.batches("tokens", rows=BATCH_ROWS)
    if len(by_id) < shard.counts.documents:
        rows = (tokens.filter(pc.is_in(tokens["doc_id"], wanted)) for tokens in rows)
    before = None
    for tokens, after in pairwise(chain(whole_sentences(map(choice.apply, rows)), [None])):
        assert tokens is not None
        yield TokenBatch(tokens, before or tokens[:0], after[:1] if after else tokens[:0], by_id, names)
        before = tokens[-1:]
