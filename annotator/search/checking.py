"""Holds a query to one corpus before any search begins, and notes what it needs of each shard."""

import re
from typing import NamedTuple

import pyarrow as pa

from annotator.columns import TOKENS
from annotator.corpus.reader import Corpus
from annotator.corpus.tables import filled_columns
from annotator.errors import UserError
from annotator.exports.rendering import attributes
from annotator.exports.selection import METADATA, NULLABLE_FIELDS, Selection
from annotator.search.database import Database, is_set, satisfies
from annotator.search.fields import YEAR, Fields
from annotator.search.labels import Labels
from annotator.search.mistakes import nearest
from annotator.search.query import (
    DOCUMENT,
    ORDERS,
    SPANS,
    Pattern,
    QueryError,
    ValueTest,
    comparisons_in,
    matched_span,
    spans_in,
)
from annotator.search.rows import Field, Needs

_ATTRIBUTES = attributes.names(TOKENS.names)
_NUMBERS = {
    *((None, name) for name in attributes.NUMBERS + attributes.PERCENTS),
    *(("s", "n"), ("p", "n"), ("c", "id"), ("c", "piece")),
}
_LAYER_OF_SPAN = {"c": "spine", "ne": "ne"}

# What Korpusomat, NKJP's engines and the token table call some attributes.
_OTHER_NAMES = {
    **dict.fromkeys(("orth", "token", "form", "lc"), "word"),
    "base": "lemma",
    "xpos": "tag",
    "head_base": "head_lemma",
    "relation": "deprel",
    "ud_relation": "ud_deprel",
}


class Key(NamedTuple):
    """A column of a frequency table: an attribute of segments, or of a `kind` of span."""

    heading: str
    attribute: str
    kind: str | None = None
    is_metadata: bool = False


class Checker:
    def __init__(self, corpus: Corpus, database: Database, selection: Selection) -> None:
        self.needs = Needs(selection)
        self.notes: list[str] = []
        self._database = database
        self._fields = Fields(corpus.shards)
        self._labels = Labels(corpus, database)
        self._layers = _layers(corpus)
        for name in selection.fields:
            if not self._fields.exists(name):
                raise UserError(f"--where: no document has the field {name!r}: {self._fields.advice(name)}")

    def check(self, pattern: Pattern) -> None:
        for span in spans_in(pattern):
            if (layer := _LAYER_OF_SPAN.get(span.kind)) and layer not in self._layers:
                raise QueryError(f"this corpus has no <{span.kind}/>, as its model lacks that layer", span.at)
            self.needs.spans.setdefault(span.kind, set())
        for kind, comparison in comparisons_in(pattern):
            self._check_attribute(kind, comparison)
            self._check_value(kind, comparison)

    def key(self, name: str, pattern: Pattern) -> Key:
        """What a name after `--by` means."""
        kind = matched_span(pattern)
        if name in _ATTRIBUTES:
            if lack := self._lack(name):
                raise UserError(f"--by {name}: {lack}")
            self.needs.attributes.add(name)
            return Key(name, name)
        if kind in ("s", "p", "c", "ne") and name in SPANS[kind] and name != "speaker":
            self.needs.spans[kind].add(name)
            return Key(name, name, kind)
        if name == "speaker" and self._fields.has_speakers():
            return self._spread(name, "p", name)
        # `by` comes first, so that it cannot be the name of an attribute in a query.
        if field := self._field(name):
            self.needs.fields[f"by {name}"] = field
            is_taken = name in ("count", "segments", "per_million")
            return self._spread(METADATA + name if is_taken else name, DOCUMENT, f"by {name}")
        for other in ("ne", "c"):
            if name in SPANS[other]:
                raise UserError(f"--by {name} needs a query whose matches are spans, such as <{other}/>")
        advice = self._fields.advice(name, [*_ATTRIBUTES, *SPANS.get(kind or "", ())])
        raise UserError(f"--by: there is no attribute or field {name!r}: {_other_name(name) or advice}")

    def _spread(self, heading: str, kind: str, attribute: str) -> Key:
        self.needs.spans.setdefault(kind, set()).add(attribute)
        self.needs.spread.add((kind, attribute))
        return Key(heading, attribute, kind, is_metadata=True)

    def _field(self, name: str, *, prefers_metadata: bool = False) -> Field | None:
        if name.endswith(YEAR) and (dates := self._fields.find(name.removesuffix(YEAR))):
            return Field(dates, as_year=True)
        found = self._fields.find(name)
        return Field(found, prefers_metadata=prefers_metadata) if found else None

    def _check_attribute(self, kind: str | None, comparison: ValueTest) -> None:
        name, at = comparison.attribute, comparison.at
        if kind is None:
            if name not in _ATTRIBUTES:
                raise QueryError(f"there is no attribute {name!r}: {_advice(name)}", at)
            if lack := self._lack(name):
                raise QueryError(lack, at)
            self.needs.attributes.add(name)
            return
        if kind == DOCUMENT:
            if not (field := self._field(name, prefers_metadata=name not in ("id", *NULLABLE_FIELDS))):
                raise QueryError(f"no document has the field {name!r}: {self._fields.advice(name)}", at)
            self.needs.fields[name] = field
        elif name not in SPANS[kind]:
            raise QueryError(f"<{kind}/> has no attribute {name!r}: {nearest(name, SPANS[kind])}", at)
        self.needs.spans[kind].add(name)

    def _check_value(self, kind: str | None, comparison: ValueTest) -> None:
        name, sign = comparison.attribute, comparison.sign
        if sign in ORDERS:
            if (kind, name) not in _NUMBERS:
                advice = "compare fields with --where" if kind == DOCUMENT else "it is not a number"
                raise QueryError(f"{sign} is not supported for {name}: {advice}", comparison.at)
            if not re.fullmatch(r"-?[0-9]+", comparison.value):
                unit = "percent" if name in attributes.PERCENTS else "number"
                raise QueryError(f"{name} is a whole {unit}, such as 90", comparison.value_at)
        if sign == "contains" and not is_set(kind, name):
            raise QueryError(
                f"contains is for the sets, {' and '.join(attributes.SETS)}: use =", comparison.at
            )
        # Any value will do to show whether the regular expression is sound.
        satisfies(self._database, comparison, pa.array([""]), is_set=False)
        self._labels.check(kind, comparison)
        if (note := self._labels.note(kind, comparison)) and note not in self.notes:
            self.notes.append(note)

    def _lack(self, name: str) -> str | None:
        is_there = name in attributes.names(self._layers)
        return None if is_there else f"this corpus has no {name}, as its model lacks that layer"


def _other_name(name: str) -> str | None:
    ours = _OTHER_NAMES.get(name.replace(".", "_"))
    return f"the nearest is {ours!r}" if ours else None


def _advice(name: str) -> str:
    if name in ("ne", "type"):
        return 'an entity is a span, as in [] within <ne type="persName"/>'
    return _other_name(name) or nearest(name, _ATTRIBUTES)


def _layers(corpus: Corpus) -> set[str]:
    """The columns that are filled. A model has a layer for every segment or none, so the first rows tell."""
    batches = (batch for shard in corpus.shards for batch in shard.batches("tokens", rows=256))
    first = next(batches, None)
    return set(TOKENS.names) if first is None else filled_columns(pa.table(first))
