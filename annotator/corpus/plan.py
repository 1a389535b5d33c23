"""The plan: which records of which input make up each shard.

It is a series of numbered steps, and a step is never rewritten. A later step adds shards or, after an
input has changed, restates portions of earlier ones. Beside each step lie the digests of its records.
"""

import hashlib
import json
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import numpy as np
from pydantic import ConfigDict, Field, ValidationError

from annotator.corpus import layout
from annotator.corpus.digests import DIGESTS, ID_BYTES
from annotator.corpus.records import ModelIdentity, ShardRecord, Stored, read_records
from annotator.corpus.storage import Storage
from annotator.corpus.tables import FORMAT_VERSION
from annotator.corpus.writer import Writer
from annotator.errors import UserError

# What the plan knows of a record.
ROW = np.dtype(
    [
        *DIGESTS.descr,
        ("id", "<u8"),  # As `id_key` gives it; 0 for a reject.
        ("source", "<u4"),
        ("ordinal", "<u8"),  # Its place in the source.
        ("shard", "<u4"),
        ("index", "<u4"),  # Its place in the shard.
        ("is_repeat", "?"),
        ("is_copy", "?"),
        ("is_settled", "?"),  # Whether a planning has ended since it was planned.
    ]
)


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
    own_options: tuple[str, ...] = ()  # The settings that were changed for this file alone.
    folder: str = ""  # The name of the input folder that it first came from.
    fields: dict[str, Any] = field(default_factory=dict)  # The metadata that `--set` gave it.
    all_formats: bool = False  # If 0.2.0 planned it, later formats stay rejects in it until --redo.


@dataclass(frozen=True, slots=True)
class StoredSheet:
    location: str
    hash: str


@dataclass(frozen=True, slots=True)
class Portion:
    """The consecutive records of one source that lie in one shard."""

    shard: int
    source: int
    first: int
    count: int
    documents: int
    characters: int
    digest: str
    unreadable: str = ""  # Why a whole file gave no document, if one here did not.
    marks: str | None = None  # The digest of its speakers and `lines`, of which 0.2.0 knew nothing.

    def has_digests(self, digest: str, marks: str | None) -> bool:
        return self.digest == digest and self.marks in (None, marks)


class PlanStep(Stored):
    """One addition to the plan."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    model: ModelIdentity
    sources: list[PlannedSource]
    portions: list[Portion] = Field(validation_alias="pieces", serialization_alias="pieces")
    repeats: dict[int, list[int]]
    """For a shard, which of its records, counted from 0, have an id that an earlier record has."""
    complete: bool
    """Whether planning ended with this step."""
    copies: dict[int, list[int]] = Field(default_factory=dict)
    """For a shard, which of its records lie in a copy of another file that has them too."""
    copied_files: list[int] = Field(default_factory=list)
    """The digests of the files that this step finds to be copies."""
    clashing: list[int] | None = None
    """The sources that reuse the ids of other files for other texts, if this step settles the repeats."""
    sheets: list[StoredSheet] | None = None
    """All the sheets of metadata, the latest last, if this step changes them."""


@dataclass(slots=True)
class PlannedShard:
    number: int
    portions: dict[int, Portion] = field(default_factory=dict)  # By source, in reading order.
    repeats: list[int] = field(default_factory=list)
    copies: list[int] = field(default_factory=list)

    @property
    def records(self) -> int:
        return sum(portion.count for portion in self.portions.values())

    @property
    def characters(self) -> int:
        return sum(portion.characters for portion in self.portions.values())

    @property
    def content(self) -> str:
        """Changes whenever the shard's rows would."""
        parts = [portion.digest + (portion.marks or "") for portion in self.portions.values()]
        parts += map(str, self.repeats)
        parts += (f"copy{index}" for index in self.copies)
        return hashlib.sha256(" ".join(parts).encode()).hexdigest()


