"""A shard as a query sees it: a row for each segment, with only the columns that the query needs.

Text is dictionary-coded, so that a comparison is made once for each different value. The spans of a kind are
a column of lists, each span on its first row, so that the rows can be cut and joined with no renumbering.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annotator.arrays import offsets_of
from annotator.columns import TOKENS
from annotator.corpus.reader import Shard
from annotator.errors import UserError
from annotator.exports.rendering.attributes import Attributes, columns_of
from annotator.exports.rendering.batches import ShardNames, TokenBatch
from annotator.exports.rendering.spans import Constituents, entities
from annotator.exports.selection import METADATA, Selection
from annotator.exports.survey import DocumentRow
from annotator.plumbing.strings import Rows, strings
from annotator.search.database import NONE
from annotator.search.fields import documents, text_of
from annotator.search.query import DOCUMENT

SPAN_COLUMNS = {
    "s": ("sentence",),
    "p": ("doc_id", "sentence", "paragraph", "start"),
    "c": ("doc_id", "sentence", "head", "relation", "spine", "attach_to", "attach_height"),
    "ne": ("doc_id", "sentence", "ne"),
    DOCUMENT: ("doc_id", "sentence"),
}

SENTENCE_START = "sentence start"
DOCUMENT_START = "document start"


@dataclass(frozen=True)
class Field:
    """Where an attribute of documents comes from."""

    name: str
    as_year: bool = False
    prefers_metadata: bool = False
    """In an export, `source` is the metadata field, if there is one."""

    def of(self, fields: Mapping[str, Any]) -> str:
        is_shadowed = self.prefers_metadata and METADATA + self.name in fields
        return text_of(fields, METADATA + self.name if is_shadowed else self.name, as_year=self.as_year)


@dataclass
class Needs:
    """What to read of each shard."""

    selection: Selection
    attributes: set[str] = field(default_factory=set)
    spans: dict[str, set[str]] = field(default_factory=dict)
    """Kinds of span, each with the attributes that are asked about."""
    fields: dict[str, Field] = field(default_factory=dict)
    """The attributes of documents."""
    spread: set[tuple[str, str]] = field(default_factory=set)
    """Attributes of documents or paragraphs that each segment carries, in the column `spread_column`."""
    stored: tuple[str, ...] = ()
    """Columns of the token table, as they are, for a concordance."""


def stored_column(name: str) -> str:
    return f"stored {name}"


def spans_column(kind: str) -> str:
    return f"<{kind}>"


def spread_column(kind: str, attribute: str) -> str:
    return f"<{kind}> {attribute}"


def whole_batch(
    tokens: pa.Table, by_id: dict[str, DocumentRow] | None = None, names: ShardNames | None = None
) -> TokenBatch:
    columns = [each.chunk(0) if each.num_chunks == 1 else each.combine_chunks() for each in tokens.columns]
    rows = pa.record_batch(columns, tokens.column_names)
    return TokenBatch(rows, rows[:0], rows[:0], by_id or {}, names)


def read_rows(shard: Shard, needs: Needs) -> pa.Table | None:
    """The rows of the selected documents, or None if there are none."""
    chosen = _choose(shard, needs)
    if not shard.counts.segments or chosen == {}:
        return None
    has_bases = bool(needs.spans.get("ne", set()) - {"type"})
    batch = whole_batch(_read_tokens(shard, needs, chosen), chosen, ShardNames(shard) if has_bases else None)
    if not len(batch):
        return None
    columns = {SENTENCE_START: np.asarray(batch["position"]) == 1}
    attributes = Attributes(batch)
    for name in needs.attributes:
        columns[name] = _coded(*attributes[name])
    if needs.stored or "p" in needs.spans or DOCUMENT in needs.spans:
        columns[DOCUMENT_START] = columns[SENTENCE_START] & (np.asarray(batch["sentence"]) == 1)
    for name in needs.stored:
        columns[stored_column(name)] = batch[name].dictionary_encode() if name == "doc_id" else batch[name]
    for kind in needs.spans:
        columns |= _span_columns(batch, kind, needs)
    return pa.table(columns)


def _choose(shard: Shard, needs: Needs) -> dict[str, DocumentRow] | None:
    """The selected documents, each with the attributes that are needed. None if none is asked about."""
    has_speakers = "speaker" in needs.spans.get("p", ())
    if not (needs.selection.fields or needs.fields or has_speakers):
        return None
    turns = shard.read("documents", ["speakers"])[0].to_pylist() if has_speakers else repeat(None)
    return {
        fields["doc_id"]: DocumentRow(
            fields["doc_id"], {name: source.of(fields) for name, source in needs.fields.items()}, speakers=own
        )
        for fields, own in zip(documents(shard), turns, strict=False)
        if needs.selection.accepts(fields)
    }


def _read_tokens(shard: Shard, needs: Needs, chosen: Collection[str] | None) -> pa.Table:
    of_spans = {column for kind in needs.spans for column in SPAN_COLUMNS[kind]}
    columns = {"position", *of_spans, *(column for name in needs.attributes for column in columns_of(name))}
    columns.update(needs.stored)
    if chosen is not None:
        columns.add("doc_id")
    coded = [name for name in columns - of_spans if TOKENS.field(name).type == pa.string()]
    tokens = shard.read("tokens", sorted(columns), coded=coded)
    if len(tokens) != shard.counts.segments:
        raise UserError(
            f"shard {shard.number} holds {len(tokens):,} segments, and its record says "
            f"{shard.counts.segments:,}. If no job changed the corpus meanwhile, run `annotator verify`"
        )
    if chosen is None or len(chosen) == shard.counts.documents:
        return tokens
    tokens = tokens.filter(pc.is_in(tokens["doc_id"], pa.array(chosen, pa.string())))
    # Decoded, or a few rows would keep the dictionaries of a whole shard in memory.
    return tokens.cast(pa.schema(map(TOKENS.field, tokens.column_names)))


def _coded(values: pa.Array, index: np.ndarray | None) -> pa.DictionaryArray:
    values = values.fill_null(NONE) if values.null_count else values
    if index is None:
        return values.dictionary_encode()
    return pa.DictionaryArray.from_arrays(index.astype(np.int32, copy=False), values, safe=False)


def _span_columns(batch: TokenBatch, kind: str, needs: Needs) -> dict[str, pa.Array]:
    first, last, found = _spans(batch, kind, needs.spans[kind])
    lengths, nothing = last - first + 1, pa.array([], pa.string())
    values = {
        name: strings(found[name] if len(first) else nothing).fill_null(NONE) for name in needs.spans[kind]
    }
    spans = pa.StructArray.from_arrays([pa.array(lengths), *values.values()], ["<length>", *values])
    offsets = offsets_of(np.bincount(first, minlength=len(batch)))
    return {spans_column(kind): pa.LargeListArray.from_arrays(offsets, spans)} | {
        spread_column(kind, name): _coded(values[name], np.arange(len(first)).repeat(lengths))
        for name in values
        if (kind, name) in needs.spread
    }


def _spans(batch: TokenBatch, kind: str, names: set[str]) -> tuple[Rows, Rows, dict[str, pa.Array]]:
    """The first and last row of each span, in text order, and at least the named attributes."""
    if kind in ("c", "ne"):
        spans = Constituents(batch).stretches() if kind == "c" else entities(batch)
        return spans.first, spans.last, spans.attributes
    if kind == "s":
        first = batch.sentences.first
        return first, batch.sentences.last, {"n": batch["sentence"].take(first)}
    if kind == "p":
        first = batch.paragraphs.first
        speakers = {"speaker": batch.speakers_at(first)} if "speaker" in names else {}
        return first, batch.paragraphs.last, {"n": batch["paragraph"].take(first)} | speakers
    rows = batch.documents_at(batch.documents.first) if names else []
    fields = {name: pa.array([row.metadata[name] for row in rows], pa.string()) for name in names}
    return batch.documents.first, batch.documents.last, fields
