"""Reading a planned shard's records back from the inputs or, where one is gone, from the corpus."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice

from annotator.corpus.layout import COPY, DETAILS, LOST, REMOVED, REPEATED_ID
from annotator.corpus.plan import Plan, PlannedSource, Portion
from annotator.corpus.portions import is_portion
from annotator.corpus.reader import stored_table
from annotator.corpus.reading import Reader, Wanted, expect_as_named, options_of, read_as_named, sources_of
from annotator.corpus.removing.takedowns import Removals
from annotator.corpus.salvage import Salvage
from annotator.corpus.shard_input import ShardInput
from annotator.corpus.writer import Writer
from annotator.errors import UserError
from annotator.inputs import InputSource, Record, Reject


class InputChanged(UserError):
    """An input no longer gives the records that the plan has for a shard."""


class PortionReader:
    """Keeps its place in the open input, so portions asked for in order cost one pass over it."""

    def __init__(self, plan: Plan, given: Mapping[int, InputSource], reader: Reader | None = None) -> None:
        self._plan, self._given, self._reader = plan, given, reader or Reader()
        self._source: int | None = None
        self._index = 0
        self._items: Iterator[Record | Reject] = iter(())

    def expect(self, portions: Iterable[Portion]) -> None:
        ends: dict[int, int] = {}
        for portion in portions:
            ends[portion.source] = max(ends.get(portion.source, 0), portion.first + portion.count)
        planned = [self._plan.sources[number] for number in ends]
        pairs = zip(self._sources(planned), planned, strict=True)
        expect_as_named(
            self._reader, (Wanted(source, options_of(own), ends[own.number]) for source, own in pairs)
        )

    def read(self, portion: Portion) -> list[Record | Reject] | None:
        """None if the input no longer has these records."""
        if self._source != portion.source or self._index > portion.first:
            planned = self._plan.sources[portion.source]
            self._source, self._index = portion.source, 0
            self._items = read_as_named(self._reader, self._sources([planned])[0], options_of(planned))
        skip = portion.first - self._index
        items = list(islice(self._items, skip, skip + portion.count))
        self._index = portion.first + portion.count
        return items if is_portion(items, portion) else None

    def _sources(self, planned: list[PlannedSource]) -> list[InputSource]:
        """A shard may share inputs that this run doesn't name."""
        others = iter(sources_of(each for each in planned if each.number not in self._given))
        return [self._given.get(each.number) or next(others) for each in planned]


class Feed:
    """Gives each shard's records, with those that are kept out already made rejects."""

    def __init__(
        self,
        writer: Writer,
        plan: Plan,
        given: Mapping[int, InputSource],
        removals: Removals,
        reader: Reader,
        *,
        allow_loss: bool = False,
    ) -> None:
        self._writer, self._plan, self._removals, self._allow_loss = writer, plan, removals, allow_loss
        self._inputs = PortionReader(plan, given, reader)
        self._salvage = Salvage(writer.storage, plan, removals)

    @property
    def n_removals(self) -> int:
        return self._removals.count

    def expect(self, shards: Iterable[int]) -> None:
        """Have the inputs of these shards read ahead."""
        portions = (
            portion for number in sorted(shards) for portion in self._plan.shards[number].portions.values()
        )
        self._inputs.expect(portion for portion in portions if portion.count)

    def load(self, number: int) -> ShardInput:
        planned = self._plan.shards[number]
        items = [
            item for portion in planned.portions.values() if portion.count for item in self._read(portion)
        ]
        shard = ShardInput(number, planned.content, self._removals.count, items, self._plan.format)
        for reason, indexes in ((COPY, planned.copies), (REPEATED_ID, planned.repeats)):
            for index in indexes:
                shard.reject(index, reason, DETAILS[reason])
        for index, item in enumerate(items):
            if isinstance(item, Record) and self._removals.hits(item.document.id, item.document.text):
                shard.reject(index, REMOVED, DETAILS[REMOVED])
        return shard

    def may_reject(self, shard: int, doc_id: str | None) -> bool:
        """Not a document that an earlier run finished, unless its loss is allowed."""
        return (
            self._allow_loss
            or doc_id not in stored_table(self._writer.storage, "documents", shard)["doc_id"].to_pylist()
        )

    def _read(self, portion: Portion) -> list[Record | Reject]:
        if (items := self._inputs.read(portion)) is not None:
            return items
        planned = self._plan.sources[portion.source]
        self._forget_fingerprint(planned)
        found = self._salvage.of(portion)
        if found.n_missing and not self._allow_loss:
            fate = (
                f"delete {found.n_outdated:,} finished documents of shard {portion.shard}, "
                "which it had changed"
                if found.n_outdated
                else "keep its finished documents"
            )
            raise InputChanged(
                f"{planned.location} is gone or has changed since it was planned. Restore it, or add --redo "
                f"if it has changed. To reject its other records as {LOST} and {fate}, "
                f"run `annotator run --output {self._writer.storage} --allow-loss`"
            )
        return found.items

    def _forget_fingerprint(self, planned: PlannedSource) -> None:
        """Make the next run read it again, even if its size and time are the same."""
        if planned.fingerprint:
            self._plan.amend(self._writer, sources=[replace(planned, fingerprint="")])
