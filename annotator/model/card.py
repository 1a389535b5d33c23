"""The model card: what a model folder holds, and how it was made."""

from typing import Annotated, Any, Literal, get_args

from pydantic import Field

from annotator.settings import Settings

FORMAT_VERSION = 1

Layer = Literal[
    "sentences", "segments", "tag", "lemma", "upos", "feats", "dependencies", "spines", "ud", "entities"
]
LAYERS: tuple[Layer, ...] = get_args(Layer)


class SmallShape(Settings):
    """The small encoder: attention and gated convolutions, at one position a piece."""

    kind: Literal["small"] = "small"
    width: int = Field(256, gt=0)
    n_layers: int = Field(5, gt=0)
    n_heads: int = Field(6, gt=0)
    head_width: int = Field(32, gt=0)
    inner_width: int = Field(384, gt=0)
    word_width: int = Field(128, gt=0)
    subword_width: int = Field(96, gt=0)


class PretrainedShape(Settings):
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


class Source(Settings):
    """Data or weights that the model learnt from."""

    name: str
    credit: str = ""
    """Who made or labelled it, and its licence."""
    layers: list[Layer] = Field(default_factory=list)
    n_segments: int | None = None


class Card(Settings):
    """The content of `card.json`."""

    format_version: Literal[1] = 1
    name: str
    description: str = ""
    licence: str = ""
    layers: list[Layer]
    dictionary: str | None
    """The id of the Morfeusz dictionary that the model was trained with, or null if it uses none."""
    encoder: Annotated[SmallShape | PretrainedShape, Field(discriminator="kind")]
    head_width: int
    precision: Literal["int8", "float32"]
    sources: list[Source] = Field(default_factory=list)
    seed: int = 0
    n_trained_segments: int = 0
    """Segments seen in training, repeats included."""
    dev_accuracy: dict[str, float] = Field(default_factory=dict)
    """Percent right for each output on the dev data, with gold segments, before quantisation and decoding."""
    files: dict[str, str] = Field(default_factory=dict)
    """The SHA-256 of each other file of the folder."""
