"""A shard's tokens as batches of whole sentences, which know where documents and paragraphs begin and end."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annotator.corpus.reader import Shard
from annotator.errors import UserError
from annotator.exports.choice import Choice, sentence_keys
from annotator.exports.survey import DocumentRow
from annotator.plumbing.strings import Rows

BATCH_ROWS = 16_384
_NAME_COLUMNS = ("doc_id", "sentence", "base", "derived")


@dataclass(frozen=True)
class Bounds:
    """The first and the last rows of some units. A long unit may open and close in different batches."""

    first: Rows
    last: Rows


class TokenBatch:
    """Whole sentences. `batch["lemma"]` is a column of the token table."""

    def __init__(
        self,
        tokens: pa.RecordBatch,
        before: pa.RecordBatch,
        after: pa.RecordBatch,
        by_id: dict[str, DocumentRow],
        names: Callable[[], pa.Table] | None = None,
    ) -> None:
        """`before` and `after` hold the shard's neighbouring row, if any, and `names` reads its entities."""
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
        names = pa.record_batch({name: self._names()[name].combine_chunks() for name in _NAME_COLUMNS})
        own = sentence_keys(self.tokens.select(["doc_id", "sentence"]).take(self.sentences.first))
        return names.filter(pc.is_in(sentence_keys(names), own))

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
    names = cache(partial(shard.read, "entities", _NAME_COLUMNS))
    wanted = pa.array(by_id, pa.string())
    before = held = None
    for tokens in shard.batches("tokens", rows=BATCH_ROWS):
        if len(by_id) < shard.counts.documents:
            tokens = tokens.filter(pc.is_in(tokens["doc_id"], wanted))
        tokens = choice.apply(tokens)
        if held is None or before is None:
            before = held = tokens[:0]
        held = pa.concat_batches([held, tokens])
        # The last sentence may go on in the next batch, so it waits.
        cut = int(np.flatnonzero(np.asarray(held["position"]) == 1).max(initial=0))
        if cut:
            yield TokenBatch(held[:cut], before, held[cut : cut + 1], by_id, names)
            before, held = held[cut - 1 : cut], held[cut:]
    if held:
        yield TokenBatch(held, before, held[:0], by_id, names)
