"""Token tables written by hand, and what a picture of one holds."""

import pyarrow as pa
from lxml import etree

from annotator.columns import TOKENS
from annotator.sentences.table import to_sentences
from annotator.viewing.picture import svg_file

# "Nową Anna Lis ma pracę": the object's noun phrase is torn apart by the subject and the verb.
TORN = {
    "token": ["Nową", "Anna", "Lis", "ma", "pracę"],
    "lemma": ["nowy", "Anna", "Lis", "mieć", "praca"],
    "tag": ["adj:sg:acc:f:pos", "subst:sg:nom:f", "subst:sg:nom:f", "fin:sg:ter:imperf", "subst:sg:acc:f"],
    "head": [5, 4, 2, 0, 4],
    "relation": ["adjunct", "subj", "ne", "root", "obj"],
    "spine": ["AdjP>Adj", "NP>N", "N", "ROOT>S>V", "NP>N"],
    "attach_to": ["NP", "S", "NP", None, "S"],
    "attach_height": [1, 1, 1, None, 1],
    "ne": ["O", "B-persName|B-persName.forename", "I-persName|B-persName.surname", "O", "O"],
    "upos": ["ADJ", "PROPN", "PROPN", "VERB", "NOUN"],
    "ud_head": [5, 4, 2, 0, 4],
    "ud_relation": ["amod", "nsubj", "flat", "root", "obj"],
    "tag_confidence": [0.9] * 5,
    "head_confidence": [0.7] * 5,
}

LAYER_CHOICES = [
    [],
    ["lemma", "tag"],
    ["ne"],
    ["head"],
    ["head", "relation", "head_confidence"],
    ["upos", "ud_head", "ud_relation"],
    ["head", "relation", "ud_head", "ud_relation"],
    ["head", "spine", "attach_to", "attach_height"],
]


def table_of(columns, doc_id="d", sentence=1):
    """One sentence; the columns not given are null."""
    rows = [
        {"doc_id": doc_id, "paragraph": 1, "sentence": sentence, "position": position, "space_after": True}
        | {"start": 0, "end": 1, **dict(zip(columns, values, strict=True))}
        for position, values in enumerate(zip(*columns.values(), strict=True), 1)
    ]
    return pa.Table.from_pylist(rows, TOKENS)


def only(layers):
    return {name: TORN[name] for name in ["token", *layers]}


def picture_of(columns):
    return etree.fromstring(svg_file(to_sentences(table_of(columns))).encode())


def labels(picture, kind):
    """The text, x and y of each label of a kind. Those of one structure share their origin."""
    found = picture.iterfind(f".//{{*}}text[@class='{kind}']")
    return [(label.text, int(label.get("x")), int(label.get("y"))) for label in found]
