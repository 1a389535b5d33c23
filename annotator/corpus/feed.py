"""Reading a planned shard's records back from the inputs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice

import pyarrow as pa

from annotator.corpus import layout
from annotator.corpus.pieces import PieceBuilder
from annotator.corpus.plan import Piece, Plan, PlannedSource, PlanStep
from annotator.corpus.removal import REMOVED, REMOVED_DETAIL, Removals
from annotator.corpus.storage import resolve
from annotator.corpus.writer import Writer
from annotator.errors import UserError
from annotator.inputs import ReadOptions, Record, Reject, Source, read

REPEATED_ID = "repeated_id"


class InputChanged(UserError):
    """An input no longer gives the records that the plan has for a shard."""


@dataclass
class ShardInput:
    """All that a worker needs to make a shard, so workers never open an input."""

    number: int
    content: str
    removals: int
    items: list[Record | Reject]

    @property
    def records(self) -> list[Record]:
        return [item for item in self.items if isinstance(item, Record)]

    def reject(self, index: int, reason: str, message: str) -> None:
        item = self.items[index]
        if isinstance(item, Record):
            self.items[index] = Reject(item.source, item.position, reason, message, item.document.id)

    def documents(self) -> pa.Table:
        rows = [
            {
                "doc_id": item.document.id,
                "text": item.document.text,
                "source": item.source,
                "metadata": item.metadata,
            }
            for item in self.records
        ]
        return pa.Table.from_pylist(rows, layout.DOCUMENTS)

    def rejected(self) -> pa.Table:
        rows = [
            {
                "doc_id": item.doc_id,
                "source": item.source,
                "position": None if item.reason == REMOVED else item.position,
                "reason": item.reason,
                "detail": item.message,
            }
            for item in self.items
            if isinstance(item, Reject)
        ]
        return pa.Table.from_pylist(rows, layout.REJECTED)


class Feed:
    """Keeps its place in the open input, so shards asked for in order cost one pass over it."""

    def __init__(self, writer: Writer, plan: Plan, given: Mapping[int, Source], removals: Removals) -> None:
        self._writer, self._plan, self._given, self._removals = writer, plan, given, removals
        self._source: int | None = None
        self._index = 0
        self._items: Iterator[Record | Reject] = iter(())

    def load(self, number: int) -> ShardInput:
        planned = self._plan.shards[number]
        items = [item for piece in planned.pieces.values() if piece.count for item in self._read(piece)]
        shard = ShardInput(number, planned.content, self._removals.count, items)
        for index in planned.repeats:
            shard.reject(index, REPEATED_ID, "an earlier record has this id")
        for index, item in enumerate(items):
            if isinstance(item, Record) and item.document.id in self._removals.ids:
                shard.reject(index, REMOVED, REMOVED_DETAIL)
        return shard

    def _read(self, piece: Piece) -> list[Record | Reject]:
        planned = self._plan.sources[piece.source]
        if self._source != piece.source or self._index > piece.first:
            self._source, self._index, self._items = piece.source, 0, self._open(planned)
        skip = piece.first - self._index
        items = list(islice(self._items, skip, skip + piece.count))
        self._index = piece.first + piece.count
        builder = PieceBuilder(piece.shard, piece.source, piece.first)
        for item in items:
            builder.add(item)
        if builder.piece().digest != piece.digest:
            self._distrust(planned)
            raise InputChanged(
                f"{planned.location} is gone or has changed since it was planned: restore it, "
                "or give it as an input with --redo (an empty file will do)"
            )
        return items

    def _open(self, planned: PlannedSource) -> Iterator[Record | Reject]:
        """A shard may share inputs that this run doesn't name. They are read as they were the first time."""
        source = self._given.get(planned.number)
        if source is None:
            filesystem, path = resolve(planned.location)
            source = Source(
                planned.location, planned.name, planned.size, 0, planned.fingerprint, path, filesystem
            )
        return read(source, ReadOptions.model_validate_json(planned.reading))

    def _distrust(self, planned: PlannedSource) -> None:
        """Make the next run read it again, even if its size and time are the same."""
        if planned.fingerprint and self._plan.model:
            sources = [replace(planned, fingerprint="")]
            step = PlanStep(
                model=self._plan.model, sources=sources, pieces=[], repeats={}, complete=self._plan.complete
            )
            self._plan.append(self._writer, step)
