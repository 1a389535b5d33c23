"""A job with no inputs: a corpus gets another model, dictionary or metadata, and the latest format."""

from collections.abc import Collection
from contextlib import ExitStack, suppress
from dataclasses import replace

from annotator.corpus import layout
from annotator.corpus.metadata import add_sheet, with_fields
from annotator.corpus.plan import Plan
from annotator.corpus.planning.backfill import backfill
from annotator.corpus.planning.losses import held_layers, refuse_lesser_model
from annotator.corpus.records import ModelIdentity, read_records
from annotator.corpus.removing.rewriting import Rewriter
from annotator.corpus.removing.takedowns import Removals
from annotator.corpus.storage import Storage
from annotator.corpus.tables import FORMAT_VERSION
from annotator.corpus.writer import Writer
from annotator.errors import UserError
from annotator.layers import COLUMNS, LAYERS, Layer
from annotator.plumbing.progress import Display
from annotator.runtime.job import Result, find_makers, read_sheet, result_of, take_over
from annotator.runtime.machine import choose_gpus
from annotator.runtime.makers import Makers, with_base
from annotator.runtime.passes import Passes
from annotator.runtime.settings import AnnotationJob
from annotator.runtime.worker import identity


def update_job(
    job: AnnotationJob,
    display: Display,
    *,
    layers: Collection[str] = (),
    redo: bool = False,
    allow_loss: bool = False,
) -> Result:
    """What is wanted goes into the plan at one stroke, and from then on any job goes on with it."""
    storage, chosen = Storage.at(job.output or ""), _known_layers(layers)
    layout.require_corpus(storage)
    sheet = read_sheet(job)
    n_gpus = 0 if job.address else choose_gpus(job.gpus, display.say)
    with ExitStack() as stack:
        makers, run = find_makers(stack, storage), take_over(stack, storage, job, "update", display)
        writer, plan, removals = run.writer, Plan.load(storage), Removals(storage)
        if not (plan.model and plan.complete):
            raise UserError(
                f"the job in {storage} has not read all its inputs: repeat its `annotator run` first"
            )
        if chosen:
            model = _with_new_layers(storage, plan.model, chosen, job, makers)
        else:
            model = _with_new_base(storage, plan.model, job, makers, allow_loss=allow_loss)
        # While shards lag behind the plan, a repeated command only resumes.
        if redo and model == plan.model and all(record.model == model for record in read_records(storage)):
            model = _next_round(model, chosen, makers)
        makers.check(model, plan.model)
        backfill(writer, plan)
        Rewriter(writer, plan, removals).rewrite()
        if plan.format == 1:
            with suppress(UserError):  # 0.2.0 kept no copy of its model, and a later package may lack it.
                makers.folder(model.base)
        makers.keep(writer)
        _migrate(writer, plan)
        sheets = add_sheet(writer, plan, *sheet) if sheet else plan.sheets
        sources = [
            replace(source, fields=fields)
            for source in plan.sources.values()
            if (fields := with_fields(source.fields, job.set)) != source.fields
        ]
        if sources or (model, sheets) != (plan.model, plan.sheets):
            plan.amend(writer, model=model, sources=sources, sheets=sheets)
        passes = Passes(
            stack, run, plan, removals, job, display, makers, n_gpus=n_gpus, allow_loss=allow_loss
        )
        passes.survey()
        done = passes.finish()
    return result_of(storage, plan, done, sheet)


def _migrate(writer: Writer, plan: Plan) -> None:
    """Once the folder is marked, earlier releases refuse it, and every shard is outdated."""
    if plan.format < FORMAT_VERSION:
        writer.publish({layout.format_file(FORMAT_VERSION): b""})
        layout.make_corpus(writer.storage)
        plan.format = FORMAT_VERSION
    for version in range(1, FORMAT_VERSION):
        writer.storage.delete(layout.format_file(version))


def _with_new_base(
    storage: Storage, before: ModelIdentity, job: AnnotationJob, makers: Makers, *, allow_loss: bool
) -> ModelIdentity:
    if not (job.asked_model or job.dictionary):
        return before
    folder = makers.choose(before, job.asked_model, redo=True)
    dictionary = makers.take_dictionary(job.dictionary, folder) if job.dictionary else None
    model = with_base(before, folder, dictionary, keep_layers=not job.asked_model)
    if model != before and not allow_loss:
        refuse_lesser_model(storage, model, folder.card.layers)
    return model


def _with_new_layers(
    storage: Storage, before: ModelIdentity, layers: list[Layer], job: AnnotationJob, makers: Makers
) -> ModelIdentity:
    needs = {"spines": "dependencies", "dependencies": "spines"}
    for layer in needs.keys() & layers:
        if needs[layer] not in layers and (layer == "spines" or "spines" in held_layers(storage)):
            raise UserError(
                f"spines hang on the dependencies, so the two go together: add {needs[layer]} to --layers"
            )
    chosen: dict[Layer, ModelIdentity] = {}
    for current in dict.fromkeys(map(before.maker_of, layers)):
        folder = makers.choose(current, job.asked_model, redo=True)
        own = [layer for layer in layers if before.maker_of(layer) == current]
        if lacking := [layer for layer in own if layer not in folder.card.layers]:
            raise UserError(
                f"the model {folder.card.name} has no layer {lacking[0]}: give one that has, with --model"
            )
        maker = identity(folder)
        maker.round = next((each.round for each in (current, before) if each.hash == maker.hash), 0)
        maker.user_dictionary = (
            makers.take_dictionary(job.dictionary, folder) if job.dictionary else before.latest_dictionary
        )
        chosen |= dict.fromkeys(own, maker)
    return before.with_layers(chosen)


def _next_round(model: ModelIdentity, layers: list[Layer], makers: Makers) -> ModelIdentity:
    number = 1 + max(maker.round for maker in model.makers())

    def again(maker: ModelIdentity) -> ModelIdentity:
        return maker.model_copy(update={"round": number, "dictionary": makers.folder(maker).dictionary_id})

    base = model if layers else again(model.base)
    return base.with_layers({layer: again(model.maker_of(layer)) for layer in layers or model.layers})


def _known_layers(names: Collection[str]) -> list[Layer]:
    """A column's name stands for its layer."""
    known = {name: layer for layer, columns in COLUMNS.items() for name in (layer, *columns)}
    for name in names:
        if name in LAYERS and name not in known:
            raise UserError(f"new {name} would move every other layer: leave out --layers to make them all")
        if name not in known:
            raise UserError(f"unknown layer {name!r}; choose from {', '.join(COLUMNS)}")
    return list(dict.fromkeys(known[name] for name in names))
