"""The columns of a corpus's tables, in each version of the format."""

from collections.abc import Sequence
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from annotator.columns import TOKENS, column
from annotator.names.table import ENTITIES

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
    wanted = (name if name in stored else _STAND_INS.get(name, "doc_id") for name in columns)
    return list(dict.fromkeys(wanted))


def completed(table: Table, rows: pa.Table, columns: Sequence[str] | None = None) -> pa.Table:
    """Rows of any format in the columns of the latest, or in some of those."""
    schema = pa.schema(map(TABLES[table].field, columns)) if columns else TABLES[table]
    arrays = []
    for name, type_ in zip(schema.names, schema.types, strict=True):
        values = rows[name] if name in rows.column_names else pa.nulls(len(rows), type_)
        if values.null_count and _STAND_INS.get(name) in rows.column_names:
            values = pc.coalesce(values, rows[_STAND_INS[name]])
        elif values.null_count and name in _DEFAULTS:
            values = values.fill_null(_DEFAULTS[name])
        arrays.append(values)
    return pa.table(arrays, schema=schema)
