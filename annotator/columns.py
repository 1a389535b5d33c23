"""The token table: a row for each segment, in text order."""

import numpy as np
import pyarrow as pa

Columns = dict[str, pa.Array | np.ndarray]
"""Some of the table's columns, by name."""


def column(name: str, type_: pa.DataType, meaning: str) -> pa.Field:
    return pa.field(name, type_, metadata={"description": meaning})


TOKENS = pa.schema(
    [
        column("doc_id", pa.string(), "The document's id"),
        column("paragraph", pa.int32(), "Counted from 1 within the document"),
        column("sentence", pa.int32(), "Counted from 1 within the document"),
        column("position", pa.int32(), "Counted from 1 within the sentence"),
        column("start", pa.int32(), "Code points into the document's untouched text"),
        column("end", pa.int32(), "Code points into the document's untouched text, exclusive"),
        column(
            "token",
            pa.string(),
            "The segment as written, in NFC and without invisible characters or line breaks",
        ),
        column("space_after", pa.bool_(), "Whether white space follows the segment in the text"),
        column("lemma", pa.string(), "The dictionary form: kot"),
        column("tag", pa.string(), "The morphosyntactic tag: subst:sg:nom:m2"),
        column("head", pa.int32(), "PDB scheme: the head's position, 0 for the root"),
        column("relation", pa.string(), "PDB scheme: the relation to the head"),
        column(
            "spine", pa.string(), "Constituents that the segment heads, top down: ROOT>S>VP>V; may be empty"
        ),
        column(
            "attach_to", pa.string(), "Category of the node of the head's spine that this spine hangs from"
        ),
        column("attach_height", pa.int32(), "Which node of that category, from 1 at the bottom"),
        column("ne", pa.string(), "IOB2 labels, outermost first: B-persName|B-persName.surname, or O"),
        column("upos", pa.string(), "Universal Dependencies: part of speech"),
        column("feats", pa.string(), "Universal Dependencies: features, _ for none"),
        column("ud_head", pa.int32(), "Universal Dependencies: the head's position, 0 for the root"),
        column("ud_relation", pa.string(), "Universal Dependencies: the relation to the head"),
        column("tag_confidence", pa.float32(), "The model's probability of the tag"),
        column("head_confidence", pa.float32(), "The model's probability of the head"),
        column("normal", pa.string(), "The spelling that was analysed, where `token` keeps what was written"),
        column("corrected", pa.bool_(), "Whether the sentence was corrected with `annotator correct`"),
    ]
)


def confidence_column(probabilities: np.ndarray) -> np.ndarray:
    """Two decimals are all that a probability means here, and they compress to a byte."""
    return np.nan_to_num(probabilities).clip(0, 1).round(2).astype(np.float32)
