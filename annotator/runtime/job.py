"""An annotation job, from its settings to a finished corpus."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from annotator import DEFAULT_MODEL
from annotator.corpus import layout
from annotator.corpus.checking.damage import DamageCheck
from annotator.corpus.feed import Feed
from annotator.corpus.model_copy import choose_model, keep_model
from annotator.corpus.plan import Plan
from annotator.corpus.planning.planner import Planner
from annotator.corpus.reading import options_of
from annotator.corpus.records import read_records
from annotator.corpus.removing.takedowns import Removals
from annotator.corpus.runs import Run, exclusive_run
from annotator.corpus.status import Status, status_of
from annotator.corpus.storage import Storage
from annotator.corpus.writer import Writer
from annotator.errors import UserError
from annotator.inputs import InputSource, ReadOptions, Record, Reject, discover, read
from annotator.inputs.discovery import look_again
from annotator.model.base_encoder import require_base_encoder
from annotator.model.folder import ModelFolder
from annotator.plumbing import ray_session
from annotator.plumbing.figures import counted, listed, size
from annotator.plumbing.progress import Display
from annotator.runtime.machine import choose_gpus, count_gpus, count_workers
from annotator.runtime.meter import Meter
from annotator.runtime.pool import OneProcess, Pool
from annotator.runtime.scheduler import Scheduler
from annotator.runtime.settings import AnnotationJob
from annotator.runtime.worker import identity


@dataclass(frozen=True)
class Result:
    status: Status
    n_annotated: int  # Shards that this run committed.
    faults: list[str]  # Shards that could not be done, and inputs that gave no document or have changed.


def run_job(job: AnnotationJob, display: Display, *, redo: bool = False, allow_loss: bool = False) -> Result:
    """Do whatever the corpus still lacks. Every mistake that can be found is found before Ray starts."""
    if not job.output:
        raise UserError("give the corpus folder with --output")
    storage = Storage.at(job.output)
    plan = Plan.load(storage) if layout.holds_corpus(storage) else Plan()
    sources = find_sources(job, plan)
    n_gpus = 0 if job.address else choose_gpus(job.gpus, display.say)

    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="annotator-model-")))
        asked = job.model if "model" in job.model_fields_set else None
        folder = choose_model(storage, plan.model, asked, DEFAULT_MODEL, scratch, redo=redo)
        if job.address:
            stack.enter_context(ray_session.cluster(job.address))
        else:  # On a cluster each node fetches it, and the driver needs none.
            require_base_encoder(folder.card)
        run = stack.enter_context(exclusive_run(storage, "run", display.say))
        if job.address:
            from annotator.runtime.ray_pool import require_shared_output

            require_shared_output(run.writer)
        if plan.catch_up(storage):  # The job before ours went on until we had the folder.
            sources = find_sources(job, plan)
            folder = choose_model(storage, plan.model, asked, DEFAULT_MODEL, scratch, redo=redo)
        removals, n_steps, annotated = Removals(storage), len(plan.steps), set[str]()
        reader = watched_reader(job.reading, sources, display, annotated)
        planner = Planner(
            run.writer,
            plan,
            removals,
            identity(folder),
            shard_chars=job.shard_chars,
            layers=folder.card.layers,
            redo=redo,
            allow_loss=allow_loss,
        )
        given = planner.update(
            sources, job.reading, reader, lambda: keep_model(run.writer, folder, asked, scratch)
        )
        if annotated:
            display.say(
                f"The annotation in {listed(sorted(annotated), 3)} is not kept: only its sentences and "
                "segments are, and the model annotates them anew."
            )
        pending = pending_shards(run, plan, removals, display, redo=redo)
        meter, faults = Meter(run.record, plan, pending), []
        if pending:
            display.say(f"Annotating {len(pending):,} of {counted(len(plan.shards), 'shard')}.")
            pool = _start_pool(stack, job, run.writer, folder, len(pending), n_gpus, display)
            stack.enter_context(closing(pool))
            feed = Feed(run.writer, plan, given, removals, allow_loss=allow_loss)
            faults = Scheduler(pending, feed, pool, meter, display).run()
    if pending or len(plan.steps) > n_steps:
        faults += _changed_meanwhile(plan, given)
    n_annotated = meter.n_done - (meter.n_shards - len(pending))
    return Result(status_of(storage, plan), n_annotated, [*faults, *_input_faults(plan, given)])


def _changed_meanwhile(plan: Plan, given: dict[int, InputSource]) -> Iterator[str]:
    for number, source in zip(given, look_again(list(given.values())), strict=True):
        if source and source.fingerprint != plan.sources[number].fingerprint:
            yield f"{source.name} changed during the run: repeat the command with --redo to take that in"


def _input_faults(plan: Plan, given: dict[int, InputSource]) -> Iterator[str]:
    for number in filter(given.__contains__, plan.clashing):
        yield (
            f"{given[number].name} has other texts under ids that an earlier file has, so they are rejected: "
            "to keep both, add --prefix-ids --redo"
        )
    for shard in plan.shards.values():
        for portion in shard.portions.values():
            if portion.unreadable and portion.source in given:
                yield f"nothing could be read from {portion.unreadable}"
    for source in plan.sources.values():
        if not source.complete:
            yield (
                f"an earlier run read only part of {source.location}: "
                "give it as an input again or, if it is gone, add --allow-loss"
            )


def find_sources(job: AnnotationJob, plan: Plan) -> list[InputSource]:
    if not job.inputs and not plan.sources:
        raise UserError("nothing to annotate: name at least one INPUT file or folder")
    return discover(
        job.inputs,
        options=job.reading,
        known={source.location: source.name for source in plan.sources.values()},
        formatted={source.location for source in plan.sources.values() if options_of(source).format},
        exclude=[job.output] if job.output else [],
    )


def watched_reader(
    options: ReadOptions, sources: list[InputSource], display: Display, annotated: set[str] | None = None
) -> Callable[..., Iterator[Record | Reject]]:
    """Reads with `options`, unless given a file's own. `annotated` gets the inputs that bring annotation."""
    total, done = sum(source.size for source in sources), 0

    def advance(n_bytes: int) -> None:
        nonlocal done
        done += n_bytes
        display.show(f"Reading the inputs: {size(min(done, total))} of {size(total)}", done, total)

    def reader(source: InputSource, options: ReadOptions = options) -> Iterator[Record | Reject]:
        for item in read(source, options, advance):
            if annotated is not None and isinstance(item, Record) and item.was_annotated:
                annotated.add(source.name)
            yield item

    return reader


