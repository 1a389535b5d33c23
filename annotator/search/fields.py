"""The fields of documents: which there are, and their values as text."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from annotator.corpus.reader import Shard
from annotator.exports.formats.base import field_names
from annotator.exports.selection import (
    METADATA,
    NULLABLE_FIELDS,
    OWN_FIELDS,
    as_text,
    fields_of,
    own_columns,
)
from annotator.search.mistakes import nearest

YEAR = ".year"
"""After the name of a field that holds dates, it stands for their years."""

_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")


def documents(shard: Shard) -> Iterator[dict[str, Any]]:
    """The fields of each document."""
    for batch in shard.batches("documents", [*own_columns(shard.record.format), "metadata"], rows=1024):
        for row in batch.to_pylist():
            yield fields_of(row, json.loads(row["metadata"] or "{}"))


class Fields:
    """Finds the field that a name means, reading only as many shards as that takes."""

    def __init__(self, shards: Sequence[Shard]) -> None:
        self._shards = shards
        self._unread = iter(shards)
        self._known = dict.fromkeys(OWN_FIELDS)
        self._exported: dict[str, str] = {}

    def exists(self, name: str) -> bool:
        while name not in self._known and self._read_more():
            pass
        return name in self._known

    def find(self, name: str) -> str | None:
        """The field of this name, here or in an export, or after `metadata.`."""
        while True:
            for field in (name, self._exported.get(name), name.removeprefix(METADATA)):
                if field in self._known and (field == name or field not in (*OWN_FIELDS, *NULLABLE_FIELDS)):
                    return field
            if not self._read_more():
                return None

    def has_speakers(self) -> bool:
        columns = (shard.read("documents", ["speakers"])[0] for shard in self._shards)
        return any(column.null_count < len(column) for column in columns)

    def advice(self, name: str, others: Collection[str] = ()) -> str:
        """What to say of a name that is no field."""
        if name in NULLABLE_FIELDS and any(shard.record.format == 1 for shard in self._shards):
            return "`annotator update` adds it to a corpus of format 1"
        advice = nearest(name, {*self._known, *others})
        return f"{advice}, and FIELD{YEAR} gives the years of a field's dates" if name == "year" else advice

    def _read_more(self) -> bool:
        if (shard := next(self._unread, None)) is None:
            return False
        before = len(self._known)
        for fields in documents(shard):
            self._known |= dict.fromkeys(fields)
        if len(self._known) > before:
            self._exported = {exported: name for name, exported in field_names(self._known).items()}
        return True


def text_of(fields: Mapping[str, Any], name: str, *, as_year: bool = False) -> str:
    """A field's value, which is empty if the document lacks it."""
    value = fields.get(name)
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # A year that passed through a spreadsheet.
    text = "" if value is None else as_text(value).encode(errors="replace").decode()
    if as_year:
        return found[0] if (found := _YEAR.search(text)) else ""
    return text
