"""What a query can ask about a segment, in `annotator search` and in all four engines."""

from collections.abc import Callable, Collection, Iterable
from functools import cached_property, lru_cache
from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annotator.exports.rendering.batches import TokenBatch
from annotator.plumbing.strings import (
    Part,
    Picked,
    coded,
    join,
    join_present,
    map_labels,
    only,
    small_numbers,
)
from annotator.trees.hybrid import SEPARATOR

# The tagset of Morfeusz, with the genders that older releases had. No value belongs to two categories.
CATEGORIES = {
    "number": "sg pl",
    "case": "nom gen dat acc inst loc voc",
    "gender": "m1 m2 m3 f n n1 n2 p1 p2 p3",
    "subgender": "col ncol pt",
    "person": "pri sec ter",
    "degree": "pos com sup",
    "aspect": "imperf perf",
    "negation": "aff neg",
    "accentability": "akc nakc",
    "post_prepositionality": "praep npraep",
    "accommodability": "congr rec",
    "agglutination": "agl nagl",
    "vocalicity": "wok nwok",
    "fullstoppedness": "pun npun",
}
_PARTS = ("pos", *CATEGORIES)
_CATEGORY_OF = {value: name for name, values in CATEGORIES.items() for value in values.split()}

# Each attribute, and the columns that it is made from.
_SOURCES = {
    "word": "token",
    "lemma": "lemma",
    "tag": "tag",
    "pos": "tag",
    **dict.fromkeys(CATEGORIES, "tag"),
    "upos": "upos",
    "feats": "feats",
    "position": "position",
    "head": "head",
    "deprel": "relation",
    "head_lemma": "head lemma",
    "head_tag": "head tag",
    "head_pos": "head tag",
    "head_distance": "head",
    "ud_head": "ud_head",
    "ud_deprel": "ud_relation",
    "ud_head_lemma": "ud_head lemma",
    "ud_head_tag": "ud_head tag",
    "ud_head_pos": "ud_head tag",
    "ud_head_distance": "ud_head",
    "spine": "spine",
    "phrase": "spine",
    "attach": "attach_to attach_height",
    "tag_confidence": "tag_confidence",
    "head_confidence": "head_confidence",
    "normal": "normal",
    "space_after": "space_after",
}

SETS = ("feats", "phrase")
"""Attributes with several values, separated by bars."""


NUMBERS = ("position", "head", "head_distance", "ud_head", "ud_head_distance")
PERCENTS = ("tag_confidence", "head_confidence")
"""Whole percents, because the engines compare integers and not fractions."""

Values = tuple[pa.Array, np.ndarray | None]
"""Some values and each row's index into them, or one value for each row and no index."""

_NULL = pa.nulls(1, pa.string())


def names(layers: Collection[str]) -> list[str]:
    """The attributes that a corpus with these columns has."""
    return [name for name in _SOURCES if all(column in layers for column in columns_of(name))]


def columns_of(name: str) -> list[str]:
    """The columns that an attribute is made from. One of a head also takes `position`."""
    return _SOURCES[name].split()


class Attributes:
    """A batch's attributes as escaped text, null where one does not apply. Each is made when first asked for.

    Most are kept as a short list of different values and each row's index into it. The sixteen that come from
    the tag share one index, so they are put together once for each tag and not once for each segment.
    """

    def __init__(self, batch: TokenBatch, escape: Callable[[pa.Array], pa.Array] = lambda text: text) -> None:
        self._batch = batch
        self._escape = escape
        self._made: dict[str, Values] = {}

    def __getitem__(self, name: str) -> Values:
        if name not in self._made:
            self._made |= self._make(name)
        return self._made[name]

    def _make(self, name: str) -> dict[str, Values]:
        """An attribute, and any others that are made with it."""
        batch, escape = self._batch, self._escape
        match columns_of(name):
            case [head, "lemma"]:
                return self._of_heads(head, "lemma")
            case [head, "tag"]:
                return self._of_heads(head, "tag", "pos")
            case ["tag"]:
                tags, index, parts = self._tags
                if name != "tag":
                    place = _PARTS.index(name)
                    tags = pa.array([part[place] for part in parts], pa.string())
                return {name: (tags if name in CATEGORIES else escape(tags), index)}
            case ["spine"]:
                spines, index = coded(batch["spine"])
                spines = only(pc.not_equal(spines, ""), spines)
                return {
                    "spine": (escape(spines), index),
                    "phrase": (escape(map_labels(spines, _categories)), index),
                }
            case ["attach_to", "attach_height"]:
                heights = small_numbers(batch.numbers("attach_height"))
                places, index = coded(join(coded(batch["attach_to"]), ":", heights))
                return {name: (escape(places), index)}
            case ["token" | "lemma" | "normal" as column]:
                is_coded = pa.types.is_dictionary(batch[column].type)
                words, own = coded(batch[column]) if is_coded else (batch[column], None)
                return {name: (escape(words), own)}
            case ["space_after"]:
                return {name: (pa.array(["no", "yes"]), np.asarray(batch[name].fill_null(True)))}
            case [column] if name in NUMBERS + PERCENTS:
                return {name: small_numbers(self._numbers(name, column))}
        labels, index = coded(batch[_SOURCES[name]])
        return {name: (escape(only(pc.not_equal(labels, "_"), labels)), index)}

    @cached_property
    def _tags(self) -> tuple[pa.Array, np.ndarray, list[tuple[str | None, ...]]]:
        tags, index = coded(self._batch["tag"])
        return tags, index, list(map(_parts, tags.to_pylist()))

    def _of_heads(self, head: str, *wanted: str) -> dict[str, Values]:
        rows = self._batch.head_rows(head)
        index = self[wanted[0]][1]
        shifted = np.where(rows < 0, 0, 1 + (rows if index is None else index[rows]))
        return {f"{head}_{name}": (pa.concat_arrays([_NULL, self[name][0]]), shifted) for name in wanted}

    def _numbers(self, name: str, column: str) -> np.ndarray:
        if name in PERCENTS:
            return np.rint(np.nan_to_num(self._batch.numbers(column)).clip(0, 1) * 100).astype(np.intp)
        if name == column:
            return self._batch.numbers(column)
        rows = self._batch.head_rows(column)
        return np.where(rows < 0, 0, rows - self._batch.rows)

    def text(self, wanted: Iterable[str], write: Callable[[str, pa.Array], list[Part]]) -> pa.Array:
        """For each segment, the parts that `write` makes of the attributes, in a row. A null is left out."""
        parts: list[Part] = []
        for _, run in groupby(wanted, lambda name: id(self[name][1])):
            shared = list(run)
            index = self[shared[0]][1]
            written = [part for name in shared for part in write(name, self[name][0])]
            parts += written if index is None else [Picked(join_present(*written), index)]
        return join_present(*parts) if parts else pa.repeat("", len(self._batch))


@lru_cache(maxsize=8192)
def _parts(tag: str | None) -> tuple[str | None, ...]:
    """The part of speech, and the value of each category."""
    pos, *values = (tag or "").split(":")
    found = {_CATEGORY_OF.get(value): value for value in values}
    return (pos or None, *map(found.get, CATEGORIES))


def _categories(spine: str) -> str:
    return "|".join(sorted(set(spine.split(SEPARATOR))))
