"""Bringing the plan up to date with a run's inputs, before anything is annotated that it could change.

A changed input is found before any work is mixed in. Reading the new ones then settles which ids are repeats,
whatever order the shards end in, and gives the size of the job.
"""

import time
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from annotator.corpus.correcting.store import Corrections
from annotator.corpus.digests import id_key
from annotator.corpus.metadata import with_fields
from annotator.corpus.plan import Plan, PlannedSource, PlanStep
from annotator.corpus.planning.backfill import backfill
from annotator.corpus.planning.changes import Changes, Comparison
from annotator.corpus.planning.losses import finished_by_source, refuse_lesser_model
from annotator.corpus.planning.pairing import Pairing
from annotator.corpus.planning.settling import settle
from annotator.corpus.portions import Cutter, PortionBuilder, with_portions
from annotator.corpus.reading import Reader, Wanted, expect_as_named, options_of, read_as_named, sources_of
from annotator.corpus.records import ModelIdentity
from annotator.corpus.removing.following import Followed, followed, unseen_sources
from annotator.corpus.removing.removal import Remover
from annotator.corpus.removing.rewriting import Rewriter
from annotator.corpus.removing.takedowns import Removals
from annotator.corpus.writer import Writer
from annotator.errors import UserError
from annotator.inputs import InputSource, ReadOptions
from annotator.inputs.discovery import look_again
from annotator.layers import LAYERS
from annotator.plumbing.figures import counted

# A step is stored this often, so that a kill during a long planning loses little.
# The first come sooner, since a step lets its shards be annotated.
FIRST_STEP_SECONDS, STEP_SECONDS = 2.0, 30.0
STEP_RECORDS = 250_000

Cut = tuple[list[PlannedSource], list[PortionBuilder]]


