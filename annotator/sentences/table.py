"""Between sentences and rows of the token table."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import fields
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annotator.columns import TOKENS
from annotator.sentences.sentence import Sentence, Token, field_of
from annotator.text.document import Document

TokenRows: TypeAlias = pa.Table | pa.RecordBatch

_TOKEN_FIELDS = {item.name for item in fields(Token)}
PLACES = ("doc_id", "paragraph", "sentence", "position", "start", "end", "token", "space_after")
"""The columns that every sentence needs."""


def starts_of(rows: TokenRows) -> np.ndarray:
    """The row at which each sentence starts."""
    return np.flatnonzero(np.asarray(rows["position"]) == 1)


def whole_sentences(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """The same rows, in batches that end where a sentence does."""
    held: pa.RecordBatch | None = None
    for batch in batches:
        held = batch if held is None else pa.concat_batches([held, batch])
        if last := int(starts_of(held).max(initial=0)):
            yield held[:last]
            held = held[last:]
    if held:
        yield held


def split_documents(rows: pa.Table) -> dict[str, pa.Table]:
    """Each document's rows, by its id, from a table in which they stand together."""
    runs = pc.run_end_encode(rows["doc_id"].combine_chunks())
    bounds = pairwise([0, *runs.run_ends.to_pylist()])
    return {
        doc_id: rows[start:end] for doc_id, (start, end) in zip(runs.values.to_pylist(), bounds, strict=True)
    }


def to_sentences(rows: TokenRows, columns: Collection[str] | None = None) -> Iterator[Sentence]:
    """The sentences of rows that hold whole ones. With `columns`, their tokens have only those labels."""
    names = [name for name in rows.column_names if columns is None or name in columns or name in PLACES]
    values = {field_of(name): _values(rows[name]) for name in names}
    own = {name: column for name, column in values.items() if name in _TOKEN_FIELDS}
    last_paragraph = None
    for start, end in pairwise([*starts_of(rows).tolist(), len(rows)]):
        document, paragraph, number = (values[name][start] for name in ("doc_id", "paragraph", "sentence"))
        yield Sentence(
            [Token(**{name: column[row] for name, column in own.items()}) for row in range(start, end)],
            document=document,
            paragraph=paragraph,
            number=number,
            starts_document=number == 1,
            starts_paragraph=number == 1 or (document, paragraph) != last_paragraph,
            place=f"document {document}, sentence {number}",
        )
        last_paragraph = document, paragraph


def label_rows(sentences: list[Sentence]) -> pa.RecordBatch:
    """The columns that say nothing of a document: each token's position, form and labels."""
    names = [name for name in TOKENS.names if field_of(name) in _TOKEN_FIELDS or name == "position"]
    return pa.record_batch(
        {
            name: pa.array(
                [value for item in sentences for value in item.column(name)], TOKENS.field(name).type
            )
            for name in names
        }
    )


def to_rows(sentences: list[Sentence], document: Document) -> pa.RecordBatch:
    """The rows of a whole document, whose `sentences` give each token's span."""
    assert document.sentences is not None
    own = [name for name in TOKENS.names if field_of(name) in _TOKEN_FIELDS]
    rows, paragraph = [], 0
    for number, (sentence, spans) in enumerate(zip(sentences, document.sentences, strict=True), 1):
        if sentence.starts_paragraph or number == 1:
            paragraph += 1
        for position, (token, (start, end)) in enumerate(zip(sentence.tokens, spans, strict=True), 1):
            row = {name: getattr(token, field_of(name)) for name in own}
            row |= {"doc_id": document.id, "paragraph": paragraph, "sentence": number, "position": position}
            row |= {"start": start, "end": end, "space_after": document.text[end : end + 1].isspace()}
            rows.append(row | {"normal": token.normal or token.form, "corrected": bool(token.corrected)})
    return pa.RecordBatch.from_pylist(rows, TOKENS)


def _values(column: pa.Array | pa.ChunkedArray) -> list[Any]:
    """Python values, with equal strings sharing one object."""
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    encoded = column.dictionary_encode(null_encoding="encode")
    distinct = encoded.dictionary.to_pylist()
    return [distinct[index] for index in encoded.indices.to_numpy().tolist()]
