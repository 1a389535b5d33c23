"""Doing all that a corpus's plan asks for and its shards lack, whichever command changed the plan.

The model that divides the text makes the first pass, and each model with layers of its own makes another.
A last pass, with no model, takes in metadata, corrections, duplicates and the format. Every pass commits.
"""

import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field

from annotator.corpus import attachments, layout
from annotator.corpus.backlog import Backlog, mark_outdated
from annotator.corpus.correcting.store import Corrections, missing_corrections
from annotator.corpus.duplicates import Duplicates
from annotator.corpus.feed import Feed, InputChanged
from annotator.corpus.loading import Loader
from annotator.corpus.making import rewrite_shard
from annotator.corpus.plan import Plan
from annotator.corpus.planning.settling import settle
from annotator.corpus.planning.sure_shards import sure_shards
from annotator.corpus.records import ModelIdentity
from annotator.corpus.removing.takedowns import Removals
from annotator.corpus.runs import Run
from annotator.corpus.shard_input import ShardInput
from annotator.inputs import InputSource
from annotator.model.base_encoder import require_base_encoder
from annotator.plumbing.figures import counted
from annotator.plumbing.processes import Processes, count_cores
from annotator.plumbing.progress import Display
from annotator.runtime.dispatcher import Dispatcher
from annotator.runtime.makers import Makers
from annotator.runtime.meter import Meter
from annotator.runtime.reading.reader import ParallelReader
from annotator.runtime.scheduler import Scheduler
from annotator.runtime.settings import AnnotationJob

_CHARACTERS_WORTH_A_PROCESS = 5_000_000
# A look for sure shards goes through the whole plan, so planning gets several times as long between two.
_PLANNING_TO_A_LOOK = 4
_LOOK_SECONDS_A_RECORD = 1e-6


@dataclass
class Done:
    annotated: set[int] = field(default_factory=set)
    rewritten: set[int] = field(default_factory=set)
    """The shards that were written again with no annotating."""
    faults: list[str] = field(default_factory=list)