class Planner:
    """Plans what is new. What has changed needs `redo`, and what would be lost needs `allow_loss`."""

    def __init__(
        self,
        writer: Writer,
        plan: Plan,
        removals: Removals,
        model: ModelIdentity,
        *,
        shard_chars: int,
        layers: Collection[str] = LAYERS,
        redo: bool = False,
        allow_loss: bool = False,
    ) -> None:
        self._writer, self._storage, self._plan, self._removals = writer, writer.storage, plan, removals
        self._model, self._layers, self._shard_chars = model, layers, shard_chars
        self._redo, self._allow_loss = redo, allow_loss
        self._remover = Remover(writer, plan, removals)

    def update(
        self,
        sources: list[InputSource],
        options: ReadOptions,
        reader: Reader,
        accepted: Callable[[], object] = lambda: None,
        fields: dict[str, Any] | None = None,
        advanced: Callable[[dict[int, InputSource]], object] = lambda given: None,
    ) -> dict[int, InputSource]:
        """Returns the sources by their number. `accepted` is called once nothing is to be refused.

        `fields` are metadata for the documents of these sources. `advanced` is called, with what is to
        be returned, whenever new shards have been stored and more is to be read.
        """
        plan = self._plan
        backfill(self._writer, plan, sources)
        if plan.model and not plan.is_settled:  # A planning was cut short.
            plan.append(self._writer, settle(plan, self._storage, plan.model))
        Rewriter(self._writer, plan, self._removals).rewrite()
        self._remover.learn_texts()
        unseen = unseen_sources(self._storage, plan, self._removals)
        comparison = Comparison(
            self._storage, plan, self._removals, options, reader, self._shard_chars, unseen, redo=self._redo
        )
        changes = comparison.changes(sources)
        new_model = _model_difference(plan.model, self._model) if plan.shards else None
        if not self._redo:
            self._refuse(changes, new_model)
        if new_model and not self._allow_loss:
            refuse_lesser_model(self._storage, self._model, self._layers)
        if fields:
            self._set_fields(changes, fields)
        if self._allow_loss:
            self._give_up_unread(changes)
        if changes.restated:
            self._restate(changes, reader, accepted)
        else:
            accepted()
            if changes.sources or changes.uncut or new_model or not plan.complete:
                for planned, builders in chain([(changes.sources, [])], self._cut(changes, reader)):
                    if planned:
                        plan.append(self._writer, *self._step(planned, builders))
                    if builders and not planned[-1].complete:
                        advanced(changes.given)
                plan.append(self._writer, settle(plan, self._storage, self._model))
        self._remover.learn_texts()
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
        other = "choose another --output"
        if self._plan.model and self._plan.model.hash != self._model.hash:
            other = "leave out --model to go on with the corpus's own"
        elif self._plan.model and self._plan.model.dictionary == self._model.dictionary and new_model:
            other = "leave out --dictionary to go on with the corpus's own"
        elif new_model:
            other = "install the morfeusz2 package that has the earlier dictionary"
        raise UserError(
            f"this job differs from the one in {self._storage}: {'; '.join(differences)}. "
            f"Add --redo to {effect}, or {other}"
        )

    def _set_fields(self, changes: Changes, fields: dict[str, Any]) -> None:
        def marked(planned: PlannedSource) -> PlannedSource:
            return replace(planned, fields=with_fields(planned.fields, fields))

        entries = {planned.number: planned for planned in changes.sources}
        for number in changes.given.keys() & self._plan.sources.keys():
            old = entries.get(number, self._plan.sources[number])
            if marked(old) != old:
                entries[number] = marked(old)
        changes.sources = list(entries.values())
        changes.uncut = [(source, marked(planned), portions) for source, planned, portions in changes.uncut]

    def _give_up_unread(self, changes: Changes) -> None:
        """An input that vanished half read would keep the job unfinished for ever."""
        known = changes.given.keys() | {planned.number for planned in changes.sources}
        partial = [old for old in self._plan.sources.values() if not old.complete and old.number not in known]
        for old, now in zip(partial, look_again(sources_of(partial)), strict=True):
            if now is None:
                changes.sources.append(replace(old, fingerprint="", complete=True))

    def _restate(self, changes: Changes, reader: Reader, accepted: Callable[[], object]) -> None:
        """Records may pass between shards and files, so it is all one step, tried before it is stored."""
        plan, sources, builders = self._plan, list(changes.sources), list(changes.restated)
        for more_sources, more_builders in self._cut(changes, reader):
            sources += more_sources
            builders += more_builders
        step, ids, digests = self._step(sources, builders)
        settled = settle(plan.with_step(step, ids, digests), self._storage, self._model)
        step = settled.model_copy(update={"sources": step.sources, "portions": step.portions})
        trial = plan.with_step(step, ids, digests)
        touched = {planned.number for planned in sources}
        touched.update(
            source for shard in (*step.repeats, *step.copies) for source in trial.shards[shard].portions
        )
        pairing = Pairing(self._storage, plan, trial, touched, changes)
        found = list(followed(pairing, self._removals, changes.same_files))
        if not self._allow_loss:
            self._refuse_loss(pairing, trial, found)
        accepted()
        self._remover.follow(found)
        corrections = Corrections(self._storage)
        with corrections.following(self._writer, pairing.successors(corrections.ids)):
            plan.append(self._writer, step, ids, digests)

    def _refuse_loss(self, pairing: Pairing, trial: Plan, found: list[Followed]) -> None:
        old, new = pairing.old, pairing.new
        freed = np.array([id_key(takedown.id) for takedown, _ in found if takedown.is_unseen], np.uint64)
        is_kept = ~self._removals.hit(np.where(np.isin(new["id"], freed), 0, new["id"]), new["text"])
        is_lost = pairing.lost(is_kept) & ~self._removals.hit(old["id"], old["text"])
        if counts := finished_by_source(self._storage, trial, old[is_lost]):
            files = [f"{count:,} of {trial.sources[number].name}" for number, count in counts.most_common(3)]
            raise UserError(
                f"this would delete {counted(counts.total(), 'finished document')}, "
                f"which the inputs no longer give ({', '.join(files)}). Add --allow-loss if you mean that. "
                "A file that is deleted or left out of the inputs keeps its documents"
            )

    def _cut(self, changes: Changes, reader: Reader) -> Iterator[Cut]:
        """A step ends only between shards, so a resumed planning makes the cuts of an unbroken one."""
        expect_as_named(reader, (Wanted(source, options_of(planned)) for source, planned, _ in changes.uncut))
        cutter = Cutter(len(self._plan.shards), self._shard_chars)
        ended: list[PortionBuilder] = []
        finished: list[PlannedSource] = []
        n_records, stored_at, seconds = 0, time.monotonic(), FIRST_STEP_SECONDS
        for source, planned, portions in changes.uncut:
            for index, item, portion in with_portions(
                read_as_named(reader, source, options_of(planned)), portions
            ):
                if portion or not (shard := cutter.add(planned.number, index, item)):
                    continue
                ended += shard
                n_records += sum(builder.count for builder in shard)
                if n_records >= STEP_RECORDS or time.monotonic() - stored_at >= min(seconds, STEP_SECONDS):
                    yield [*finished, planned], ended
                    ended, finished, n_records, stored_at = [], [], 0, time.monotonic()
                    seconds = min(1.5 * seconds, STEP_SECONDS)
            finished.append(replace(planned, complete=True))
        yield finished, ended + cutter.end_shard()

    def _step(
        self, sources: list[PlannedSource], builders: list[PortionBuilder]
    ) -> tuple[PlanStep, bytes, bytes]:
        portions = [builder.portion() for builder in builders]
        step = PlanStep(model=self._model, sources=sources, portions=portions, repeats={}, complete=False)
        return step, b"".join(each.ids for each in builders), b"".join(each.digests for each in builders)


def _model_difference(old: ModelIdentity | None, new: ModelIdentity) -> str | None:
    if old and old.hash != new.hash:
        return f"the model is {new.name} ({new.hash[:8]}) and was {old.name} ({old.hash[:8]})"
    if old and old.dictionary != new.dictionary:
        return f"the dictionary is {new.dictionary} and was {old.dictionary}"
    if old and old != new:
        return "the --dictionary has other entries"
    return None
