"""Taking removed documents out of the shards' files, without the inputs or the model.

A removed document becomes a row of `rejected`, so records read still equal documents plus rejects.
"""

from contextlib import suppress
from dataclasses import dataclass, field

import pyarrow as pa

from annotator.corpus import layout
from annotator.corpus.checking.checks import spells
from annotator.corpus.commit import commit, file_sum, parquet
from annotator.corpus.correcting.store import Corrections
from annotator.corpus.digests import id_key
from annotator.corpus.plan import Plan, joined
from annotator.corpus.reader import Shard, Unreadable, open_table, stored_table, without
from annotator.corpus.records import ShardRecord, read_record
from annotator.corpus.removing.takedowns import Removals
from annotator.corpus.tables import FORMATS, TABLES, Table, completed
from annotator.corpus.writer import Writer


@dataclass
class Rewritten:
    """What rewriting the shards did."""

    ids: list[str] = field(default_factory=list)  # Of the documents that went.
    shards: list[int] = field(default_factory=list)
    unfinished: list[int] = field(default_factory=list)  # Those of them that a run must do or mend.


class Rewriter:
    def __init__(self, writer: Writer, plan: Plan, removals: Removals) -> None:
        self._writer, self._storage, self._plan, self._removals = writer, writer.storage, plan, removals

    def rewrite(self) -> Rewritten:
        """Take the removed documents out of the files that still hold them."""
        done = Rewritten()
        if self._removals.takedowns:
            Corrections(self._storage).forget(self._writer, self._removals.hit)
        for number in sorted(self._removals.due):
            record = read_record(self._storage, number)
            if record and not self._removals.is_due(record):
                continue
            ids = self._rewrite_committed(record) if record else None
            if ids is None:
                ids = self._rewrite_unfinished(number)
                done.unfinished += [number] if ids else []
            done.ids += ids
            done.shards += [number] if ids else []
        return done

    def _rewrite_committed(self, record: ShardRecord) -> list[str] | None:
        """Gives the same files from any mix of old and new ones, as `documents` is replaced last.

        Returns None for a damaged shard.
        """
        with suppress(Unreadable):
            shard = Shard(self._storage, record).after(self._removals)
            if shard.counts.records != record.counts.records:
                return None
            files: dict[Table, bytes] = {}
            for table in self._stored_tables(record.shard):
                with open_table(self._storage, table, record.shard) as file:
                    rows = without(table, file.read(use_threads=False), shard.hidden)
                files[table] = parquet(rows.schema, [rows])
            if not files.keys() >= record.files.keys():
                return None
            update = {
                "run": self._writer.run,
                "removals": self._removals.count,
                "removals_when_annotated": record.first_removals,
                "files": {table: file_sum(files[table]) for table in record.files},
            }
            # The record stays meanwhile: a half-done rewrite is repeated from it.
            commit(self._writer, shard.record.model_copy(update=update), files, meanwhile=None)
            return list(shard.hidden)
        return None

    def _rewrite_unfinished(self, number: int) -> list[str]:
        """Its files may be damaged, or come from two versions of the shard. All else in them is kept."""
        tables = {table: stored_table(self._storage, table, number) for table in TABLES}
        hidden = self._removals.among(tables["documents"])
        kept = {table: without(table, rows, hidden) for table, rows in tables.items()}
        strays = self._strays(number, kept["documents"], kept["tokens"])
        kept["tokens"] = without("tokens", kept["tokens"], dict.fromkeys(strays, ""))
        kept["entities"] = kept["entities"].slice(0, 0)  # Nothing says which version they are of.
        files = {
            layout.table_file(table, number): parquet(FORMATS[self._plan.format][table], [rows])
            for table in self._stored_tables(number)
            # A damaged file reads as empty, and may hold anything.
            if len(rows := completed(table, kept[table])) != len(tables[table]) or not len(rows)
        }
        if files:
            self._writer.publish({layout.record_file(number): b""}, files)
        return sorted({*hidden, *strays})

    def _stored_tables(self, number: int) -> list[Table]:
        """A migration that was cut short may have written a file that the shard's record lacks."""
        return [table for table in TABLES if self._storage.exists(layout.table_file(table, number))]

    def _strays(self, number: int, documents: pa.Table, tokens: pa.Table) -> set[str]:
        """The ids whose tokens may be a removed text's: it once had the id, and they fit no other."""
        if not len(tokens):
            return set()
        parts = self._plan.rows(self._storage, self._plan.shards[number].portions, restated=True)
        rows = joined(part[part["shard"] == number] for part in parts)
        banned = set(rows["id"][self._removals.hit(rows["id"], rows["text"])].tolist())
        suspects = {doc_id for doc_id in tokens["doc_id"].unique().to_pylist() if id_key(doc_id) in banned}
        texts = {row["doc_id"]: row["text"] for row in documents.to_pylist()}
        return {
            row["doc_id"]
            for row in tokens.select(["doc_id", "start", "end", "token"]).to_pylist()
            if row["doc_id"] in suspects
            and not spells(texts.get(row["doc_id"], "")[row["start"] : row["end"]], row["token"])
        }