class Passes:
    """Its workers, and Ray once it is needed, live as long as `stack`."""

    def __init__(
        self,
        stack: ExitStack,
        run: Run,
        plan: Plan,
        removals: Removals,
        job: AnnotationJob,
        display: Display,
        makers: Makers,
        *,
        n_gpus: int = 0,
        allow_loss: bool = False,
    ) -> None:
        self._stack, self._run, self._writer, self._plan = stack, run, run.writer, plan
        self._removals, self._job, self._display = removals, job, display
        self._makers, self._allow_loss = makers, allow_loss
        self._dispatcher = stack.enter_context(closing(Dispatcher(run.writer, job, n_gpus, display.say)))
        self._reader = stack.enter_context(closing(ParallelReader(self._dispatcher, display)))
        self._dispatcher.works.append(self._reader)
        self._given: dict[int, InputSource] = {}
        self._feed = Feed(run.writer, plan, self._given, removals, self._reader, allow_loss=allow_loss)
        self._scheduler: Scheduler | None = None
        self._begun: set[int] = set()  # While planning went on.
        self._first_new, self._look_at = len(plan.shards), 0.0
        self.done = Done()

    @contextmanager
    def planning(self, model: ModelIdentity) -> Iterator[ParallelReader]:
        """Gives the planner its reader."""
        self._dispatcher.use(self._makers.folder(model))
        self._put_off_look(
            _LOOK_SECONDS_A_RECORD * sum(shard.records for shard in self._plan.shards.values())
        )
        self._reader.is_planning = True
        yield self._reader
        self._reader.is_planning = False

    def begin_early(self, given: Mapping[int, InputSource]) -> None:
        """While planning goes on, give idle workers the shards that it can no longer change."""
        plan, storage, start = self._plan, self._writer.storage, time.monotonic()
        may_change = any(takedown.is_unseen for takedown in self._removals.takedowns)
        if (
            start < self._look_at
            or may_change
            or self._reader.has_dropped
            or not self._dispatcher.has_idle_worker
        ):
            return
        assert plan.model
        settled = plan.with_step(settle(plan, storage, plan.model), b"", b"")
        if shards := set(sure_shards(settled, storage, self._first_new)) - self._begun:
            self._given.update(given)
            self._begun |= shards
            self._use_duplicates(Duplicates(storage, settled, self._removals, ()), self._begun)
            self._scheduler_for(plan.model.base).add(shards)
        self._put_off_look(time.monotonic() - start)

    def survey(self, given: Mapping[int, InputSource] | None = None, *, redo: bool = False) -> None:
        """Find what the shards lack, now that the plan is what it will be."""
        writer = self._writer
        self._given.update(given or {})
        self._backlog = Backlog.find(writer, self._plan, self._removals, redo=redo, begun=self._begun)
        if self._backlog.n_damaged:
            self._display.say(f"Mending {counted(self._backlog.n_damaged, 'damaged shard')}.")
        if self._backlog.n_corrected and not (corrections := Corrections(writer.storage)).is_stored:
            if not self._allow_loss:
                raise missing_corrections(writer.storage)
            corrections.replace(writer, ())
        self._find_duplicates()

    def finish(self) -> Done:
        """Do all that the survey has found."""
        model = self._plan.model
        if model is None:
            return self.done
        had_gaps, had_unread = bool(self._backlog.with_gaps), bool(self._backlog.unread)
        if self._backlog.unannotated:
            self._feed.expect(self._backlog.unread - self._begun)
            self._annotate(model.base, self._backlog.unannotated)
            self._look_again()
        # A shard that began early may lie in a known copy, whose original came later.
        if overtaken := self._backlog.unannotated & self._begun & self.done.annotated:
            self._annotate(model.base, overtaken)
            self._look_again()
        if by_maker := self._backlog.by_maker:
            for maker, shards in by_maker.items():
                self._annotate(maker, shards)
            self._look_again()
        self._dispatcher.stop_workers()
        # A first twin may have crashed, come back, or been out of sight of a shard that began early.
        if self._backlog.with_gaps or (had_gaps and had_unread) or self._begun:
            self._find_duplicates()
        self.rewrite()
        storage = self._writer.storage
        attachments.keep_only(storage, layout.SHEETS, [sheet.hash for sheet in self._plan.sheets])
        attachments.keep_only(
            storage, layout.DICTIONARIES, [maker.user_dictionary for maker in model.makers()]
        )
        return self.done

    def outdate(self, shards: Collection[int]) -> None:
        """Have finished shards written again by the last pass."""
        mark_outdated(self._writer, shards)
        busy = self._backlog.unannotated.union(*self._backlog.by_maker.values())
        self._backlog.outdated |= set(shards) - busy

    def rewrite(self) -> None:
        """The last pass. It needs no Ray, and runs on this machine's cores."""
        shards = sorted(self._backlog.outdated)
        if not shards:
            return
        self._renew_loader()  # It must see any corrections that were just stored.

        def calls() -> Iterator[tuple[ShardInput]]:
            for number in shards:
                try:
                    yield (self._loader.load(number, None),)
                    self.done.rewritten.add(number)
                except InputChanged as error:
                    self.done.faults.append(str(error))

        n_useful = (
            sum(self._plan.shards[number].characters for number in shards) // _CHARACTERS_WORTH_A_PROCESS
        )
        workers = self._job.workers if not self._job.address else None
        with closing(Processes(min(n_useful, workers or count_cores()) if n_useful > 1 else 1)) as processes:
            for n_done, _ in enumerate(processes.map(rewrite_shard, calls(), self._writer), 1):
                self._display.show(f"Rewrote {n_done:,}/{len(shards):,} shards", n_done, len(shards))
        self._backlog.outdated.clear()

    def _put_off_look(self, seconds_a_look: float) -> None:
        self._look_at = time.monotonic() + _PLANNING_TO_A_LOOK * seconds_a_look

    def _find_duplicates(self) -> None:
        """Shards are marked before any other is committed, so the corpus never passes for finished."""
        found = Duplicates(self._writer.storage, self._plan, self._removals, self._backlog.with_gaps)
        self._use_duplicates(found, self._backlog.unread)
        self.outdate(
            [number for number, own in self._backlog.duplicates.items() if own != found.digest(number)]
        )

    def _use_duplicates(self, found: Duplicates, unread: Collection[int]) -> None:
        self._duplicates = self._stack.enter_context(closing(found))
        self._loader = Loader(self._writer, self._plan, self._feed, found, unread)

    def _scheduler_for(self, maker: ModelIdentity, n_shards: int | None = None) -> Scheduler:
        """That of the pass under way, or of a new one. `n_shards` are left in all passes."""
        folder = self._makers.usable_folder(maker)
        if not self._job.address:  # On a cluster each node fetches the encoder, and the driver needs none.
            require_base_encoder(folder.card)
        self._dispatcher.use(folder, n_shards)
        if not self._scheduler:
            load, meter = lambda number: self._loader.load(number, maker), Meter(self._run.record, self._plan)
            self._scheduler = Scheduler(load, self._feed.may_reject, self._dispatcher, meter, self._display)
            self._dispatcher.works.append(self._scheduler)
        return self._scheduler

    def _annotate(self, maker: ModelIdentity, shards: Collection[int]) -> None:
        begun = self._begun if self._scheduler else set()
        n_in_all_passes = len(self._backlog.unannotated) + sum(map(len, self._backlog.by_maker.values()))
        scheduler, model = self._scheduler_for(maker, n_in_all_passes), self._plan.model
        layers = [layer for layer, own in model.layers.items() if own == maker] if model else []
        what = f": {', '.join(layers)}" if layers else ""
        self._display.say(f"Annotating {len(shards):,} of {counted(len(self._plan.shards), 'shard')}{what}.")
        scheduler.add(set(shards) - begun)
        self.done.faults += scheduler.finish()
        self.done.annotated |= scheduler.annotated
        self.done.rewritten |= scheduler.rewritten
        self._dispatcher.works.remove(scheduler)
        self._scheduler = None

    def _look_again(self) -> None:
        self._backlog = Backlog.find(self._writer, self._plan, self._removals)
        self._renew_loader()

    def _renew_loader(self) -> None:
        self._loader = Loader(self._writer, self._plan, self._feed, self._duplicates, self._backlog.unread)
