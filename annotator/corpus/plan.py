"""The plan: which records of which input make up each shard.

It is a series of numbered steps, and a step is never rewritten. A later step adds shards or, after an
input has changed, restates pieces of earlier ones. Beside each step lie the digests of its records' ids.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field

from pydantic import ValidationError

from annotator.corpus import layout
from annotator.corpus.records import ModelIdentity, ShardRecord, Stored
from annotator.corpus.storage import Storage
from annotator.corpus.writer import Writer
from annotator.errors import UserError

ID_BYTES = 16
NO_ID = bytes(ID_BYTES)  # Stands for a record that could not be read.


def id_digest(doc_id: str) -> bytes:
    return hashlib.blake2b(doc_id.encode(errors="surrogatepass"), digest_size=ID_BYTES).digest()


def split_ids(digests: bytes) -> Iterator[bytes]:
    return (digests[start : start + ID_BYTES] for start in range(0, len(digests), ID_BYTES))


@dataclass(frozen=True, slots=True)
class PlannedSource:
    """An input file as it was when it was read."""

    number: int
    location: str
    name: str
    size: int
    fingerprint: str  # Its size and time. Empty once the file is known to have changed since.
    reading: str  # The settings it was read with, as JSON.
    complete: bool  # Whether all its records are in shards.


@dataclass(frozen=True, slots=True)
class Piece:
    """The consecutive records of one source that lie in one shard."""

    shard: int
    source: int
    first: int
    count: int
    documents: int
    characters: int
    digest: str
    unreadable: str = ""  # Why a whole file gave no document, if one here did not.


class PlanStep(Stored):
    """One addition to the plan."""

    model: ModelIdentity
    sources: list[PlannedSource]
    pieces: list[Piece]
    repeats: dict[int, list[int]]
    """For a shard, which of its records, counted from 0, have an id that an earlier record has."""
    complete: bool
    """Whether planning ended with this step."""


@dataclass(slots=True)
class PlannedShard:
    number: int
    pieces: dict[int, Piece] = field(default_factory=dict)  # By source, in reading order.
    repeats: list[int] = field(default_factory=list)

    @property
    def records(self) -> int:
        return sum(piece.count for piece in self.pieces.values())

    @property
    def characters(self) -> int:
        return sum(piece.characters for piece in self.pieces.values())

    @property
    def content(self) -> str:
        """Changes whenever the shard's rows would."""
        parts = [*(piece.digest for piece in self.pieces.values()), *map(str, self.repeats)]
        return hashlib.sha256(" ".join(parts).encode()).hexdigest()


class Plan:
    """The steps of a corpus, added up."""

    def __init__(self) -> None:
        self.model: ModelIdentity | None = None
        self.complete = False
        self.sources: dict[int, PlannedSource] = {}
        self.shards: dict[int, PlannedShard] = {}
        self.steps: list[list[Piece]] = []

    @classmethod
    def load(cls, storage: Storage) -> "Plan":
        plan = cls()
        plan.catch_up(storage)
        return plan

    def catch_up(self, storage: Storage) -> bool:
        """Add the steps that were stored since the last look. Returns whether there were any."""
        n_steps = sum(name[:8].isdecimal() and name[8:] == ".json" for name in storage.entries(layout.PLAN))
        numbers = range(len(self.steps), n_steps)
        for number in numbers:
            name = step_file(number, "json")
            try:
                self.add(PlanStep.model_validate_json(storage.read(name)))
            except (FileNotFoundError, ValidationError) as error:
                raise _damaged(storage, name) from error
        return bool(numbers)

    def add(self, step: PlanStep) -> None:
        self.model, self.complete = step.model, step.complete
        self.sources.update((source.number, source) for source in step.sources)
        for piece in step.pieces:
            self.shards.setdefault(piece.shard, PlannedShard(piece.shard)).pieces[piece.source] = piece
        for shard, repeats in step.repeats.items():
            self.shards[shard].repeats = repeats
        self.steps.append(step.pieces)

    def append(self, writer: Writer, step: PlanStep, ids: bytes = b"") -> None:
        """Store a step, with the id digests of its pieces' records."""
        number = len(self.steps)
        writer.publish(
            {step_file(number, "ids"): ids + hashlib.sha256(ids).digest()} if step.pieces else {},
            {step_file(number, "json"): step.model_dump_json().encode()},
        )
        self.add(step)

    def is_met_by(self, record: ShardRecord) -> bool:
        """Whether a record commits its shard as now planned, not an earlier version of it."""
        shard, model = self.shards.get(record.shard), self.model
        if shard is None or model is None or record.content != shard.content:
            return False
        return (record.model.hash, record.model.dictionary) == (model.hash, model.dictionary)

    def ids(self, storage: Storage) -> Iterator[tuple[Piece, bytes]]:
        """Every piece ever planned, restated ones too, with the digests of its records' ids."""
        for number, pieces in enumerate(self.steps):
            if not pieces:
                continue
            name = step_file(number, "ids")
            digests = storage.read(name) if storage.exists(name) else b""
            if digests[-32:] != hashlib.sha256(digests[:-32]).digest():
                raise _damaged(storage, name)
            start = 0
            for piece in pieces:
                yield piece, digests[start : (start := start + piece.count * ID_BYTES)]


def step_file(number: int, suffix: str) -> str:
    return f"{layout.PLAN}/{layout.numbered(number, suffix)}"


def _damaged(storage: Storage, name: str) -> UserError:
    return UserError(
        f"{storage}/{name} is missing or damaged: restore it from a copy, or annotate into a new folder"
    )
