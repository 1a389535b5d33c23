"""A training job from start to finish."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from safetensors.numpy import load_file

from annotator.errors import UserError
from annotator.model.devices import find_device
from annotator.model.features import Arrays, Featuriser
from annotator.model.folder import SPLITTER, ModelFolder, checksum
from annotator.plumbing.files import locked
from annotator.plumbing.progress import Display
from annotator.text.dictionary import Dictionary, NoDictionary
from annotator.text.word_cache import WordCache
from annotator.training.data.examples import Examples, Numberer, build_examples
from annotator.training.data.loading import Data, load_data
from annotator.training.fitting.calibrate import apply_temperatures, fit_temperatures
from annotator.training.fitting.loop import Trainer
from annotator.training.fitting.objective import Objective
from annotator.training.fitting.splitter import train_splitter
from annotator.training.job import TrainingJob
from annotator.training.saving.folder import check_output, save_model
from annotator.training.starting import fine_tuning
from annotator.training.starting.initial import continued_model, new_model

# Settings that a resumed job may change: they do not alter what the checkpoint means.
_FREE_SETTINGS = {
    *("parameters", "name", "description", "licence", "raw_text_credit", "output", "corpora_from"),
    *("epochs", "patience", "decay_share", "head_replays", "precision", "device", "threads"),
}


def train(job: TrainingJob, *, restart: bool = False) -> Path:
    """Trains, or resumes, and writes the model folder."""
    output = job.output.resolve()
    check_output(output)
    start = ModelFolder.find(job.start_from) if job.start_from else None
    device = find_device(
        ("cuda" if torch.cuda.is_available() else "cpu") if job.device == "auto" else job.device
    )
    if job.threads:
        torch.set_num_threads(job.threads)

    with _work_folder(job, output, restart) as work, Display() as display:
        uses_dictionary = start.card.dictionary if start else job.dictionary
        word_cache = WordCache(Dictionary() if uses_dictionary else NoDictionary())
        data = load_data(job, word_cache, work, str(device), torch.get_num_threads(), display)
        if start:
            job = fine_tuning.with_gentle_defaults(job, data)
        model = continued_model(job, data, word_cache, start) if start else new_model(job, data, word_cache)
        shape = model.card.encoder

        featuriser = Featuriser(word_cache, model.vocabulary, model.tokenizer)
        numberers = {name: Numberer(labels) for name, labels in model.vocabulary.labels.items()}
        names = [corpus.name for corpus in job.corpora]
        train_set = build_examples(data.train, featuriser, numberers, names, device)
        dev_set = build_examples(data.dev, featuriser, numberers, names, device) if data.dev else None

        objective = Objective(model.network, numberers, job.weights, len(names) + 1)
        trainer = Trainer(job, objective, shape, device, work / "checkpoint.pt")
        before = _scores(trainer, train_set, dev_set) if start else {}
        trainer.fit(train_set, dev_set, [corpus.repeat for corpus in job.corpora], display)
        for title, after in (_scores(trainer, train_set, dev_set) if start else {}).items():
            display.say(fine_tuning.comparison(title, before[title], after))
        model.card.dev_accuracy = trainer.state.best_accuracy
        model.card.n_trained_segments += trainer.state.n_segments

        display.say(f"Keeping epoch {trainer.state.best_epoch}. Writing the model.")
        if (
            start
            and sum(len(aligned.tokens) for aligned, _ in data.dev) < fine_tuning.MIN_CALIBRATION_SEGMENTS
        ):
            dev_set = None
        temperatures = fit_temperatures(objective, dev_set.in_order(shape, job.batch_size)) if dev_set else {}
        apply_temperatures(objective.finish(), temperatures)
        save_model(
            model,
            _splitter(job, data, featuriser, model.vocabulary.flags, start),
            train_set.block,
            output,
            work,
        )
    return output


def _scores(trainer: Trainer, train: Examples, dev: Examples | None) -> dict[str, dict[str, float]]:
    scores = {"the training sentences": trainer.accuracy(train, fine_tuning.N_SCORED_SENTENCES)}
    return scores | ({"the dev sentences": trainer.accuracy(dev)} if dev else {})


def _splitter(
    job: TrainingJob, data: Data, featuriser: Featuriser, flag_names: list[str], start: ModelFolder | None
) -> Arrays | None:
    """A fine-tuned model keeps its splitter, which learns on only from corpora that list `sentences`."""
    old = load_file(start.path / SPLITTER) if start and SPLITTER in start.card.files else None
    datasets = [aligned.dataset for aligned, _ in data.train if "sentences" in aligned.dataset.layers]
    corpora = [dataset.sentences for dataset in datasets if not old or dataset.corpus.layers]
    return train_splitter(corpora, featuriser, flag_names, job.seed, old) if corpora else old


@contextmanager
def _work_folder(job: TrainingJob, output: Path, restart: bool) -> Iterator[Path]:
    """The folder of checkpoints, locked, and known to belong to this job."""
    work = output.with_name(output.name + ".training")
    with locked(work, f"another job is training {output}"):
        settings = job.model_dump(mode="json", exclude=_FREE_SETTINGS)
        files = [*job.raw_text, *(file for corpus in job.corpora for file in corpus.files())]
        files = [file for path in files for file in (sorted(path.rglob("*")) if path.is_dir() else [path])]
        settings["the data"] = [checksum(file) for file in files if file.is_file()]
        models = [job.start_from, *(corpus.teacher for corpus in job.corpora)]
        models += [corpus.hardest.model for corpus in job.corpora if corpus.hardest]
        settings["the models learnt from"] = [ModelFolder.find(name).hash for name in models if name]
        checkpoint, record = work / "checkpoint.pt", work / "job.json"
        if restart:
            checkpoint.unlink(missing_ok=True)
        if checkpoint.exists():
            before = json.loads(record.read_bytes())
            if changed := [name for name, value in settings.items() if before.get(name) != value]:
                raise UserError(
                    f"the checkpoint in {work} differs in {', '.join(changed)}: add --restart to discard it"
                )
        else:
            record.write_text(json.dumps(settings), "utf-8")
        yield work