def pending_shards(run: Run, plan: Plan, removals: Removals, display: Display, *, redo: bool) -> list[int]:
    """The shards that are not committed, are damaged or lack a document whose removal was undone.

    `redo` gives crashed and lost records another chance.
    """
    storage = run.writer.storage
    check, done, n_damaged = DamageCheck(storage), set(), 0
    for record in filter(plan.is_met_by, read_records(storage)):
        if check.is_damaged(record):
            n_damaged += 1
            run.writer.publish({layout.record_file(record.shard): b""})  # Until it is mended, it is not done.
        elif not (
            removals.is_restored(record) or (redo and record.reasons.keys() & {layout.CRASHED, layout.LOST})
        ):
            done.add(record.shard)
    if n_damaged:
        display.say(f"Mending {counted(n_damaged, 'damaged shard')}.")
    return sorted(plan.shards.keys() - done)


def _start_pool(
    stack: ExitStack,
    job: AnnotationJob,
    writer: Writer,
    folder: ModelFolder,
    n_shards: int,
    n_gpus: int,
    display: Display,
) -> Pool:
    n_workers, gpus = job.workers, job.gpus
    if not job.address:
        n_workers, gpus = min(n_shards, job.workers or count_workers(folder.card, n_gpus)), n_gpus
        if n_workers == 1 and (not n_gpus or (n_shards == 1 and count_gpus())):
            return OneProcess(writer, folder, "cuda:0" if n_gpus else "cpu")
        stack.enter_context(ray_session.own_ray(n_workers, n_gpus))
    from annotator.runtime.ray_pool import RayPool  # Only now: Ray reads its settings as it is imported.

    return RayPool(writer, folder, n_workers, gpus, display.say)
