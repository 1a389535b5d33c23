"""What a search engine is told about each segment. All four engines get the same names."""

from collections.abc import Callable, Collection
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annotator.exports.batches import Batch
from annotator.exports.strings import join, map_labels, only, strings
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


def columns(
    batch: Batch, layers: Collection[str], escape: Callable[[pa.Array], pa.Array]
) -> dict[str, pa.Array]:
    """Each attribute as escaped text, null where it does not apply."""
    tags = batch["tag"].dictionary_encode()
    parts = [_parts(tag) for tag in tags.dictionary.to_pylist()]
    found = {
        name: escape(pa.array([part.get(name) for part in parts], pa.string())).take(tags.indices)
        for name in ("tag", "pos", *CATEGORIES)
    }

    def label(values: pa.Array) -> pa.Array:
        coded = values.dictionary_encode()
        return escape(coded.dictionary).take(coded.indices)

    found |= {
        "word": escape(batch["token"]),
        "lemma": escape(batch["lemma"]),
        "upos": label(batch["upos"]),
        "feats": label(only(pc.not_equal(batch["feats"], "_"), batch["feats"])),
        "position": strings(batch["position"]),
        "spine": label(only(pc.not_equal(batch["spine"], ""), batch["spine"])),
        "phrase": label(map_labels(batch["spine"], _categories)),
        "attach": join(label(batch["attach_to"]), ":", batch["attach_height"]),
        "space_after": pc.if_else(batch["space_after"], "yes", "no"),
    }
    for prefix in ("", "ud_"):
        heads = batch.head_rows(f"{prefix}head")
        found[f"{prefix}head"] = strings(batch[f"{prefix}head"])
        found[f"{prefix}deprel"] = label(batch[f"{prefix}relation"])
        found[f"{prefix}head_distance"] = strings(np.where(heads < 0, 0, heads - batch.rows))
        for name in ("lemma", "tag", "pos"):
            found[f"{prefix}head_{name}"] = found[name].take(pa.array(heads, mask=heads < 0))
    for name in ("tag_confidence", "head_confidence"):
        # Whole percents, because the engines compare integers and not fractions.
        found[name] = strings(pc.round(pc.multiply(batch[name], 100)).cast(pa.int32(), safe=False))
    return {name: found[name] for name in names(layers)}


@lru_cache(maxsize=8192)
def _parts(tag: str) -> dict[str, str]:
    pos, *values = tag.split(":")
    categories = {_CATEGORY_OF.get(value.partition(".")[0], ""): value for value in values}
    return categories | {"tag": tag, "pos": pos}


def _categories(spine: str) -> str | None:
    return "|".join(sorted(set(spine.split(SEPARATOR)))) or None
