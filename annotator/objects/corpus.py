"""A corpus as a collection of documents."""

import json
import os
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import pyarrow as pa

from annotator.corpus.reader import Corpus, Shard
from annotator.corpus.tables import TABLES, Table
from annotator.errors import UserError
from annotator.exports.selection import Selection, fields_of, own_columns
from annotator.objects.document import DocumentView
from annotator.objects.sentence import SentenceView
from annotator.sentences.table import split_documents

_COLUMNS = ("doc_id", "text", "metadata", "source", "language", "duplicate_of")


class CorpusView:
    """Its documents in the order of the inputs, read a shard at a time."""

    def __init__(self, location: str | os.PathLike[str], *, unfinished: bool = False) -> None:
        self._corpus = Corpus.open(location)
        if not self._corpus.finished and not unfinished:
            raise UserError(
                f"the job that writes {self._corpus.storage} has not finished: repeat it, "
                "or give unfinished=True to read the shards that are done"
            )

    def documents(self, where: str | Sequence[str] = ()) -> Iterator[DocumentView]:
        """`where` has conditions as for `--where`, such as `year>=2015`."""
        selection = Selection([where] if isinstance(where, str) else where)
        known: set[str] = set()
        for shard in self._corpus.shards:
            own, reader = own_columns(shard.record.format), _ShardReader(shard)
            for row in shard.read("documents", _COLUMNS).to_pylist():
                fields = fields_of({name: row[name] for name in own}, json.loads(row["metadata"] or "{}"))
                known.update(fields)
                if selection.accepts(fields):
                    yield reader.document(row)
        for field in selection.fields:
            if known and field not in known:
                raise UserError(f"no document has the field {field!r}")

    def sentences(self, where: str | Sequence[str] = ()) -> Iterator[SentenceView]:
        return (sentence for document in self.documents(where) for sentence in document.sentences)

    def search(self, query: str, **options: Any) -> pa.Table:
        """As `annotator search`, with the options of `annotator.search.results.search`."""
        from annotator.search.results import search  # DuckDB is slow to import.

        return search(self._corpus, query, **options)

    def __iter__(self) -> Iterator[DocumentView]:
        return self.documents()

    def __len__(self) -> int:
        return self._corpus.counts.documents

    def __getitem__(self, doc_id: str) -> DocumentView:
        if not isinstance(doc_id, str):
            raise TypeError(f"a document's id is a str, not {type(doc_id).__name__}")
        for shard in self._corpus.shards_with(doc_id):
            rows = shard.read("documents", _COLUMNS)
            if (number := rows["doc_id"].index(doc_id).as_py()) >= 0:
                return _ShardReader(shard).document(rows.slice(number, 1).to_pylist()[0])
        raise KeyError(doc_id)

    def __contains__(self, doc_id: str) -> bool:
        shards = self._corpus.shards_with(doc_id)
        return any(doc_id in shard.read("documents", ["doc_id"])[0].to_pylist() for shard in shards)

    def __repr__(self) -> str:
        return f"<corpus at {self._corpus.storage} of {len(self):,} documents>"


class _ShardReader:
    """Reads each table of a shard once, when a document first needs it."""

    def __init__(self, shard: Shard) -> None:
        self._shard = shard
        self._tables: dict[Table, dict[str, pa.Table]] = {}

    def document(self, row: dict[str, Any]) -> DocumentView:
        return DocumentView(
            row["doc_id"],
            row["text"],
            self._rows("tokens", row["doc_id"]),
            partial(self._rows, "entities", row["doc_id"]),
            json.loads(row["metadata"] or "{}"),
            row["source"],
            row["language"],
            row["duplicate_of"],
        )

    def _rows(self, table: Table, doc_id: str) -> pa.Table:
        if table not in self._tables:
            self._tables[table] = split_documents(self._shard.read(table))
        return self._tables[table].get(doc_id, TABLES[table].empty_table())
