"""The table of entities: a row for each, made from the token table."""

from functools import lru_cache
from itertools import chain, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annotator.columns import TOKENS, column
from annotator.names.base_forms import polish_bases
from annotator.names.name import BaseForm, NameWord, spell
from annotator.plumbing.memory import collector_paused
from annotator.plumbing.strings import coded
from annotator.sentences.sentence import Sentence
from annotator.sentences.table import TokenRows, label_rows
from annotator.trees.entities import OUTSIDE, Entity, to_spans

ENTITIES = pa.schema(
    [
        column("doc_id", pa.string(), "The document's id"),
        column("sentence", pa.int32(), "Counted from 1 within the document"),
        column("first_position", pa.int32(), "The position of its first segment in the sentence"),
        column("last_position", pa.int32(), "The position of its last segment"),
        column("start", pa.int32(), "Code points into the document's untouched text"),
        column("end", pa.int32(), "Code points into the document's untouched text, exclusive"),
        column("type", pa.string(), "As in the column ne: orgName, persName.surname"),
        column("text", pa.string(), "Its segments, with single spaces: Muzeum Narodowym"),
        column("base", pa.string(), "Its base form: Muzeum Narodowe"),
        column("derived", pa.bool_(), "An adjective or a word for a person made from a name: polski, Polak"),
    ]
)

_PLACES = ("doc_id", "sentence", "position", "start", "end")
_READ = ("token", "normal", "space_after", "lemma", "tag", "head", "ne")

_MOST_WORDS = 50
"""A longer entity is a list that the model took for a name, and stays as it is."""

Found = tuple[int, int, str, str, str, bool]
"""An entity's first and last segment within the outermost one, then its type, text, base and `derived`."""


@collector_paused()
def entity_rows(tokens: TokenRows, *, polish: bool) -> pa.RecordBatch:
    """A row for each entity in these whole sentences, in text order and outermost first.

    `polish` says whether the model has the dictionary. The columns of any layer may be null or missing.
    """
    if "ne" not in tokens.column_names:
        return pa.RecordBatch.from_pylist([], ENTITIES)
    labels = tokens["ne"].cast(pa.string())
    rows = np.flatnonzero(np.asarray(pc.invert(pc.is_in(labels, pa.array([OUTSIDE, "", None])))))
    if not len(rows):
        return pa.RecordBatch.from_pylist([], ENTITIES)
    inside = {name: _taken(tokens, name, rows) for name in (*_PLACES, *_READ)}
    positions = inside["position"].to_numpy()
    begins = np.asarray(pc.starts_with(inside["ne"], "B-"))
    starts = np.flatnonzero(begins | (np.diff(rows, prepend=-2) > 1) | (positions == 1))
    written, words = tuple(_shared(inside["token"])), _words(inside, starts)
    opens_sentence = (positions[starts] == 1).tolist()
    found = [
        _entities(written[start:end], words[start:end], opens, polish)
        for (start, end), opens in zip(pairwise([*starts.tolist(), len(rows)]), opens_sentence, strict=True)
    ]
    first, last, *values = zip(*chain.from_iterable(found), strict=True)
    offsets = np.repeat(starts, [len(entities) for entities in found])
    first_rows, last_rows = offsets + first, offsets + last
    places = [
        inside["doc_id"].take(first_rows),
        inside["sentence"].take(first_rows),
        positions[first_rows],
        positions[last_rows],
        inside["start"].take(first_rows),
        inside["end"].take(last_rows),
    ]
    return pa.record_batch([*places, *values], schema=ENTITIES)


def base_forms(sentence: Sentence, *, polish: bool) -> list[BaseForm]:
    """One for each of `sentence.entities()`: what the table holds for them."""
    rows = entity_rows(label_rows([sentence]), polish=polish)
    return list(map(BaseForm, rows["base"].to_pylist(), rows["derived"].to_pylist()))


def _taken(tokens: TokenRows, name: str, rows: np.ndarray) -> pa.Array:
    if name not in tokens.column_names:
        return pa.nulls(len(rows), TOKENS.field(name).type)
    values = tokens[name].take(rows).cast(TOKENS.field(name).type)
    return values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values


def _words(inside: dict[str, pa.Array], starts: np.ndarray) -> tuple[NameWord, ...]:
    """Nothing in them tells of what lies outside their entity, so that equal names are equal keys."""
    rows = np.arange(len(inside["ne"]))
    entity = np.searchsorted(starts, rows, side="right") - 1
    first, end = starts[entity], np.append(starts[1:], len(rows))[entity]
    to_head = inside["head"].fill_null(0).to_numpy() - inside["position"].to_numpy()
    to_head[(rows + to_head < first) | (rows + to_head >= end)] = 0
    columns = [
        _shared(pc.coalesce(inside["normal"], inside["token"])),
        (np.asarray(inside["space_after"]) & (rows + 1 < end)).tolist(),
        _shared(inside["lemma"]),
        _shared(inside["tag"]),
        to_head.tolist(),
        _shared(inside["ne"]),
    ]
    return tuple(map(NameWord._make, zip(*columns, strict=True)))


def _shared(strings: pa.Array) -> list[str]:
    """Equal strings as one object, so that keys are small and quickly hashed. A null is empty."""
    values, index = coded(strings)
    return list(np.asarray(values.fill_null(""))[index])


@lru_cache(maxsize=1 << 12)
def _entities(
    written: tuple[str, ...], words: tuple[NameWord, ...], opens_sentence: bool, polish: bool
) -> tuple[Found, ...]:
    """An outermost entity and those in it."""
    entities = _spans(tuple([word.label for word in words]))
    if polish and len(words) <= _MOST_WORDS and all(word.form for word in words):
        bases = polish_bases(words, entities, opens_sentence)
    else:
        bases = [_plain_base(words[entity.start : entity.end]) for entity in entities]
    return tuple(
        (start, end - 1, type_, spell(words[start:end], written[start:end]), *base)
        for (start, end, type_, _), base in zip(entities, bases, strict=True)
    )


@lru_cache(maxsize=1 << 10)
def _spans(labels: tuple[str, ...]) -> list[Entity]:
    return to_spans(labels)


def _plain_base(words: tuple[NameWord, ...]) -> BaseForm:
    """In another language a word has its lemma, and a phrase stays as it is."""
    if len(words) == 1 and words[0].lemma:
        return BaseForm(words[0].lemma, derived=False)
    return BaseForm(spell(words, [word.form for word in words]), derived=False)
