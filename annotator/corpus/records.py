"""The record that commits a shard: what was done, from what, and the checksums of the result."""

from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from annotator.corpus import layout
from annotator.corpus.storage import Storage
from annotator.corpus.tables import FORMAT_VERSION, FORMATS, Table
from annotator.layers import COLUMNS, Layer


class Stored(BaseModel):
    """Base of what a corpus stores as JSON. Unknown keys are ignored, so a later release may add some."""

    model_config = ConfigDict(use_attribute_docstrings=True)


class ModelIdentity(Stored):
    """What decides the annotation of a given text."""

    name: str
    """The model's name, for people."""
    hash: str
    """The hash of the model folder's content."""
    dictionary: str
    """The id of the Morfeusz dictionary; empty for a model that uses none."""
    user_dictionary: str = ""
    """The hash of the user's dictionary, if there is one."""
    round: int = 0
    """Counts `update --redo`, which has the same model annotate again."""
    layers: dict[Layer, "ModelIdentity"] = Field(default_factory=dict)
    """The layers that `update --layers` has had other models make, the latest last."""

    @property
    def base(self) -> "ModelIdentity":
        """The model that divides the text, and makes every layer that no other does."""
        return self.model_copy(update={"layers": {}})

    @property
    def latest_dictionary(self) -> str:
        """The hash of the user's dictionary that was last used."""
        return next(reversed(self.layers.values()), self).user_dictionary

    def makers(self) -> set["ModelIdentity"]:
        return {self.base, *self.layers.values()}

    def maker_of(self, layer: Layer) -> "ModelIdentity":
        return self.layers.get(layer) or self.base

    def with_layers(self, makers: dict[Layer, "ModelIdentity"]) -> "ModelIdentity":
        kept = {layer: maker for layer, maker in self.layers.items() if layer not in makers}
        added = {layer: maker for layer, maker in makers.items() if maker != self.base}
        return self.model_copy(update={"layers": kept | added})

    def layers_unlike(self, other: "ModelIdentity") -> list[Layer]:
        return [layer for layer in COLUMNS if self.maker_of(layer) != other.maker_of(layer)]

    def __eq__(self, other: object) -> bool:
        """The name decides nothing."""
        fields = ("hash", "dictionary", "user_dictionary", "round", "layers")
        return all(getattr(self, name) == getattr(other, name, None) for name in fields)

    def __hash__(self) -> int:
        return hash(self.hash)


class Counts(Stored):
    """What a shard holds. Records read are documents plus rejects."""

    records: int = 0
    documents: int = 0
    rejects: int = 0
    characters: int = 0
    sentences: int = 0
    segments: int = 0
    duplicates: int = 0
    corrected_sentences: int = 0


class FileSum(Stored):
    """A file as it was committed."""

    size: int
    sha256: str


class ShardRecord(Stored):
    """Written last in a shard's commit: a shard without one is not done."""

    format: int = FORMAT_VERSION
    """The version of the corpus format."""
    shard: int
    """The shard's number, which names its files."""
    run: str
    """The run that committed it."""
    content: str
    """The hash of the shard's records as they were read, and of which are repeats or copies."""
    model: ModelIdentity
    engine: str
    """What ran the network: `native` or `onnx` in the worker, or `torch` for a GPU or adapters."""
    state: Literal["done", "outdated", "rewriting"] = "done"
    """An outdated shard awaits corrections or `duplicate_of`. In a rewriting one, any file may be newer."""
    added_metadata: str = ""
    """The hash of what was added to the inputs' metadata."""
    duplicates: str = ""
    """The hash of the column `duplicate_of`."""
    removals: int = 0
    """How many of the corpus's removals the files reflect."""
    removals_when_annotated: int | None = None
    """How many they reflected at first, if a removal has rewritten them since."""
    counts: Counts
    reasons: dict[str, int]
    """The rejects by reason."""
    languages: dict[str, int] = Field(default_factory=dict)
    """The documents by language, where that is known."""
    files: dict[Table, FileSum]
    seconds: dict[str, float]
    """The worker's wall time in each stage."""

    @property
    def has_gaps(self) -> bool:
        """Whether it lacks documents that the plan has for it, other than removed ones."""
        return layout.CRASHED in self.reasons or layout.LOST in self.reasons

    @property
    def first_removals(self) -> int:
        return self.removals if self.removals_when_annotated is None else self.removals_when_annotated


def read_record(storage: Storage, shard: int) -> ShardRecord | None:
    """A shard's record. One that is missing, withdrawn or damaged commits nothing."""
    try:
        record = ShardRecord.model_validate_json(storage.read(layout.record_file(shard)))
    except (FileNotFoundError, ValidationError):
        return None
    is_whole = record.format in FORMATS and record.files.keys() == FORMATS[record.format].keys()
    return record if record.shard == shard and is_whole else None


def read_records(storage: Storage) -> Iterator[ShardRecord]:
    """Every record, in shard order."""
    stems = (name.removesuffix(".json") for name in storage.entries(layout.RECORDS))
    numbers = [int(stem) for stem in stems if stem.isdecimal()]
    return filter(None, storage.map(lambda shard: read_record(storage, shard), numbers))
