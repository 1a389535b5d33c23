"""The table of entities: a row for each, made from the token table."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annotator.names.name import BaseForm, Word, spell
from annotator.sentences.sentence import Sentence
from annotator.trees.entities import OUTSIDE, to_spans


def _column(name: str, type_: pa.DataType, meaning: str) -> pa.Field:
    return pa.field(name, type_, metadata={"description": meaning})


ENTITIES = pa.schema(
    [
        _column("doc_id", pa.string(), "The document's id"),
        _column("sentence", pa.int32(), "Counted from 1 within the document"),
        _column("first_position", pa.int32(), "The position of its first segment in the sentence"),
        _column("last_position", pa.int32(), "The position of its last segment"),
        _column("start", pa.int32(), "Code points into the document's untouched text"),
        _column("end", pa.int32(), "Code points into the document's untouched text, exclusive"),
        _column("type", pa.string(), "As in the column ne: orgName, persName.surname"),
        _column("text", pa.string(), "Its segments, with single spaces: Muzeum Narodowym"),
        _column("base", pa.string(), "Its base form: Muzeum Narodowe"),
        _column("derived", pa.bool_(), "An adjective or a word for a person made from a name: polski, Polak"),
    ]
)


def entity_rows(tokens: pa.Table | pa.RecordBatch, *, polish: bool) -> pa.RecordBatch:
    """A row for each entity in these whole sentences, in text order and outermost first.

    `polish` says whether the model has the dictionary. The columns of any layer may be null or missing.
    """
    if "ne" not in tokens.schema.names:
        return pa.RecordBatch.from_pylist([], ENTITIES)
    rows = np.flatnonzero(np.asarray(pc.not_equal(tokens["ne"], OUTSIDE).fill_null(False)))
    inside = pa.table(tokens).take(rows)
    positions = inside["position"].to_numpy()
    # Few segments lie in an entity. Only those are decoded, with a blank wherever an entity must end.
    breaks = (np.diff(rows, prepend=-1) > 1) | (positions == 1)
    places = np.arange(len(rows)) + np.cumsum(breaks)
    labels = np.full(len(rows) + breaks.sum(), None, object)
    labels[places] = inside["ne"].to_pylist()
    found = to_spans(labels)
    first = np.searchsorted(places, [entity.start for entity in found])
    last = np.searchsorted(places, [entity.end - 1 for entity in found])
    columns = [
        inside[name].to_pylist() if name in inside.schema.names else [None] * len(rows)
        for name in ("token", "space_after", "lemma", "tag")
    ]
    words = [
        Word(form, space, lemma or "", tag or "") for form, space, lemma, tag in zip(*columns, strict=True)
    ]
    names = [tuple(words[start : end + 1]) for start, end in zip(first, last, strict=True)]
    bases = [_base_form(name, polish) for name in names]
    table = pa.table(
        [
            inside["doc_id"].take(first),
            inside["sentence"].take(first),
            positions[first],
            positions[last],
            inside["start"].take(first),
            inside["end"].take(last),
            [entity.type for entity in found],
            [spell(name, [word.form for word in name]) for name in names],
            [base.base for base in bases],
            [base.derived for base in bases],
        ],
        schema=ENTITIES,
    )
    return pa.record_batch([column.combine_chunks() for column in table.columns], schema=ENTITIES)


def base_forms(sentence: Sentence, *, polish: bool) -> list[BaseForm]:
    """One for each of `sentence.entities()`: what the table holds for them."""
    words = [Word(t.form, t.space_after, t.lemma or "", t.tag or "") for t in sentence.tokens]
    return [_base_form(tuple(words[entity.start : entity.end]), polish) for entity in sentence.entities()]


def _base_form(name: tuple[Word, ...], polish: bool) -> BaseForm:
    base = spell(name, [word.lemma or word.form for word in name])
    return BaseForm(base, polish and name[0].tag.startswith("adj") and base.islower())
