"""The labels that a query may name: those of the corpus's model, and any others that the corpus holds."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import pyarrow as pa

from annotator.corpus import layout
from annotator.corpus.reader import Corpus
from annotator.exports.rendering.attributes import CATEGORIES, Attributes, columns_of
from annotator.layers import FEATURE_PREFIX
from annotator.model.folder import SHIPPED, VOCABULARY
from annotator.search.database import NONE, Database, is_set, satisfies
from annotator.search.mistakes import nearest
from annotator.search.query import QueryError, ValueTest
from annotator.search.rows import whole_batch
from annotator.treebanks.edges import HEAD
from annotator.trees.entities import to_spans

# Each attribute whose values are labels, and the segments' attribute that has the same ones.
_LABELLED: dict[tuple[str | None, str], str] = {
    **{(None, name): name for name in ("tag", "pos", *CATEGORIES, "upos", "feats", "spine", "phrase")},
    **{(None, name): name for name in ("deprel", "ud_deprel")},
    **{(None, f"{head}_{name}"): name for head in ("head", "ud_head") for name in ("tag", "pos")},
    ("c", "cat"): "phrase",
    ("c", "rel"): "deprel",
    ("ne", "type"): "ne",
    ("ne", "derived"): "space_after",
    (None, "space_after"): "space_after",
}

_FIXED = {name: values.split() for name, values in CATEGORIES.items()} | {"space_after": ["no", "yes"]}
_PLAIN_LIST = re.compile(r"[\w:=.>|]+")


class Labels:
    def __init__(self, corpus: Corpus, database: Database) -> None:
        self._corpus = corpus
        self._database = database

    def check(self, kind: str | None, comparison: ValueTest) -> None:
        """Refuse a value that can match no label. Each of `"adj|subst"` must match one."""
        if (source := _LABELLED.get((kind, comparison.attribute))) is None:
            return
        is_list = _PLAIN_LIST.fullmatch(comparison.value) and comparison.sign != "==" and not comparison.flags
        for value in dict.fromkeys(comparison.value.split("|")) if is_list else [comparison.value]:
            wanted, known = replace(comparison, value=value), set[str]()
            for labels in self._lists(source):
                if new := {NONE, *labels, *([HEAD] if comparison.attribute == "rel" else [])} - known:
                    known |= new
                    values = pa.array(new, pa.string())
                    if satisfies(self._database, wanted, values, is_set=is_set(kind, wanted.attribute)).any():
                        break
            else:
                if is_set(kind, wanted.attribute) or source == "phrase":
                    known = {member for label in known for member in label.split("|")}
                advice = nearest(value, known - {NONE})
                if source == "tag" and ":" not in value:
                    advice += (
                        f', and {wanted.attribute.replace("tag", "pos")}="{value}" asks for a word class'
                    )
                raise QueryError(f"no {wanted.attribute} matches {value!r}: {advice}", wanted.value_at)

    def note(self, kind: str | None, comparison: ValueTest) -> str | None:
        """A warning for a label that has finer ones, which it does not match."""
        source, label = _LABELLED.get((kind, comparison.attribute)), comparison.value
        # The parts of a person's name lie inside a persName, so nothing is missed there.
        if source not in ("deprel", "ud_deprel", "ne") or comparison.sign != "=" or label == "persName":
            return None
        known = next(self._lists(source))
        # In UD, the object of a verb with no passive, such as mieć, is an iobj.
        finer = sorted(each for each in known if re.fullmatch(rf"i?{re.escape(label)}([_.:].*)?", each))
        if label not in known or finer == [label]:
            return None
        wider = f"{'i?' if 'iobj' in finer and label == 'obj' else ''}{label}.*"
        others = ", ".join(each for each in finer if each != label)
        return f'{comparison.attribute}="{label}" leaves out {others}; "{wider}" finds more'

    def _lists(self, source: str) -> Iterator[set[str]]:
        """The model's labels, and then each shard's."""
        if source in _FIXED:
            yield set(_FIXED[source])
            return
        column = "ne" if source == "ne" else columns_of(source)[0]
        yield _labels(source, column, pa.array(self._of_model.get(column, []), pa.string()))
        for shard in self._corpus.shards:
            yield _labels(source, column, shard.read("tokens", [column])[0].unique())

    @cached_property
    def _of_model(self) -> dict[str, list[str]]:
        """By column. A corpus of 0.2.0 has no copy of its model, and takes pl-fast's labels."""
        storage, model = self._corpus.storage, self._corpus.plan.model
        name = f"{layout.MODELS}/{model.hash[:16] if model else ''}/{VOCABULARY}"
        content = (
            storage.read(name) if storage.exists(name) else (SHIPPED / "pl-fast" / VOCABULARY).read_bytes()
        )
        labels: dict[str, list[str]] = json.loads(content)["labels"]
        labels["feats"] = [
            f"{output.removeprefix(FEATURE_PREFIX)}={value}"
            for output, values in labels.items()
            if output.startswith(FEATURE_PREFIX)
            for value in values
            if value != NONE
        ]
        return labels


def _labels(source: str, column: str, values: pa.Array) -> set[str]:
    if source == "ne":
        return {entity.type for entity in to_spans(values.to_pylist())}
    found = set(Attributes(whole_batch(pa.table({column: values})))[source][0].drop_null().to_pylist())
    return found | {member for label in found for member in label.split("|")}
