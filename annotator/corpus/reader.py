"""The read side of a corpus folder. It gives out no removed document, whatever the files still hold."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from annotator.corpus import layout
from annotator.corpus.digests import id_digest
from annotator.corpus.layout import DETAILS, REMOVED
from annotator.corpus.plan import Plan
from annotator.corpus.records import Counts, ShardRecord, read_record, read_records
from annotator.corpus.removing.takedowns import Removals
from annotator.corpus.storage import Storage
from annotator.corpus.summary import ShardSummary
from annotator.corpus.tables import TABLES, Table, completed, needed_for
from annotator.errors import UserError
from annotator.names.table import entity_rows


class Unreadable(UserError):
    """A committed file can't be read."""


@dataclass(frozen=True)
class Shard:
    """A committed shard. It can be pickled, for another process to read.

    Whatever format its files have, it gives the tables and columns of the latest.
    """

    storage: Storage
    record: ShardRecord
    hidden: dict[str, str] = field(default_factory=dict)
    """The ids and sources of the removed documents that its files still hold."""

    @property
    def number(self) -> int:
        return self.record.shard

    @property
    def counts(self) -> Counts:
        return self.record.counts

    def path(self, table: Table) -> str | None:
        """A table's file in `storage.filesystem`. It has the format `record.format`, and hidden rows."""
        name = layout.table_file(table, self.number)
        return self.storage.path(name) if table in self.record.files else None

    def read(
        self, table: Table, columns: Sequence[str] | None = None, *, coded: Sequence[str] = ()
    ) -> pa.Table:
        """The whole of a table, or some of its columns. Stored ones that are `coded` come as dictionaries."""
        if table not in self.record.files:
            entities = entity_rows(self.read("tokens"), polish=bool(self.record.model.dictionary))
            return completed(table, pa.table(entities), columns)
        with open_table(self.storage, table, self.number, coded) as file:
            if self.hidden:
                return completed(table, without(table, file.read(use_threads=False), self.hidden), columns)
            needed = needed_for(columns, file.schema_arrow.names) if columns else None
            return completed(table, file.read(needed, use_threads=False), columns)

    def batches(
        self, table: Table, columns: Sequence[str] | None = None, *, rows: int = 65_536
    ) -> Iterator[pa.RecordBatch]:
        """A table in order, at most `rows` at a time. A batch may end inside a sentence."""
        if self.hidden or table not in self.record.files:
            yield from filter(len, self.read(table, columns).to_batches(rows))
            return
        with open_table(self.storage, table, self.number) as file:
            needed = needed_for(columns, file.schema_arrow.names) if columns else None
            for batch in file.iter_batches(rows, columns=needed, use_threads=False):
                yield from completed(table, pa.table(batch), columns).to_batches()

    def after(self, removals: Removals) -> "Shard":
        """The shard as it will be once the removals that were cut short have rewritten its files."""
        if not removals.is_due(self.record):
            return self
        shard = replace(self, hidden=removals.among(self.read("documents")))
        summary = ShardSummary.of(shard.read("documents"), shard.read("rejected"))
        summary.add_tokens(shard.read("tokens", ["position", "corrected"]))
        return replace(shard, record=self.record.model_copy(update=vars(summary)))


@contextmanager
def open_table(
    storage: Storage, table: Table, shard: int, coded: Sequence[str] = ()
) -> Iterator[pq.ParquetFile]:
    name = layout.table_file(table, shard)
    try:
        with storage.open(name) as source:
            file = pq.ParquetFile(source, page_checksum_verification=True)
            if coded:
                stored = needed_for(coded, file.schema_arrow.names)
                file = pq.ParquetFile(
                    source, metadata=file.metadata, read_dictionary=stored, page_checksum_verification=True
                )
            yield file
    except (OSError, pa.ArrowException) as error:
        raise Unreadable(
            f"cannot read {storage}/{name} ({error}): run `annotator verify`, then repeat the job to mend it"
        ) from error


def stored_table(storage: Storage, table: Table, shard: int) -> pa.Table:
    """Whatever a file holds, committed or not, in its own format: no rows if it is missing or damaged."""
    with suppress(FileNotFoundError):
        content = storage.read(layout.table_file(table, shard))  # An outage must not pass for damage.
        with suppress(OSError, pa.ArrowException):
            file = pq.ParquetFile(pa.BufferReader(content), page_checksum_verification=True)
            return file.read(use_threads=False)
    return TABLES[table].empty_table()


def without(table: Table, rows: pa.Table, removed: dict[str, str]) -> pa.Table:
    """A table once some documents, given by id and source, have become rejects. It can be done twice."""
    if table != "rejected":
        return rows.filter(pc.invert(pc.is_in(rows["doc_id"], pa.array(removed, pa.string()))))
    noted = set(rows["doc_id"].filter(pc.equal(rows["reason"], REMOVED)).to_pylist())
    more = [
        {"doc_id": doc_id, "source": source, "reason": REMOVED, "detail": DETAILS[REMOVED]}
        for doc_id, source in removed.items()
        if doc_id not in noted
    ]
    return pa.concat_tables([rows, pa.Table.from_pylist(more, rows.schema)])


@dataclass(frozen=True)
class StoredDocument:
    """A row of `documents`, with its rows of `tokens`."""

    doc_id: str
    text: str
    source: str
    metadata: str
    language: str | None
    duplicate_of: str | None
    speakers: list[dict[str, Any]] | None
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
    def removals(self) -> Removals:
        return Removals(self.storage)

    @cached_property
    def shards(self) -> list[Shard]:
        """The committed shards, in input order."""
        return [
            Shard(self.storage, record).after(self.removals)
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

    def shards_with(self, doc_id: str) -> Iterator[Shard]:
        """The committed shards that the plan gives a record of this id."""
        digest = id_digest(doc_id)
        for number in sorted(
            {portion.shard for portion, ids in self.plan.ids(self.storage) if digest in ids}
        ):
            record = read_record(self.storage, number)
            if record is None or not self.plan.is_met_by(record):
                continue
            yield Shard(self.storage, record).after(self.removals)

    def find(self, doc_id: str) -> StoredDocument | None:
        for shard in self.shards_with(doc_id):
            wanted = pc.field("doc_id") == doc_id
            columns = [each.name for each in fields(StoredDocument) if each.name != "tokens"]
            for row in shard.read("documents", columns).filter(wanted).to_pylist():
                return StoredDocument(**row, tokens=shard.read("tokens").filter(wanted))
        return None
