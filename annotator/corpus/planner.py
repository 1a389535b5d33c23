"""Bringing the plan up to date with a run's inputs, before any of them is annotated.

Planning reads each new input once. That finds a changed input before any work is mixed in, settles which
ids are repeats whatever order the shards end in, and gives the size of the job.
"""

import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

from annotator.corpus.changes import Changes, Read, compare, model_difference
from annotator.corpus.pieces import Cutter, PieceBuilder, with_pieces
from annotator.corpus.plan import Plan, PlannedSource, PlanStep
from annotator.corpus.records import ModelIdentity
from annotator.corpus.repeats import find_repeats
from annotator.corpus.storage import Storage
from annotator.corpus.writer import Writer
from annotator.errors import UserError
from annotator.inputs import ReadOptions, Source

# A step is stored this often, so that a kill during a long planning loses little.
STEP_SECONDS = 30.0
STEP_RECORDS = 250_000


class Planner:
    def __init__(self, writer: Writer, plan: Plan, model: ModelIdentity, shard_chars: int) -> None:
        self._writer, self._plan, self._model, self._shard_chars = writer, plan, model, shard_chars

    def update(
        self, sources: list[Source], options: ReadOptions, read: Read, *, redo: bool
    ) -> dict[int, Source]:
        """Plan what is new. What has changed is refused, or with `redo` planned again.

        Returns the sources by their number in the plan.
        """
        plan = self._plan
        changes = compare(plan, sources, options, read, self._shard_chars)
        new_model = model_difference(plan.model, self._model) if plan.shards else None
        if not redo:
            self._refuse(changes, new_model)
        if new_model:
            self._require_sources(changes)
        if changes.sources or changes.uncut or new_model or not plan.complete:
            self._append(changes.sources, changes.restated)
            self._cut(changes, read)
            self._settle_repeats()
        return changes.given

    def _refuse(self, changes: Changes, new_model: str | None) -> None:
        differences = [new_model, *changes.differences] if new_model else changes.differences
        if not differences:
            return
        if len(differences) > 3:
            differences = [*differences[:3], f"{len(differences) - 3} more files differ"]
        n_shards = len(self._plan.shards)
        affected = n_shards if new_model else len({builder.shard for builder in changes.restated})
        effect = f"annotate {affected} of its {n_shards} shards again" if affected else "add the new records"
        raise UserError(
            f"this job differs from the one in {self._writer.storage}: {'; '.join(differences)}. "
            f"Add --redo to {effect}, or choose another --output"
        )

    def _require_sources(self, changes: Changes) -> None:
        for source in self._plan.sources.values():
            if source.number not in changes.given and not Storage.at(source.location).exists(""):
                raise UserError(
                    f"another model must annotate every input again, and {source.location} is gone"
                )

    def _cut(self, changes: Changes, read: Read) -> None:
        """A step ends only between shards, so a resumed planning makes the cuts of an unbroken one."""
        cutter = Cutter(len(self._plan.shards), self._shard_chars)
        ended: list[PieceBuilder] = []
        finished: list[PlannedSource] = []
        n_records, stored_at = 0, time.monotonic()
        for source, planned, pieces in changes.uncut:
            for index, item, piece in with_pieces(read(source), pieces):
                if piece or not (shard := cutter.add(planned.number, index, item)):
                    continue
                ended += shard
                n_records += sum(builder.count for builder in shard)
                if n_records >= STEP_RECORDS or time.monotonic() - stored_at >= STEP_SECONDS:
                    self._append([*finished, planned], ended)
                    ended, finished, n_records, stored_at = [], [], 0, time.monotonic()
            finished.append(replace(planned, complete=True))
        self._append(finished, ended + cutter.end_shard())

    def _settle_repeats(self) -> None:
        found = find_repeats(self._current_ids())
        shards = self._plan.shards.items()
        repeats = {
            number: found.get(number, [])
            for number, shard in shards
            if found.get(number, []) != shard.repeats
        }
        complete = all(source.complete for source in self._plan.sources.values())
        step = PlanStep(model=self._model, sources=[], pieces=[], repeats=repeats, complete=complete)
        self._plan.append(self._writer, step)

    def _current_ids(self) -> Iterator[tuple[int, int, bytes]]:
        shard, starts = None, {}
        for piece, digests in self._plan.ids(self._writer.storage):
            if shard is None or shard.number != piece.shard:
                shard = self._plan.shards[piece.shard]
                counts = (held.count for held in shard.pieces.values())
                starts = dict(zip(shard.pieces, accumulate(counts, initial=0), strict=False))
            if shard.pieces[piece.source] is piece:
                yield piece.shard, starts[piece.source], digests

    def _append(self, sources: list[PlannedSource], builders: list[PieceBuilder]) -> None:
        if sources:
            pieces = [builder.piece() for builder in builders]
            step = PlanStep(model=self._model, sources=sources, pieces=pieces, repeats={}, complete=False)
            self._plan.append(self._writer, step, b"".join(builder.ids for builder in builders))
