"""Doing all that a corpus's plan asks for and its shards lack, whichever command changed the plan.

The model that divides the text makes the first pass, and each model with layers of its own makes another.
A last pass, with no model, takes in metadata, corrections, duplicates and the format. Every pass commits.
"""

from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field

from annotator.corpus import attachments, layout
from annotator.corpus.backlog import Backlog, mark_outdated
from annotator.corpus.correcting.store import Corrections, missing_corrections
from annotator.corpus.duplicates import Duplicates
from annotator.corpus.feed import Feed, InputChanged
from annotator.corpus.loading import Loader
from annotator.corpus.making import rewrite_shard
from annotator.corpus.plan import Plan
from annotator.corpus.records import ModelIdentity
from annotator.corpus.removing.takedowns import Removals
from annotator.corpus.runs import Run
from annotator.corpus.shard_input import ShardInput
from annotator.inputs import InputSource
from annotator.model.base_encoder import require_base_encoder
from annotator.model.folder import ModelFolder
from annotator.plumbing import ray_session
from annotator.plumbing.figures import counted
from annotator.plumbing.processes import Processes, count_cores
from annotator.plumbing.progress import Display
from annotator.runtime.machine import count_gpus, count_workers
from annotator.runtime.makers import Makers
from annotator.runtime.meter import Meter
from annotator.runtime.pool import OneProcess, Pool
from annotator.runtime.scheduler import Scheduler
from annotator.runtime.settings import AnnotationJob

_CHARACTERS_WORTH_A_PROCESS = 5_000_000


@dataclass
class Done:
    annotated: set[int] = field(default_factory=set)
    rewritten: set[int] = field(default_factory=set)
    """The shards that were written again with no annotating."""
    faults: list[str] = field(default_factory=list)


class Passes:
    """Ray, once it is needed, lives as long as `stack`."""

    def __init__(
        self,
        stack: ExitStack,
        run: Run,
        plan: Plan,
        removals: Removals,
        job: AnnotationJob,
        display: Display,
        *,
        given: Mapping[int, InputSource] | None = None,
        redo: bool = False,
        allow_loss: bool = False,
    ) -> None:
        self._stack, self._run, self._writer, self._plan = stack, run, run.writer, plan
        self._removals, self._job, self._display = removals, job, display
        self._feed = Feed(run.writer, plan, given or {}, removals, allow_loss=allow_loss)
        self._ray_workers = 0
        self.done = Done()
        self._backlog = Backlog.find(run.writer, plan, removals, redo=redo)
        if self._backlog.n_damaged:
            display.say(f"Mending {counted(self._backlog.n_damaged, 'damaged shard')}.")
        if self._backlog.n_corrected and not (corrections := Corrections(run.writer.storage)).is_stored:
            if not allow_loss:
                raise missing_corrections(run.writer.storage)
            corrections.replace(run.writer, ())
        self._find_duplicates()

    def finish(self, makers: Makers, n_gpus: int) -> Done:
        model = self._plan.model
        if model is None:
            return self.done
        had_gaps, had_unread = bool(self._backlog.with_gaps), bool(self._backlog.unread)
        if self._backlog.unannotated:
            self._annotate(model.base, self._backlog.unannotated, makers, n_gpus)
            self._look_again()
        if by_maker := self._backlog.by_maker:
            for maker, shards in by_maker.items():
                self._annotate(maker, shards, makers, n_gpus)
            self._look_again()
        if self._backlog.with_gaps or (
            had_gaps and had_unread
        ):  # A first twin may have crashed, or come back.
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
        loader = self._loader()

        def calls() -> Iterator[tuple[ShardInput]]:
            for number in shards:
                try:
                    yield (loader.load(number, None),)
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

    def _look_again(self) -> None:
        self._backlog = Backlog.find(self._writer, self._plan, self._removals)

    def _find_duplicates(self) -> None:
        """Shards are marked before any other is committed, so the corpus never passes for finished."""
        found = Duplicates(self._writer.storage, self._plan, self._removals, self._backlog.with_gaps)
        self._duplicates = self._stack.enter_context(closing(found))
        self.outdate(
            [number for number, own in self._backlog.duplicates.items() if own != found.digest(number)]
        )

    def _loader(self) -> Loader:
        return Loader(self._writer, self._plan, self._feed, self._duplicates, self._backlog.unread)

    def _annotate(self, maker: ModelIdentity, shards: Collection[int], makers: Makers, n_gpus: int) -> None:
        folder, loader, kept = makers.usable_folder(maker), self._loader(), set()

        def load(number: int) -> ShardInput:
            shard = loader.load(number, maker)
            if shard.layers == []:
                kept.add(number)
            return shard

        model = self._plan.model
        layers = [layer for layer, own in model.layers.items() if own == maker] if model else []
        what = f": {', '.join(layers)}" if layers else ""
        self._display.say(f"Annotating {len(shards):,} of {counted(len(self._plan.shards), 'shard')}{what}.")
        meter = Meter(self._run.record, self._plan, shards)
        with closing(self._start_pool(folder, len(shards), n_gpus)) as pool:
            scheduler = Scheduler(sorted(shards), load, self._feed.may_reject, pool, meter, self._display)
            self.done.faults += scheduler.run()
        self.done.annotated |= meter.committed - kept
        self.done.rewritten |= meter.committed & kept

    def _start_pool(self, folder: ModelFolder, n_shards: int, n_gpus: int) -> Pool:
        job = self._job
        n_workers, gpus = job.workers, job.gpus
        if not job.address:  # On a cluster each node fetches the encoder, and the driver needs none.
            require_base_encoder(folder.card)
            n_most = job.workers or count_workers(folder.card, n_gpus)
            n_workers, gpus = min(n_shards, n_most, self._ray_workers or n_most), n_gpus
            if n_workers == 1 and (not n_gpus or (n_shards == 1 and count_gpus())):
                return OneProcess(self._writer, folder, "cuda:0" if n_gpus else "cpu")
            if not self._ray_workers:
                self._ray_workers = min(n_most, n_shards + sum(map(len, self._backlog.by_maker.values())))
                self._stack.enter_context(ray_session.own_ray(self._ray_workers, n_gpus))
        from annotator.runtime.ray_pool import RayPool  # Only now: Ray reads its settings as it is imported.

        return RayPool(self._writer, folder, n_workers, gpus, self._display.say)
