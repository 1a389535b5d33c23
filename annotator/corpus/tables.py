"""The columns of a corpus's tables, in each version of the format."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annotator.columns import TOKENS, column
from annotator.layers import COLUMNS, PARTS, Layer
from annotator.names.table import ENTITIES
from annotator.sentences.table import starts_of
from annotator.text.document import Span

FORMAT_VERSION = 2

Table = Literal["tokens", "entities", "rejected", "documents"]

_SPAN = pa.list_(pa.int32())
_TURN = pa.struct([("start", pa.int32()), ("end", pa.int32()), ("name", pa.string())])

DOCUMENTS = pa.schema(
    [
        column("doc_id", pa.string(), "The document's id, unique in the corpus"),
        column("text", pa.string(), "The untouched text"),
        column("source", pa.string(), "The file that the document came from"),
        column("metadata", pa.string(), "A JSON object: the input's other fields, and those added to them"),
        column("language", pa.string(), "ISO 639-1; null where the text does not tell"),
        column("duplicate_of", pa.string(), "The id of the first document with this text, white space aside"),
        column("speakers", pa.list_(_TURN), "Who speaks each stretch of the text, in text order"),
        column("input_metadata", pa.string(), "A JSON object of the input's other fields alone"),
        column("lines", pa.string(), "What a line break was taken for: auto, or the value of --lines"),
        column(
            "given_segments",
            pa.list_(pa.list_(_SPAN)),
            "For each sentence that the input divided, the start and end of each segment",
        ),
        column("given_sentences", pa.list_(_SPAN), "The start and end of the input's undivided sentences"),
    ]
)

REJECTED = pa.schema(
    [
        column("doc_id", pa.string(), "The record's id; null if it could not be read"),
        column("source", pa.string(), "The file that the record came from"),
        column("position", pa.int64(), "Its first line or its row; 0 for a whole file; null once removed"),
        column("reason", pa.string(), "A short code for the kind of fault: repeated_id"),
        column("detail", pa.string(), "What exactly was wrong and, where there is one, the fix"),
    ]
)

# In the order of a commit. An interrupted removal relies on it: see `rewriting.py`.
TABLES: dict[Table, pa.Schema] = {
    "tokens": TOKENS,
    "entities": ENTITIES,
    "rejected": REJECTED,
    "documents": DOCUMENTS,
}

FORMATS: dict[int, dict[Table, pa.Schema]] = {
    1: {
        "tokens": pa.schema(list(TOKENS)[: TOKENS.names.index("normal")]),
        "rejected": REJECTED,
        "documents": pa.schema(list(DOCUMENTS)[: DOCUMENTS.names.index("language")]),
    },
    2: TABLES,
}

# Where rows have no value in these columns, they have another column's, or a constant.
_STAND_INS = {"normal": "token", "input_metadata": "metadata"}
_DEFAULTS = {"corrected": False, "lines": "auto"}


def needed_for(columns: Sequence[str], stored: Sequence[str]) -> list[str]:
    """Which of a file's columns to read, in order to give these."""
    wanted = (name if name in stored else _STAND_INS.get(name) for name in columns)
    return list(dict.fromkeys(filter(None, wanted)))


def completed(table: Table, rows: pa.Table, columns: Sequence[str] | None = None) -> pa.Table:
    """Rows of any format in the columns of the latest, or in some of those."""
    fields, arrays = [], []
    for field in map(TABLES[table].field, columns or TABLES[table].names):
        name, stand_in = field.name, _STAND_INS.get(field.name)
        values = rows[name] if name in rows.column_names else pa.nulls(len(rows), field.type)
        if values.null_count and stand_in in rows.column_names:
            values = rows[stand_in] if values.null_count == len(rows) else pc.coalesce(values, rows[stand_in])
        elif values.null_count and name in _DEFAULTS:
            values = values.fill_null(_DEFAULTS[name])
        fields.append(field.with_type(values.type) if pa.types.is_dictionary(values.type) else field)
        arrays.append(values)
    return pa.table(arrays, schema=pa.schema(fields))


def columns_with_confidence(layers: Iterable[Layer]) -> list[str]:
    return [name for layer in layers for name in (*PARTS[layer].columns, PARTS[layer].confidence) if name]


def filled_columns(tokens: pa.Table) -> set[str]:
    """All but those of the layers that the rows lack."""
    lacking = [layer for layer, names in COLUMNS.items() if tokens[names[0]].null_count == len(tokens)]
    return set(tokens.column_names) - set(columns_with_confidence(lacking))


def by_document(tokens: pa.Table) -> dict[str, tuple[int, int]]:
    """Where the rows of each document start and end."""
    firsts = np.flatnonzero((tokens["position"].to_numpy() == 1) & (tokens["sentence"].to_numpy() == 1))
    extents = pairwise([*firsts.tolist(), len(tokens)])
    return dict(zip(tokens["doc_id"].take(firsts).to_pylist(), extents, strict=True))


def segment_spans(tokens: pa.Table) -> dict[str, list[list[Span]]]:
    """Each document's segments, as `Document.sentences` takes them."""
    spans = list(zip(tokens["start"].to_numpy().tolist(), tokens["end"].to_numpy().tolist(), strict=True))
    firsts, found = starts_of(tokens), defaultdict(list)
    extents = pairwise([*firsts.tolist(), len(tokens)])
    for doc_id, (first, last) in zip(tokens["doc_id"].take(firsts).to_pylist(), extents, strict=True):
        found[doc_id].append(spans[first:last])
    return dict(found)
