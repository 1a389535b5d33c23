"""The commonest persons, places and organisations, by their base forms."""

from annotator.corpus.reader import Shard
from annotator.viewing.report.frequent import Frequent

# NKJP's types, and CoNLL's for other models. A forename or a surname is counted with its person.
_KINDS = {
    "Persons": ("persname", "per", "person"),
    "Places": ("placename", "geogname", "loc", "location", "gpe"),
    "Organisations": ("orgname", "org", "organization", "organisation"),
}
_KIND_OF_TYPE = {type_: kind for kind, types in _KINDS.items() for type_ in types}
_QUOTES = "\"„”“«»'"


class CommonestNames:
    def __init__(self) -> None:
        self.kinds = {kind: Frequent[str](100_000) for kind in _KINDS}

    def add(self, shard: Shard) -> None:
        entities = shard.read("entities", ["doc_id", "type", "base", "derived"])
        counted = entities.group_by(["type", "base", "derived"], use_threads=False).aggregate(
            [("doc_id", "first"), ("doc_id", "count")]
        )
        for row in counted.to_pylist():
            type_, _, subtype = row["type"].lower().partition(".")
            kind = _KIND_OF_TYPE.get(type_)
            if kind and not row["derived"] and not (subtype and kind == "Persons"):
                self.kinds[kind].add(_unquoted(row["base"]), row["doc_id_count"], row["doc_id_first"])


def _unquoted(name: str) -> str:
    """So that `„Solidarność”` is counted with `Solidarność`."""
    inner = name.strip(_QUOTES)
    is_enclosed = name[:1] in _QUOTES and not any(quote in inner for quote in _QUOTES[:-1])
    return inner if inner and is_enclosed else name
