"""The layers that a model may have, and where each shows in the network and in the token table."""

from dataclasses import dataclass
from typing import Literal, get_args

Layer = Literal[
    "sentences", "segments", "tag", "lemma", "upos", "feats", "dependencies", "spines", "ud", "entities"
]
LAYERS: tuple[Layer, ...] = get_args(Layer)

FEATURE_PREFIX = "feats."
"""Each morphological feature is an output of its own, such as `feats.Case`."""


@dataclass(frozen=True)
class LayerParts:
    outputs: tuple[str, ...] = ()
    """What the network predicts for it."""
    columns: tuple[str, ...] = ()
    """In the token table and in a treebank's token, which has the layer if it has the first."""
    noun: str = ""
    """What a token has, in a message."""
    confidence: str | None = None
    """The column with the model's confidence in it."""


PARTS: dict[Layer, LayerParts] = {
    "sentences": LayerParts(),
    "segments": LayerParts(("segment",)),
    "tag": LayerParts(("tag",), ("tag",), "tag", "tag_confidence"),
    "lemma": LayerParts(("rule", "case"), ("lemma",), "lemma"),
    "upos": LayerParts(("upos",), ("upos",), "UPOS"),
    "feats": LayerParts((), ("feats",), "features"),
    "dependencies": LayerParts(("arcs", "relation"), ("head", "relation"), "head", "head_confidence"),
    "spines": LayerParts(
        ("spine", "attach_to", "attach_height"), ("spine", "attach_to", "attach_height"), "spine"
    ),
    "ud": LayerParts(("ud_arcs", "ud_relation"), ("ud_head", "ud_relation"), "head in UD"),
    "entities": LayerParts(("ne",), ("ne",), "entity label"),
}

COLUMNS = {layer: parts.columns for layer, parts in PARTS.items() if parts.columns}
"""For each layer that labels tokens. The other two only divide the text."""
LAYER_OF_OUTPUT = {output: layer for layer, parts in PARTS.items() for output in parts.outputs}


def columns_of(*layers: Layer) -> tuple[str, ...]:
    return tuple(column for layer in layers for column in PARTS[layer].columns)


def layer_of(output: str) -> Layer:
    return "feats" if output.startswith(FEATURE_PREFIX) else LAYER_OF_OUTPUT[output]
