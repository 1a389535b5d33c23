"""Which documents to export or search: conditions such as `year>=2015` on their metadata."""

import json
import operator
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from annotator.corpus.tables import FORMATS
from annotator.errors import UserError

_CONDITION = re.compile(r"(.+?)(==|!=|>=|<=|=|>|<|~)(.*)", re.DOTALL)
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?([eE][-+]?\d{1,3})?")
_DATE = re.compile(r"\d{4}(-\d\d(-\d\d([T ].*)?)?)?")

_LANGUAGE = re.compile(r"([a-z]{2})?")

# Names that mean the corpus's own columns. A metadata field of such a name is `metadata.source`.
OWN_FIELDS = ("doc_id", "id", "source")
NULLABLE_FIELDS = ("language", "duplicate_of")
"""A shard of format 1 lacks these, so there they name metadata fields."""
OWN_COLUMNS = ("doc_id", "source", *NULLABLE_FIELDS)
METADATA = "metadata."

_MEANINGS = {"source": "the input file", "duplicate_of": "the earlier document with the same text"}
_ORDERS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


def own_columns(format_version: int) -> list[str]:
    """The columns of `documents` that a condition can name, in a shard of this format."""
    return [name for name in OWN_COLUMNS if name in FORMATS[format_version]["documents"].names]


def named_fields(own: Mapping[str, Any], metadata: Mapping[str, Any]) -> dict[str, Any]:
    """A document's fields, by the names that the command line gives them."""
    return {**metadata, **own, **{METADATA + name: metadata[name] for name in own if name in metadata}}


def fields_of(row: Mapping[str, Any], metadata: Mapping[str, Any]) -> dict[str, Any]:
    """All that a condition can name, given the `own_columns` of a row of `documents`."""
    own = {name: metadata[name] for name in (*OWN_FIELDS, *NULLABLE_FIELDS) if name in metadata}
    own |= {name: row[name] for name in OWN_COLUMNS if name in row}
    return named_fields(own | {"id": row.get("doc_id")}, metadata)


def as_text(value: Any) -> str:
    """A metadata value as exports write it: a string as it is, anything else as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


@dataclass(frozen=True)
class Condition:
    field: str
    sign: str
    value: str

    @classmethod
    def parse(cls, text: str) -> "Condition":
        match = _CONDITION.fullmatch(unicodedata.normalize("NFC", text))
        if not match:
            raise UserError(f"--where {text!r}: write FIELD=VALUE, or put one of != < <= > >= ~ between them")
        condition = cls(match[1].strip(), match[2].replace("==", "="), match[3].strip())
        if condition.field in NULLABLE_FIELDS and condition.value.lower() == "null":
            return replace(condition, value="")
        if condition.sign == "~":
            try:
                re.compile(condition.value)
            except re.error as error:
                raise UserError(f"--where {text!r}: not a regular expression ({error})") from error
        return condition

    def holds(self, fields: Mapping[str, Any]) -> bool:
        """A list meets the condition if one of its items does. A missing field counts as empty."""
        found = fields.get(self.field)
        if self.field == "language" and self.sign in ("=", "!=") and not _LANGUAGE.fullmatch(self.value):
            # The column holds only codes of two letters, so `language=Polish` can only mean the metadata.
            found = fields.get(METADATA + self.field, found)
        items = (found if isinstance(found, list) else [found]) or [None]
        values = [unicodedata.normalize("NFC", "" if item is None else as_text(item)) for item in items]
        if self.sign == "!=":
            return not any(map(self._equals, values))
        if self.sign == "=":
            return any(map(self._equals, values))
        if self.sign == "~":
            return any(re.search(self.value, value) for value in values)
        return any(self._is_in_order(value.strip()) for value in values)

    def _equals(self, value: str) -> bool:
        # A year that passed through a spreadsheet or pandas arrives as 2017.0.
        return self.value == value.strip() or (self.value.isdecimal() and value == f"{self.value}.0")

    def _is_in_order(self, value: str) -> bool:
        compare = _ORDERS[self.sign]
        if _NUMBER.fullmatch(self.value) and _NUMBER.fullmatch(value):
            return bool(compare(Decimal(value), Decimal(self.value)))
        if _DATE.fullmatch(self.value) and _DATE.fullmatch(value):
            # At the precision that both have, so that 2017-05-03 is no later than 2017.
            length = min(len(value), len(self.value))
            return bool(compare(value[:length], self.value[:length]))
        if not value:
            return False
        if _NUMBER.fullmatch(self.value) or _DATE.fullmatch(self.value):
            raise UserError(
                f"--where {self.field}{self.sign}{self.value} cannot be decided for the value {value!r}: "
                "it is not a number or a date like 2017-05-03. Put a condition with ~ or != before this one"
            )
        return bool(compare(value, self.value))


class Selection:
    """All the conditions must hold, except that several `=` on one field are alternatives."""

    def __init__(self, conditions: Iterable[str] = ()) -> None:
        self._groups: dict[object, list[Condition]] = {}
        for condition in map(Condition.parse, conditions):
            key = condition.field if condition.sign == "=" else condition
            self._groups.setdefault(key, []).append(condition)
        self.fields = [group[0].field for group in self._groups.values()]
        self._on_own_fields = [
            one
            for group in self._groups.values()
            for one in group
            if one.field in (*OWN_FIELDS, "duplicate_of") and one.sign in ("=", "!=") and one.value
        ]

    def accepts(self, fields: Mapping[str, Any]) -> bool:
        # `source!=secret` would let through the very documents that it was meant to keep out.
        for condition in self._on_own_fields:
            name, equal = condition.field, replace(condition, sign="=")
            if (
                METADATA + name in fields
                and equal.holds({name: fields[METADATA + name]})
                and not equal.holds(fields)
            ):
                raise UserError(
                    f"--where {name} means {_MEANINGS.get(name, 'the id')}, and "
                    f"{condition.value!r} is in a metadata field of that name: write {METADATA}{name}"
                )
        return all(any(condition.holds(fields) for condition in group) for group in self._groups.values())
