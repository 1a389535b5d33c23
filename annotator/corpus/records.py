"""The record that commits a shard: what was done, from what, and the checksums of the result."""

from collections.abc import Iterator

from pydantic import BaseModel, ConfigDict, ValidationError

from annotator.corpus import layout
from annotator.corpus.storage import Storage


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


class Counts(Stored):
    """What a shard holds. Records read are documents plus rejects."""

    records: int = 0
    documents: int = 0
    rejects: int = 0
    characters: int = 0
    sentences: int = 0
    segments: int = 0


class FileSum(Stored):
    """A file as it was committed."""

    size: int
    sha256: str


class ShardRecord(Stored):
    """Written last in a shard's commit: a shard without one is not done."""

    format: int = layout.FORMAT_VERSION
    """The version of the corpus format."""
    shard: int
    """The shard's number, which names its files."""
    run: str
    """The run that committed it."""
    content: str
    """The hash of the shard's records as they were read, and of which are repeats or copies."""
    model: ModelIdentity
    engine: str
    """What ran the network: `onnx` (int8, in the worker) or `torch` (on a GPU)."""
    removals: int = 0
    """How many of the corpus's removals the files reflect."""
    removals_when_annotated: int | None = None
    """How many they reflected at first, if a removal has rewritten them since."""
    counts: Counts
    reasons: dict[str, int]
    """The rejects by reason."""
    files: dict[layout.Table, FileSum]
    seconds: dict[str, float]
    """The worker's wall time in each stage."""

    @property
    def first_removals(self) -> int:
        return self.removals if self.removals_when_annotated is None else self.removals_when_annotated


def read_record(storage: Storage, shard: int) -> ShardRecord | None:
    """A shard's record. One that is missing, withdrawn or damaged commits nothing."""
    try:
        record = ShardRecord.model_validate_json(storage.read(layout.record_file(shard)))
    except (FileNotFoundError, ValidationError):
        return None
    return record if record.shard == shard and record.files.keys() == layout.TABLES.keys() else None


def read_records(storage: Storage) -> Iterator[ShardRecord]:
    """Every record, in shard order."""
    stems = (name.removesuffix(".json") for name in storage.entries(layout.RECORDS))
    numbers = [int(stem) for stem in stems if stem.isdecimal()]
    return filter(None, storage.map(lambda shard: read_record(storage, shard), numbers))
