"""From a job's corpora to aligned, labelled datasets."""

from dataclasses import dataclass
from pathlib import Path

from annotator.errors import UserError
from annotator.layers import LAYERS, Layer
from annotator.model.card import Source
from annotator.model.folder import ModelFolder
from annotator.plumbing.progress import Display
from annotator.sentences.sentence import Sentence
from annotator.text.word_cache import WordCache
from annotator.training.data.aligned import Aligned, align
from annotator.training.data.copies import copies
from annotator.training.data.corpora import Dataset, hold_out, read_dataset, read_sentences
from annotator.training.data.labels import Labels, labels_of
from annotator.training.data.teacher import Teacher
from annotator.training.job import CorpusSettings, TrainingJob
from annotator.treebanks.findings import Findings
from annotator.treebanks.formats.conllu import ENHANCED

_SPACED: set[Layer] = {"sentences", "segments"}


@dataclass
class Data:
    train: list[tuple[Aligned, Labels]]
    dev: list[tuple[Aligned, Labels]]
    layers: set[Layer]
    sources: list[Source]


def load_data(
    job: TrainingJob, word_cache: WordCache, work: Path, device: str, threads: int, display: Display
) -> Data:
    dev = [read_dataset(item, item.dev, item.ud_dev, job.layers) for item in job.corpora if item.dev]
    for dataset in dev:
        _report(dataset, display)

    def teacher(model: str, corpus: CorpusSettings) -> Teacher:
        found = Teacher(model, work, job.layers, device, threads)
        display.say(f"{corpus.name}: taking labels from {found.folder.card.name}")
        return found

    read = []
    for corpus in job.corpora:
        read.append(
            _training_set(corpus, job, teacher(corpus.teacher, corpus) if corpus.teacher else None, dev)
        )
        _report(read[-1], display)
    kept: set[Layer] = set()
    if job.start_from:
        kept = set(ModelFolder.find(job.start_from).card.layers) & set(job.layers or LAYERS)
        # A layer that nothing teaches is rehearsed on the model's own labels, or the encoder would drift.
        untaught = kept - _SPACED - {layer for dataset in read for layer in dataset.layers}
        for dataset in read if untaught else ():
            teacher(job.start_from, dataset.corpus).complete(dataset, untaught)
    tests = [read_sentences(corpus, corpus.test, Findings()) for corpus in job.corpora if corpus.test]
    held_out = {
        _key(sentence)
        for sentences in (*(dataset.sentences for dataset in dev), *tests)
        for sentence in sentences
        if len(sentence.tokens) > 3
    }
    _settle_spacing(read, dev, job)
    data = Data([], [], kept, [])
    for dataset in read:
        corpus = dataset.corpus
        n_read = len(dataset.sentences)
        dataset.sentences = [item for item in dataset.sentences if _key(item) not in held_out]
        n_held_out = n_read - len(dataset.sentences)
        dataset.sentences += list(copies(dataset.sentences, corpus.copies))
        aligned = align(dataset, word_cache)
        if not aligned.sentences:
            raise UserError(
                f"corpus {corpus.name} has no usable sentence that is not also in the dev or test data"
            )
        layers = sorted(dataset.layers)
        left_out = {
            "also in the dev or test data": n_held_out,
            "too long or unreadable": aligned.n_skipped,
        }
        display.say(
            f"{corpus.name}: {len(aligned.sentences):,} sentences, {len(aligned.tokens):,} segments; "
            + ", ".join(layers)
            + "".join(f"; left out {count:,} {reason}" for reason, count in left_out.items() if count)
        )
        data.train.append((aligned, labels_of(aligned, word_cache)))
        data.layers |= dataset.layers
        data.sources.append(
            Source(name=corpus.name, credit=_credit(dataset), layers=layers, n_segments=len(aligned.tokens))
        )
    data.dev = [
        (aligned, labels_of(aligned, word_cache))
        for aligned in (align(dataset, word_cache) for dataset in dev)
    ]

    for layer in sorted(set(job.layers or []) - data.layers):
        raise UserError(f"no corpus has the {layer} layer")
    if "spines" in data.layers and "dependencies" not in data.layers:
        raise UserError("the spines layer needs the dependencies layer")
    if data.layers <= {"sentences"}:
        raise UserError("there is nothing for the network to learn: add a layer other than sentences")
    return data


def _settle_spacing(train: list[Dataset], dev: list[Dataset], job: TrainingJob) -> None:
    """Guessed spacing teaches sentences and segments if the job has no real one, or a corpus lists them."""
    default = () if any(dataset.layers & _SPACED for dataset in train) else LAYERS
    for dataset in train + dev:
        asked = _SPACED & set(dataset.corpus.layers or default) & set(job.layers or LAYERS)
        if asked and not dataset.layers & _SPACED:
            dataset.layers |= asked
            for sentence in dataset.sentences:
                sentence.has_spacing = True


def _report(dataset: Dataset, display: Display) -> None:
    for change in dataset.findings.changes():
        if ENHANCED not in change:  # No layer is learnt from them.
            display.say(f"{dataset.corpus.name}: {change}")
    for fault in dataset.findings.faults:
        display.say(f"Left out a malformed sentence: {fault}")


def _training_set(
    corpus: CorpusSettings, job: TrainingJob, teacher: Teacher | None, dev: list[Dataset]
) -> Dataset:
    """A corpus's sentences with its teacher's labels. Those that it holds out are added to `dev`."""
    if not corpus.train:
        assert teacher
        return teacher.label_text(corpus)
    dataset = read_dataset(corpus, corpus.train, corpus.ud_train, job.layers)
    if corpus.held_out:
        dev.append(hold_out(dataset))
    if teacher:
        teacher.complete(dataset, corpus.teacher_layers or LAYERS)
    return dataset


def _credit(dataset: Dataset) -> str:
    notes = [
        f"Model-labelled by {name}: {', '.join(sorted(layers))}." for name, layers in dataset.taught.items()
    ]
    return " ".join([dataset.corpus.credit, *notes]).strip()


def _key(sentence: Sentence) -> str:
    """Sentences are the same whatever their spacing and segments."""
    return "".join(sentence.text.split())
