"""The model card: what a model folder holds, and how it was made."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from annotator.layers import Layer

FORMAT_VERSION = 2
"""Format 1 lacks adapters, taught lemmas, the outputs for a second head, and the splitter's clues."""


class _Published:
    """Lets the fields' docstrings into the generated schema."""

    __pydantic_config__: ClassVar = {"use_attribute_docstrings": True, "extra": "forbid"}


@dataclass(kw_only=True)
class SmallShape(_Published):
    """The small encoder: attention and gated convolutions, at one position a piece."""

    kind: Literal["small"] = "small"
    width: int
    n_layers: int
    n_heads: int
    head_width: int
    inner_width: int
    word_width: int
    subword_width: int


@dataclass(kw_only=True)
class BaseEncoder(_Published):
    """Pretrained weights that the model needs and does not hold."""

    name: str
    """Their id on the Hugging Face hub, or their folder."""
    revision: str | None
    """The commit on the hub, or null for a folder."""
    files: dict[str, str]
    """The SHA-256 of each file of weights."""
    n_bytes: int


@dataclass(kw_only=True)
class Adapters(_Published):
    """Low-rank changes to the matrices of a frozen encoder."""

    base: BaseEncoder
    rank: int
    n_layers: int | None
    """How many of the top layers have them, or null for all."""


@dataclass(kw_only=True)
class PretrainedShape(_Published):
    """A Hugging Face encoder, at one position a subword."""

    kind: Literal["pretrained"] = "pretrained"
    config: dict[str, Any]
    """Its `transformers` configuration."""
    window: int
    """The most subwords that it sees at once, the special ones included."""
    before: list[int]
    """The special subwords that open a window."""
    after: list[int]
    padding: int
    adapters: Adapters | None = None
    """With them the folder has no ONNX graph, and a piece is read at its first and its last subword."""


Shape = SmallShape | PretrainedShape


@dataclass(kw_only=True)
class Source(_Published):
    """Data or weights that the model learnt from."""

    name: str
    credit: str = ""
    """Who made or labelled it, and its licence."""
    layers: list[Layer] = field(default_factory=list)
    n_segments: int | None = None


@dataclass(kw_only=True)
class Card(_Published):
    """The content of `card.json`."""

    format_version: int = FORMAT_VERSION
    name: str
    description: str = ""
    licence: str = ""
    layers: list[Layer]
    dictionary: str | None
    """The id of the Morfeusz dictionary that the model was trained with, or null if it uses none."""
    encoder: Shape
    head_width: int
    precision: Literal["int8", "float32"]
    sources: list[Source] = field(default_factory=list)
    seed: int = 0
    n_trained_segments: int = 0
    """Segments seen in training, repeats included."""
    dev_accuracy: dict[str, float] = field(default_factory=dict)
    """Percent right for each output on the dev data, with gold segments, before quantisation and decoding."""
    files: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each other file of the folder."""

    @property
    def adapters(self) -> Adapters | None:
        return self.encoder.adapters if isinstance(self.encoder, PretrainedShape) else None
