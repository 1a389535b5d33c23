"""Taking documents out of a corpus for good.

The ids are stored first, so a removal that is cut short is finished by the next `run` or `remove`. The
shards are rewritten from their own files, without the inputs or the model. A removed document becomes a
row of `rejected`, so records read still equal documents plus rejects.
"""

from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import ValidationError

from annotator.corpus import layout
from annotator.corpus.commit import ShardFiles, commit
from annotator.corpus.damage import is_intact
from annotator.corpus.plan import Plan, id_digest, split_ids
from annotator.corpus.reader import Shard, Unreadable
from annotator.corpus.records import Stored, read_record
from annotator.corpus.storage import Storage
from annotator.corpus.writer import Writer
from annotator.errors import UserError

REMOVED = "removed"
REMOVED_DETAIL = "taken out with `annotator remove`"


class Removal(Stored):
    """One use of `annotator remove`."""

    ids: list[str]
    shards: list[int]
    """The shards that hold, or once held, one of the ids."""


class Removals:
    """All of a corpus's removals, in order."""

    def __init__(self, storage: Storage) -> None:
        self.storage = storage
        self.ids: set[str] = set()
        self.count = 0
        self.due: dict[int, int] = {}  # For a shard, how many removals its record must reflect.
        for _ in filter(lambda name: name[:8].isdecimal(), storage.entries(layout.REMOVALS)):
            name = self._next_file()
            try:
                self._note(Removal.model_validate_json(storage.read(name)))
            except (FileNotFoundError, ValidationError) as error:
                raise UserError(
                    f"{storage}/{name} is missing or damaged, and removed documents would come back: "
                    "restore it from a copy"
                ) from error

    def add(self, writer: Writer, plan: Plan, ids: Collection[str]) -> set[str]:
        """Store ids as removed. Returns those that no planned record has."""
        wanted = {id_digest(doc_id): doc_id for doc_id in ids}
        shards, found = set(), set()
        for piece, digests in plan.ids(self.storage):
            for digest in wanted.keys() & split_ids(digests):
                shards.add(piece.shard)
                found.add(wanted[digest])
        removal = Removal(ids=sorted(set(ids)), shards=sorted(shards))
        writer.publish({self._next_file(): removal.model_dump_json().encode()})
        self._note(removal)
        return set(ids) - found

    def apply(self, writer: Writer) -> list[int]:
        """Rewrite the shards that still hold a removed document.

        Returns the shards that were too damaged to rewrite. Their files are deleted, for a run to redo.
        """
        damaged = []
        for number, due in sorted(self.due.items()):
            record = read_record(self.storage, number)
            if record and record.removals >= due:
                continue
            files = self._without_removed(Shard(self.storage, record)) if record else None
            if record and files:
                update = {**files.description(), "run": writer.run, "removals": self.count}
                # The record stays meanwhile: a half-done rewrite is repeated from it.
                commit(writer, record.model_copy(update=update), files, withdraw=False)
                continue
            writer.require_open()
            self.storage.delete(layout.record_file(number))
            for table in layout.TABLES:
                self.storage.delete(layout.table_file(table, number))
            if record:
                damaged.append(number)
        return damaged

    def _without_removed(self, shard: Shard) -> ShardFiles | None:
        """Gives the same files from any mix of old and new ones, as `documents` is replaced last."""
        removed = pc.field("doc_id").isin(pa.array(self.ids, pa.string()))
        try:
            documents, rejected = shard.read("documents"), shard.read("rejected")
            noted = set(rejected.filter(pc.field("reason") == REMOVED)["doc_id"].to_pylist())
            rows = [
                {**row, "position": None, "reason": REMOVED, "detail": REMOVED_DETAIL}
                for row in documents.filter(removed).select(["doc_id", "source"]).to_pylist()
                if row["doc_id"] not in noted
            ]
            files = ShardFiles.build(
                shard.record.model,
                documents.filter(~removed),
                pa.concat_tables([rejected, pa.Table.from_pylist(rows, layout.REJECTED)]),
                (
                    kept
                    for batch in shard.batches("tokens")
                    for kept in pa.table(batch).filter(~removed).to_batches()
                ),
            )
        except Unreadable:
            if is_intact(self.storage, shard.record):
                raise  # A passing fault of the storage is no reason to delete a shard.
            return None
        return files if files.counts.records == shard.counts.records else None

    def _note(self, removal: Removal) -> None:
        self.count += 1
        self.ids.update(removal.ids)
        self.due.update(dict.fromkeys(removal.shards, self.count))

    def _next_file(self) -> str:
        return f"{layout.REMOVALS}/{layout.numbered(self.count, 'json')}"
