"""An annotation job, from its settings to a finished corpus."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from annotator.corpus import layout
from annotator.corpus.metadata import Unmatched, add_sheet
from annotator.corpus.plan import Plan
from annotator.corpus.planning.planner import Planner
from annotator.corpus.reader import Corpus
from annotator.corpus.reading import options_of
from annotator.corpus.records import ModelIdentity
from annotator.corpus.removing.takedowns import Removals
from annotator.corpus.runs import Run, exclusive_run
from annotator.corpus.status import Status, status_of
from annotator.corpus.storage import Storage
from annotator.errors import UserError
from annotator.inputs import InputSource, discover
from annotator.inputs.discovery import look_again
from annotator.inputs.records import storable
from annotator.inputs.sheet import Sheet
from annotator.model.base_encoder import require_base_encoder
from annotator.plumbing import ray_session
from annotator.plumbing.figures import listed
from annotator.plumbing.locations import resolve
from annotator.plumbing.progress import Display
from annotator.runtime.machine import choose_gpus
from annotator.runtime.makers import Makers, with_base
from annotator.runtime.passes import Done, Passes
from annotator.runtime.settings import AnnotationJob


@dataclass(frozen=True)
class Result:
    status: Status
    done: Done  # Its faults include the inputs that gave no document or have changed.
    unmatched: Unmatched | None  # If a sheet was given.


def run_job(job: AnnotationJob, display: Display, *, redo: bool = False, allow_loss: bool = False) -> Result:
    """Do whatever the corpus still lacks. Mistakes are looked for before any annotating."""
    if not job.output:
        raise UserError("give the corpus folder with --output")
    storage = Storage.at(job.output)
    plan = Plan.load(storage) if layout.holds_corpus(storage) else Plan()
    if plan.format == 1 and (job.metadata or job.set or job.dictionary):
        raise UserError(
            f"{storage} has format 1, which keeps no sheet, --set or dictionary: "
            "run `annotator update` on it first"
        )
    if job.set and not job.inputs:
        raise UserError("--set marks a run's inputs, and this has none: `annotator update --set` marks all")
    sources, sheet = find_sources(job, plan), read_sheet(job)
    n_gpus = 0 if job.address else choose_gpus(job.gpus, display.say)

    with ExitStack() as stack:
        makers = find_makers(stack, storage)
        model = _choose_model(job, plan, makers, redo=redo)
        run = take_over(stack, storage, job, "run", display)
        if plan.catch_up(storage):  # The job before ours went on until we had the folder.
            sources, model = find_sources(job, plan), _choose_model(job, plan, makers, redo=redo)

        def accepted() -> None:
            makers.keep(run.writer)
            if sheet and (sheets := add_sheet(run.writer, plan, *sheet)) != plan.sheets:
                plan.amend(run.writer, model=plan.model or model, sheets=sheets)

        removals, n_steps = Removals(storage), len(plan.steps)
        passes = Passes(
            stack, run, plan, removals, job, display, makers, n_gpus=n_gpus, allow_loss=allow_loss
        )
        planner = Planner(
            run.writer,
            plan,
            removals,
            model,
            shard_chars=job.shard_chars,
            layers=makers.folder(model).card.layers,
            redo=redo,
            allow_loss=allow_loss,
        )
        with passes.planning(model) as reader:
            given = planner.update(sources, job.reading, reader, accepted, job.set, passes.begin_early)
        if reader.annotated:
            display.say(
                f"The annotation in {listed(sorted(reader.annotated), 3)} is not kept: only its sentences "
                "and segments are, and the model annotates them anew."
            )
        passes.survey(given, redo=redo)
        done = passes.finish()
    if done.annotated or done.faults or len(plan.steps) > n_steps:
        done.faults += _changed_meanwhile(plan, given)
    done.faults += _input_faults(plan, given)
    return result_of(storage, plan, done, sheet)


def _choose_model(job: AnnotationJob, plan: Plan, makers: Makers, *, redo: bool) -> ModelIdentity:
    """A repeated command undoes nothing that `update` has done since."""
    before = plan.model
    folder = makers.choose(before, job.asked_model, redo=redo)
    if not job.address:  # On a cluster each node fetches it, and the driver needs none.
        require_base_encoder(folder.card)
    dictionary = makers.take_dictionary(job.dictionary, folder) if job.dictionary else None
    is_own = bool(before and before.hash == folder.hash)
    if before and is_own and dictionary in (before.user_dictionary, before.latest_dictionary):
        dictionary = None
    model = with_base(before, folder, dictionary, keep_layers=is_own)
    makers.check(model, before)
    return model


def find_makers(stack: ExitStack, storage: Storage) -> Makers:
    return Makers(storage, Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="annotator-model-"))))


def take_over(stack: ExitStack, storage: Storage, job: AnnotationJob, command: str, display: Display) -> Run:
    """Join the job's cluster, if it has one, and become the corpus's only writer."""
    if job.address:
        stack.enter_context(ray_session.cluster(job.address))
    run = stack.enter_context(exclusive_run(storage, command, display.say))
    if job.address:
        from annotator.runtime.ray_pool import require_shared_output

        require_shared_output(run.writer)
    return run


def read_sheet(job: AnnotationJob) -> tuple[Sheet, str] | None:
    """The job's sheet and where it lies."""
    if not job.metadata:
        return None
    location = job.metadata if "://" in job.metadata else resolve(job.metadata)[1]
    return Sheet.read(job.metadata, job.reading), storable(location)


def result_of(storage: Storage, plan: Plan, done: Done, sheet: tuple[Sheet, str] | None) -> Result:
    def documents() -> Iterator[tuple[str, str]]:
        for shard in Corpus(storage).shards:
            yield from zip(*shard.read("documents", ["doc_id", "source"]).to_pydict().values(), strict=True)

    return Result(status_of(storage, plan), done, Unmatched.of(sheet[0], documents()) if sheet else None)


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
    own = [
        *filter(None, [job.output, job.metadata, job.dictionary]),
        *(sheet.location for sheet in plan.sheets),
    ]
    sources = discover(
        job.inputs,
        options=job.reading,
        known={source.location: source.name for source in plan.sources.values()},
        formatted={source.location for source in plan.sources.values() if options_of(source).format},
        exclude=own,
    )
    # A shell's `texts/*` names the sheet that lies among them too.
    paths = {resolve(location)[1] for location in own}
    return [source for source in sources if source.path not in paths]
