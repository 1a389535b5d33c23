"""A first, quick pass over a shard: what an export must declare beforehand, and must hold in the end."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from annotator.corpus.reader import Shard
from annotator.errors import UserError
from annotator.exports.selection import METADATA, OWN_FIELDS, Selection, named_fields
from annotator.plumbing.strings import occurrences
from annotator.trees.hybrid import SEPARATOR


@dataclass(frozen=True)
class DocumentRow:
    id: str
    metadata: dict[str, Any]
    text: str = ""


@dataclass
class Survey:
    """`counts` and `fields` are those of the selected documents; `known_fields` are those of all."""

    counts: Counter[str] = field(default_factory=Counter)
    empty: int = 0
    layers: set[str] = field(default_factory=set)
    fields: dict[str, None] = field(default_factory=dict)
    known_fields: set[str] = field(default_factory=set)

    def add(self, other: "Survey") -> None:
        self.counts.update(other.counts)
        self.empty += other.empty
        self.layers |= other.layers
        self.fields |= other.fields
        self.known_fields |= other.known_fields


def documents(
    shard: Shard, selection: Selection, *, text: bool = False
) -> Iterator[tuple[DocumentRow, bool]]:
    """Each document of a shard, and whether it is selected."""
    for batch in shard.batches("documents", ["doc_id", "source", "metadata", *["text"] * text], rows=1024):
        for row in batch.to_pylist():
            document = DocumentRow(row["doc_id"], json.loads(row["metadata"] or "{}"), row.get("text", ""))
            own = {"doc_id": document.id, "id": document.id, "source": row["source"]}
            yield document, not selection.fields or selection.accepts(named_fields(own, document.metadata))


def survey(shard: Shard, selection: Selection) -> Survey:
    found = Survey(known_fields=set(OWN_FIELDS))
    selected, n_documents, n_segments = [], 0, 0
    for document, is_selected in documents(shard, selection):
        n_documents += 1
        found.known_fields.update(document.metadata)
        found.known_fields.update(METADATA + name for name in OWN_FIELDS if name in document.metadata)
        if is_selected:
            selected.append(document.id)
            found.fields.update(dict.fromkeys(document.metadata))
    wanted = pa.array(selected, pa.string())
    paragraphs: set[tuple[str, int]] = set()
    for batch in shard.batches("tokens", ["doc_id", "paragraph", "position", "spine", "ne"]):
        n_segments += len(batch)
        if len(selected) < n_documents:
            batch = batch.filter(pc.is_in(batch["doc_id"], wanted))
        firsts = batch.select(["doc_id", "paragraph"]).filter(pc.equal(batch["position"], 1))
        paragraphs.update(zip(firsts["doc_id"].to_pylist(), firsts["paragraph"].to_pylist(), strict=True))
        found.counts.update(
            sentences=len(firsts),
            segments=len(batch),
            constituents=occurrences(batch["spine"], SEPARATOR) + pc.not_equal(batch["spine"], "").true_count,
            entities=pc.starts_with(batch["ne"], "B-").true_count + occurrences(batch["ne"], "|B-"),
        )
    found.counts.update(paragraphs=len(paragraphs), documents=len({doc_id for doc_id, _ in paragraphs}))
    found.empty = len(selected) - found.counts["documents"]
    if (n_documents, n_segments) != (shard.counts.documents, shard.counts.segments):
        raise UserError(
            f"shard {shard.number} holds {n_documents:,} documents and {n_segments:,} segments, and its "
            f"record says {shard.counts.documents:,} and {shard.counts.segments:,}: run `annotator verify`"
        )
    # A model has a layer for every segment or for none, so the first rows tell.
    for batch in islice(shard.batches("tokens", rows=256), 1):
        found.layers = {name for name in batch.column_names if batch[name].null_count < len(batch)}
    return found
