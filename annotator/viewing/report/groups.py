"""Divides a corpus's documents by a metadata field."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from annotator.corpus.reader import Shard
from annotator.errors import UserError
from annotator.exports.selection import named_fields
from annotator.viewing.report.frequent import Frequent

MAX_GROUPS = 12
NO_VALUE = "(none)"

_MAX_FIELDS = 500
_SAMPLE_SHARDS, _SAMPLE_DOCUMENTS = 50, 10_000


@dataclass(frozen=True)
class Groups:
    """The commonest values of `field`. Any other value falls in one more group after them."""

    field: str | None
    values: list[str]

    def of_documents(self, shard: Shard) -> dict[str, int]:
        """The group of each document of a shard."""
        numbers = {value: number for number, value in enumerate(self.values)}
        return {
            doc_id: numbers.get(fields.get(self.field or "", NO_VALUE), len(numbers))
            for doc_id, fields in _documents(shard)
        }


def choose(shards: Sequence[Shard], field: str | None) -> Groups:
    """The groups of `field` or, given none, of the field that divides the corpus best."""
    wanted = field or _best_field(shards)
    if wanted is None:
        return Groups(None, [])
    values = Frequent[None](10_000)
    seen: dict[str, None] = {}
    for shard in shards:
        for _, fields in _documents(shard):
            values.add(fields.get(wanted, NO_VALUE))
            if len(seen) < _MAX_FIELDS:
                seen |= dict.fromkeys(fields)
    if values.counts.keys() == {NO_VALUE}:
        if alike := [name for name in seen if name != wanted and name.casefold() == wanted.casefold()]:
            return choose(shards, alike[0])
        raise UserError(
            f"no document has a field {wanted!r}; there are: {', '.join(map(repr, islice(seen, 40)))}"
        )
    return Groups(wanted, sorted(value for value, _ in values.most_common(MAX_GROUPS)))


def _best_field(shards: Sequence[Shard]) -> str | None:
    """Of the fields with few values, the one that tells most about a sample of the documents."""
    fields: dict[str, Counter[str]] = {}
    n_documents = 0
    for shard in shards[:: len(shards) // _SAMPLE_SHARDS + 1]:
        for _, found in islice(_documents(shard), _SAMPLE_DOCUMENTS):
            n_documents += 1
            for name, value in found.items():
                if name in fields or len(fields) < _MAX_FIELDS:
                    values = fields.setdefault(name, Counter())
                    if len(values) <= MAX_GROUPS:
                        values[value] += 1

    def merit(name: str) -> tuple[bool, bool, float]:
        shares = [count / n_documents for count in fields[name].values()]
        # A title or an address has a value for each document, and divides nothing.
        return len(shares) < n_documents, name != "source", -sum(share * math.log(share) for share in shares)

    return max(
        (name for name, values in fields.items() if 1 < len(values) <= MAX_GROUPS), key=merit, default=None
    )


def _documents(shard: Shard) -> Iterator[tuple[str, dict[str, str]]]:
    """Each document's id and fields. `source` is its input file."""
    for batch in shard.batches("documents", ["doc_id", "source", "metadata"], rows=1024):
        for row in batch.to_pylist():
            metadata = dict(_flat(json.loads(row["metadata"]), ""))
            yield row["doc_id"], named_fields({"source": row["source"]}, metadata)


def _flat(metadata: dict[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
    for name, value in metadata.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        elif value not in (None, ""):
            yield (
                prefix + name,
                (value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))[:200],
            )
