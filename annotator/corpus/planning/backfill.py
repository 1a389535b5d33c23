"""Giving the steps that 0.2.0 planned the digests of their records, which it did not store."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import islice

from annotator.corpus import layout
from annotator.corpus.digests import ID_BYTES, NO_ID, digests_of, id_digest
from annotator.corpus.feed import PortionReader
from annotator.corpus.plan import Plan, Portion, step_file, summed
from annotator.corpus.planning.moves import by_name, by_path
from annotator.corpus.reader import stored_table
from annotator.corpus.records import read_record
from annotator.corpus.writer import Writer
from annotator.inputs import InputSource, Record, Reject
from annotator.text.document import Document


def backfill(writer: Writer, plan: Plan, sources: Sequence[InputSource] = ()) -> None:
    """From the tables, and from the inputs for what those lack. What neither has stays unknown.

    `sources` are a run's inputs, among which may be planned ones that have moved.
    """
    storage, stored = writer.storage, writer.storage.entries(layout.PLAN)
    inputs, documents = PortionReader(plan, {}), _Documents(writer, plan)
    moved = cache(lambda: PortionReader(plan, _namesakes(plan, sources)))
    for number, step in enumerate(plan.steps):
        if not step.portions or layout.numbered(number, "digests") in stored:
            continue
        ids, start, digests = plan.beside(storage, number, "ids"), 0, bytearray()
        for portion, first in zip(step.portions, plan.starts(step.portions), strict=True):
            end = start + portion.count * ID_BYTES
            own = [ids[offset : offset + ID_BYTES] for offset in range(start, end, ID_BYTES)]
            found = documents.of(portion, first, own)
            is_short = sum(item is not None for item in found) < len(own) - own.count(NO_ID)
            items: Sequence[Record | Reject | None] = found
            if is_short and plan.is_current(portion):
                items = inputs.read(portion) or moved().read(portion) or found
            unknown = Reject(plan.sources[portion.source].name, 0, "", "")
            digests += b"".join(digests_of(item or unknown) for item in items)
            start = end
        writer.publish({step_file(number, "digests"): summed(bytes(digests))})


def _namesakes(plan: Plan, sources: Sequence[InputSource]) -> dict[int, InputSource]:
    named = by_name({planned.name: planned for planned in plan.sources.values()})
    return {
        planned.number: replace(source, name=planned.name)
        for source in sources
        for planned in islice(by_path(named, source.location), 1)
    }


class _Documents:
    """The documents of one shard at a time, if its files are those that the plan describes."""

    def __init__(self, writer: Writer, plan: Plan) -> None:
        self._storage, self._plan = writer.storage, plan
        self._shard: int | None = None
        self._records: dict[bytes, Record] = {}

    def of(self, portion: Portion, first: int, ids: list[bytes]) -> list[Record | None]:
        if not self._plan.is_current(portion):
            return [None] * len(ids)
        shard = self._plan.shards[portion.shard]
        if portion.shard != self._shard:
            self._shard, self._repeats = portion.shard, set(shard.repeats)
            record = read_record(self._storage, portion.shard)
            rows = stored_table(self._storage, "documents", portion.shard).to_pylist()
            # Nothing says whether an input gave the segments, so they are taken as given.
            self._records = {
                id_digest(row["doc_id"]): Record(
                    Document(row["doc_id"], row["text"], []), row["source"], 0, row["metadata"]
                )
                for row in rows
                if record and record.content == shard.content
            }
        return [
            None if index in self._repeats else self._records.get(key) for index, key in enumerate(ids, first)
        ]
