"""A first, quick pass over a shard: what an export must declare beforehand, and must hold in the end."""

import json
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from operator import itemgetter
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from annotator.corpus.reader import Shard
from annotator.errors import UserError
from annotator.exports.choice import Choice
from annotator.exports.selection import OWN_FIELDS, Selection, fields_of, own_columns
from annotator.plumbing.strings import occurrences
from annotator.sentences.doubt import CONFIDENCES, Doubt, LeastConfident
from annotator.sentences.table import PLACES, whole_sentences
from annotator.trees.hybrid import SEPARATOR


@dataclass(frozen=True)
class DocumentRow:
    id: str
    metadata: dict[str, Any]
    text: str = ""
    speakers: list[dict[str, Any]] | None = None

    def speaker_at(self, offset: int) -> str | None:
        turns = self.speakers or []
        number = bisect_right(turns, offset, key=itemgetter("start")) - 1
        return turns[number]["name"] if number >= 0 and offset < turns[number]["end"] else None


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
    columns = [*own_columns(shard.record.format), "metadata", "speakers", *(["text"] if text else [])]
    for batch in shard.batches("documents", columns, rows=1024):
        for row in batch.to_pylist():
            metadata = json.loads(row["metadata"] or "{}")
            document = DocumentRow(row["doc_id"], metadata, row.get("text", ""), row["speakers"])
            yield document, not selection.fields or selection.accepts(fields_of(row, metadata))


def doubts_of(shard: Shard, selection: Selection, n: int) -> list[Doubt]:
    selected = [document.id for document, is_selected in documents(shard, selection) if is_selected]
    found = LeastConfident(n)
    columns = [*PLACES, *CONFIDENCES, "corrected"]
    for rows in whole_sentences(shard.batches("tokens", columns)):
        found.add(rows.filter(pc.is_in(rows["doc_id"], pa.array(selected, pa.string()))))
    return found.doubts


def survey(shard: Shard, selection: Selection, choice: Choice) -> Survey:
    found = Survey(known_fields=set(OWN_FIELDS))
    selected, n_documents, n_segments = [], 0, 0
    for document, is_selected in documents(shard, selection):
        n_documents += 1
        found.known_fields.update(
            fields_of(dict.fromkeys(own_columns(shard.record.format)), document.metadata)
        )
        if is_selected:
            selected.append(document.id)
            found.fields.update(dict.fromkeys(document.metadata))
            if document.speakers:
                found.layers.add("speaker")
    wanted = pa.array(selected, pa.string())
    paragraphs: set[tuple[str, int]] = set()
    for batch in shard.batches("tokens", ["doc_id", "paragraph", "position", "spine", "ne", *choice.columns]):
        n_segments += len(batch)
        if len(selected) < n_documents:
            batch = batch.filter(pc.is_in(batch["doc_id"], wanted))
        batch = choice.apply(batch)
        firsts = batch.select(["doc_id", "paragraph"]).filter(pc.equal(batch["position"], 1))
        paragraphs.update(zip(firsts["doc_id"].to_pylist(), firsts["paragraph"].to_pylist(), strict=True))
        found.counts.update(
            sentences=len(firsts),
            segments=len(batch),
            constituents=occurrences(batch["spine"], SEPARATOR) + pc.not_equal(batch["spine"], "").true_count,
            entities=pc.starts_with(batch["ne"], "B-").true_count + occurrences(batch["ne"], "|B-"),
        )
    found.counts.update(paragraphs=len(paragraphs), documents=len({doc_id for doc_id, _ in paragraphs}))
    if choice == Choice():
        found.empty = len(selected) - found.counts["documents"]
    if (n_documents, n_segments) != (shard.counts.documents, shard.counts.segments):
        raise UserError(
            f"shard {shard.number} holds {n_documents:,} documents and {n_segments:,} segments, and its "
            f"record says {shard.counts.documents:,} and {shard.counts.segments:,}: run `annotator verify`"
        )
    # A model has a layer for every segment or for none, so the first rows tell.
    for batch in islice(shard.batches("tokens", rows=256), 1):
        found.layers |= {name for name in batch.column_names if batch[name].null_count < len(batch)}
    return found
