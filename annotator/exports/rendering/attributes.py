"""What a search engine is told about each segment. All four engines get the same names."""

from collections.abc import Callable, Collection, Iterable
from functools import lru_cache
from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annotator.exports.rendering.batches import TokenBatch
from annotator.exports.rendering.strings import (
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
    "attach": "spine",
    "tag_confidence": "tag_confidence",
    "head_confidence": "head_confidence",
    "space_after": "space_after",
}

SETS = ("feats", "phrase")
"""Attributes with several values, separated by bars."""


def names(layers: Collection[str]) -> list[str]:
    """The attributes that a corpus with these columns has."""
    return [name for name, sources in _SOURCES.items() if all(one in layers for one in sources.split())]


class Attributes:
    """A batch's attributes as escaped text, null where one does not apply.

    Most are kept as a short list of different values and each row's index into it. The sixteen that come from
    the tag share one index, so they are put together once for each tag and not once for each segment.
    """

    def __init__(self, batch: TokenBatch, escape: Callable[[pa.Array], pa.Array]) -> None:
        self._columns: dict[str, tuple[pa.Array, np.ndarray | None]] = {}
        self._n_rows = len(batch)
        lemmas = escape(batch["lemma"])
        self._add(None, word=escape(batch["token"]), lemma=lemmas)

        tags, tag_index = coded(batch["tag"])
        pos, *categories = (
            pa.array(part, pa.string()) for part in zip(*map(_parts, tags.to_pylist()), strict=True)
        )
        tags, pos = escape(tags), escape(pos)
        self._add(tag_index[:-1], tag=tags, pos=pos, **dict(zip(CATEGORIES, categories, strict=True)))

        for name, column in [
            ("upos", "upos"),
            ("feats", "feats"),
            ("deprel", "relation"),
            ("ud_deprel", "ud_relation"),
        ]:
            labels, index = coded(batch[column])
            self._add(index[:-1], **{name: escape(only(pc.not_equal(labels, "_"), labels))})
        spines, index = coded(batch["spine"])
        spines = only(pc.not_equal(spines, ""), spines)
        self._add(index[:-1], spine=escape(spines), phrase=escape(map_labels(spines, _categories)))
        places, index = coded(join(batch["attach_to"], ":", small_numbers(batch.numbers("attach_height"))))
        self._add(index[:-1], attach=escape(places))

        for head in ("head", "ud_head"):
            rows = batch.head_rows(head)
            self._add(rows + 1, **{f"{head}_lemma": pa.concat_arrays([pa.nulls(1, pa.string()), lemmas])})
            self._add(tag_index[rows], **{f"{head}_tag": tags, f"{head}_pos": pos})
            self._add_numbers(head, batch.numbers(head))
            self._add_numbers(f"{head}_distance", np.where(rows < 0, 0, rows - batch.rows))
        self._add_numbers("position", batch.numbers("position"))
        for name in ("tag_confidence", "head_confidence"):
            # Whole percents, because the engines compare integers and not fractions.
            self._add_numbers(
                name, np.rint(np.nan_to_num(batch.numbers(name)).clip(0, 1) * 100).astype(np.intp)
            )
        self._add(batch["space_after"].to_numpy(zero_copy_only=False), space_after=pa.array(["no", "yes"]))

    def _add(self, index: np.ndarray | None, /, **columns: pa.Array) -> None:
        self._columns |= {name: (values, index) for name, values in columns.items()}

    def _add_numbers(self, name: str, numbers: np.ndarray) -> None:
        values, index = small_numbers(numbers)
        self._add(index, **{name: values})

    def text(self, wanted: Iterable[str], write: Callable[[str, pa.Array], list[Part]]) -> pa.Array:
        """For each segment, the parts that `write` makes of the attributes, in a row. A null is left out."""
        parts: list[Part] = []
        for _, run in groupby(wanted, lambda name: id(self._columns[name][1])):
            shared = list(run)
            index = self._columns[shared[0]][1]
            written = [part for name in shared for part in write(name, self._columns[name][0])]
            parts += written if index is None else [Picked(join_present(*written), index)]
        return join_present(*parts) if parts else pa.repeat("", self._n_rows)


@lru_cache(maxsize=8192)
def _parts(tag: str | None) -> tuple[str | None, ...]:
    """The part of speech, and the value of each category."""
    pos, *values = (tag or "").split(":")
    found = {_CATEGORY_OF.get(value): value for value in values}
    return (pos or None, *map(found.get, CATEGORIES))


def _categories(spine: str) -> str:
    return "|".join(sorted(set(spine.split(SEPARATOR))))