class Plan:
    """The steps of a corpus, added up."""

    def __init__(self) -> None:
        self.model: ModelIdentity | None = None
        self.format = FORMAT_VERSION
        self.complete = False
        self.sources: dict[int, PlannedSource] = {}
        self.shards: dict[int, PlannedShard] = {}
        self.copied_files: set[int] = set()
        self.clashing: list[int] = []
        self.sheets: list[StoredSheet] = []
        self.steps: list[PlanStep] = []
        self._n_settled = 0
        self._unstored: dict[str, bytes] = {}

    @classmethod
    def load(cls, storage: Storage) -> "Plan":
        plan = cls()
        plan.catch_up(storage)
        return plan

    def catch_up(self, storage: Storage) -> bool:
        """Add the steps that were stored since the last look. Returns whether there were any."""
        n_steps = sum(name[:8].isdecimal() and name[8:] == ".json" for name in storage.entries(layout.PLAN))
        self.format = layout.format_of(storage) or FORMAT_VERSION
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
        for portion in step.portions:
            self.shards.setdefault(portion.shard, PlannedShard(portion.shard)).portions[portion.source] = (
                portion
            )
        for shard, repeats in step.repeats.items():
            self.shards[shard].repeats = repeats
        for shard, copies in step.copies.items():
            self.shards[shard].copies = copies
        self.copied_files.update(step.copied_files)
        self.steps.append(step)
        if step.sheets is not None:
            self.sheets = step.sheets
        if step.clashing is not None:
            self.clashing = step.clashing
        if step.complete or step.clashing is not None:
            self._n_settled = len(self.steps)

    @property
    def is_settled(self) -> bool:
        """Whether the copies and repeats of all planned records are known."""
        return self._n_settled == len(self.steps)

    def append(self, writer: Writer, step: PlanStep, ids: bytes = b"", digests: bytes = b"") -> None:
        """Store a step, with the digests of its portions' records."""
        number = len(self.steps)
        beside = {step_file(number, "ids"): summed(ids), step_file(number, "digests"): summed(digests)}
        writer.publish(
            beside if step.portions else {}, {step_file(number, "json"): step.model_dump_json().encode()}
        )
        self.add(step)

    def amend(self, writer: Writer, **changes: Any) -> None:
        """Store a step that plans no records: it has a new `model`, `sources` or `sheets`."""
        same: dict[str, Any] = {
            "model": self.model,
            "sources": [],
            "portions": [],
            "repeats": {},
            "complete": self.complete,
        }
        self.append(writer, PlanStep.model_validate(same | changes))

    def with_step(self, step: PlanStep, ids: bytes, digests: bytes) -> "Plan":
        """The plan as it would be after a step. Nothing is stored."""
        trial, number = Plan(), len(self.steps)
        trial.format = self.format
        for each in (*self.steps, step):
            trial.add(each)
        trial._unstored = {step_file(number, "ids"): ids, step_file(number, "digests"): digests}
        return trial

    def has_content_of(self, record: ShardRecord) -> bool:
        """Whether a shard's files hold the records that are now planned for it."""
        return record.shard in self.shards and record.content == self.shards[record.shard].content

    def is_met_by(self, record: ShardRecord) -> bool:
        """Whether a record commits its shard as now planned, not an earlier version of it."""
        return (
            self.has_content_of(record)
            and (record.state, record.format, record.model) == ("done", self.format, self.model)
            and record.added_metadata == self.added_metadata(record.shard)
        )

    def added_metadata(self, shard: int) -> str:
        """Changes whenever what is added to the metadata of a shard's documents may. Empty if nothing is."""
        sources = [self.sources[number] for number, own in self.shards[shard].portions.items() if own.count]
        added = [
            (source.number, source.folder, source.fields)
            for source in sources
            if source.folder or source.fields
        ]
        if self.format == 1 or not (added or self.sheets):
            return ""
        return hashlib.sha256(
            json.dumps([added, [sheet.hash for sheet in self.sheets]]).encode()
        ).hexdigest()[:16]

    def outdated_shards(self, storage: Storage) -> list[int]:
        """The shards that have documents stored, and no record which says that those are the planned ones."""
        stored = {record.shard: record.content for record in read_records(storage)}
        files = storage.entries("documents")
        return [
            number
            for number, shard in self.shards.items()
            if layout.numbered(number, "parquet") in files and stored.get(number) != shard.content
        ]

    def ids(self, storage: Storage) -> Iterator[tuple[Portion, bytes]]:
        """Every portion ever planned, restated ones too, with the digests of its records' ids."""
        for number, step in enumerate(self.steps):
            ids, start = self.beside(storage, number, "ids") if step.portions else b"", 0
            for portion in step.portions:
                yield portion, ids[start : (start := start + portion.count * ID_BYTES)]

    def is_current(self, portion: Portion) -> bool:
        return self.shards[portion.shard].portions[portion.source] is portion

    def starts(self, portions: list[Portion]) -> list[int]:
        """Where in its shard each portion begins."""
        found: dict[tuple[int, int], int] = {}
        for number in {portion.shard for portion in portions}:
            held = self.shards[number].portions
            counts = accumulate((portion.count for portion in held.values()), initial=0)
            found.update(zip(((number, source) for source in held), counts, strict=False))
        return [found[portion.shard, portion.source] for portion in portions]

    def rows(
        self, storage: Storage, sources: Container[int] | None = None, *, restated: bool = False
    ) -> Iterator[np.ndarray]:
        """A `ROW` for each record, a step's at a time. With `restated`, for those of past portions too."""
        for number, step in enumerate(self.steps):
            wanted = [
                (restated or self.is_current(portion)) and (sources is None or portion.source in sources)
                for portion in step.portions
            ]
            if any(wanted):
                yield self.step_rows(storage, number)[
                    np.repeat(wanted, [portion.count for portion in step.portions])
                ]

    def beside(self, storage: Storage, number: int, suffix: str) -> bytes:
        """The `ids` or the `digests` of a step."""
        name = step_file(number, suffix)
        if name in self._unstored:
            return self._unstored[name]
        content = storage.read(name) if storage.exists(name) else b""
        if content[-32:] != hashlib.sha256(content[:-32]).digest():
            raise _damaged(storage, name)
        return content[:-32]

    def step_rows(self, storage: Storage, number: int) -> np.ndarray:
        """The rows of all a step's portions, one portion after another."""
        portions = self.steps[number].portions
        counts = np.array([portion.count for portion in portions])
        rows = np.zeros(counts.sum(), ROW)
        rows[list(DIGESTS.names or ())] = np.frombuffer(self.beside(storage, number, "digests"), DIGESTS)
        rows["id"] = np.frombuffer(self.beside(storage, number, "ids"), "<u8")[::2]
        within = np.arange(len(rows)) - np.repeat(counts.cumsum() - counts, counts)
        rows["source"] = np.repeat([portion.source for portion in portions], counts)
        rows["ordinal"] = np.repeat([portion.first for portion in portions], counts) + within
        rows["shard"] = np.repeat([portion.shard for portion in portions], counts)
        rows["index"] = np.repeat(self.starts(portions), counts) + within
        shards = [self.shards[shard] for shard in {portion.shard for portion in portions}]
        repeats = [shard.number << 32 | index for shard in shards for index in shard.repeats]
        copies = [shard.number << 32 | index for shard in shards for index in shard.copies]
        rows["is_repeat"], rows["is_copy"] = np.isin(places(rows), repeats), np.isin(places(rows), copies)
        rows["is_settled"] = number < self._n_settled
        return rows


def joined(parts: Iterator[np.ndarray]) -> np.ndarray:
    """Rows as one array."""
    return np.concatenate([np.zeros(0, ROW), *parts])


def places(rows: np.ndarray) -> np.ndarray:
    """Numbers that put rows in the order of the corpus."""
    return rows["shard"].astype(np.int64) << 32 | rows["index"]


def is_admitted(rows: np.ndarray) -> np.ndarray:
    """Which records are planned as documents."""
    return (rows["id"] != 0) & ~rows["is_repeat"] & ~rows["is_copy"]


def summed(content: bytes) -> bytes:
    return content + hashlib.sha256(content).digest()


def step_file(number: int, suffix: str) -> str:
    return f"{layout.PLAN}/{layout.numbered(number, suffix)}"


def _damaged(storage: Storage, name: str) -> UserError:
    return UserError(
        f"{storage}/{name} is missing or damaged: restore it from a copy, or annotate into a new folder"
    )
