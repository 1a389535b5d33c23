"""The read side of a corpus folder."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from annotator.corpus import layout
from annotator.corpus.layout import Table
from annotator.corpus.plan import Plan, id_digest
from annotator.corpus.records import Counts, ShardRecord, read_record, read_records
from annotator.corpus.storage import Storage
from annotator.errors import UserError


class Unreadable(UserError):
    """A committed file can't be read."""


@dataclass(frozen=True)
class Shard:
    """A committed shard. It can be pickled, for another process to read."""

    storage: Storage
    record: ShardRecord

    @property
    def number(self) -> int:
        return self.record.shard

    @property
    def counts(self) -> Counts:
        return self.record.counts

    def read(self, table: Table, columns: Sequence[str] | None = None) -> pa.Table:
        """The whole of `tokens`, `documents` or `rejected`, or some of its columns."""
        with self._open(table) as file:
            return file.read(columns, use_threads=False)

    def batches(
        self, table: Table, columns: Sequence[str] | None = None, *, rows: int = 65_536
    ) -> Iterator[pa.RecordBatch]:
        """A table in order, `rows` at a time. A batch may end inside a sentence."""
        with self._open(table) as file:
            yield from file.iter_batches(rows, columns=columns, use_threads=False)

    @contextmanager
    def _open(self, table: Table) -> Iterator[pq.ParquetFile]:
        name = layout.table_file(table, self.number)
        try:
            with self.storage.open(name) as source:
                yield pq.ParquetFile(source, page_checksum_verification=True)
        except (OSError, pa.ArrowException) as error:
            raise Unreadable(
                f"cannot read {self.storage}/{name} ({error}): "
                "run `annotator verify`, then repeat the job to mend it"
            ) from error


@dataclass(frozen=True)
class StoredDocument:
    """A row of `documents`, with its rows of `tokens`."""

    doc_id: str
    text: str
    source: str
    metadata: str
    tokens: pa.Table


class Corpus:
    """A corpus folder, as it was when first asked."""

    def __init__(self, storage: Storage) -> None:
        layout.require_corpus(storage)
        self.storage = storage

    @classmethod
    def open(cls, location: str | os.PathLike[str]) -> "Corpus":
        """The corpus at a local path or an `s3://` address."""
        return cls(Storage.at(location))

    @cached_property
    def plan(self) -> Plan:
        return Plan.load(self.storage)

    @cached_property
    def shards(self) -> list[Shard]:
        """The committed shards, in input order."""
        return [
            Shard(self.storage, record)
            for record in read_records(self.storage)
            if self.plan.is_met_by(record)
        ]

    @property
    def finished(self) -> bool:
        """Whether every input is planned and every planned shard committed."""
        return self.plan.complete and len(self.shards) == len(self.plan.shards)

    @cached_property
    def counts(self) -> Counts:
        """The sums over the committed shards."""
        names = Counts.model_fields
        return Counts(**{name: sum(getattr(shard.counts, name) for shard in self.shards) for name in names})

    def find(self, doc_id: str) -> StoredDocument | None:
        """One document, reading only the shards that the plan gives its id."""
        digest = id_digest(doc_id)
        for number in sorted({piece.shard for piece, ids in self.plan.ids(self.storage) if digest in ids}):
            record = read_record(self.storage, number)
            if record is None or not self.plan.is_met_by(record):
                continue
            shard = Shard(self.storage, record)
            wanted = pc.field("doc_id") == doc_id
            for row in shard.read("documents").filter(wanted).to_pylist():
                return StoredDocument(**row, tokens=shard.read("tokens").filter(wanted))
        return None
