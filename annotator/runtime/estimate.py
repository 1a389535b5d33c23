"""Predicting a job's time and disk from a sample. Nothing is written."""

import random
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from annotator.corpus.plan import Plan
from annotator.corpus.portions import Cutter
from annotator.corpus.shard_input import ShardInput
from annotator.inputs import Record, Reject
from annotator.model.base_encoder import require_base_encoder
from annotator.model.card import Card
from annotator.model.folder import ModelFolder
from annotator.plumbing import ray_session
from annotator.plumbing.figures import counted, duration, size
from annotator.plumbing.processes import count_cores
from annotator.plumbing.progress import Display
from annotator.runtime.job import find_sources
from annotator.runtime.machine import choose_gpus, count_cluster_workers, count_gpus, count_workers
from annotator.runtime.reading.timing import TimedReading
from annotator.runtime.settings import AnnotationJob
from annotator.runtime.worker import ShardWorker, dedicate_process
from annotator.text.document import Document

# Stretches of consecutive text, as neighbours share words and that decides the cache's hits and the disk.
_STRETCHES = 10
_STRETCH_CHARS = 40_000
_SHORT_STRETCH_CHARS = 4_000  # For a large encoder on a CPU.


@dataclass
class InputSample:
    """The size of the inputs, and stretches drawn evenly from all of their text."""

    documents: int = 0
    rejects: int = 0
    characters: int = 0
    shards: int = 0
    stretches: list[list[Record]] = field(default_factory=list)


@dataclass(frozen=True)
class Estimate:
    survey: InputSample
    sample_characters: int
    segments: int
    bytes: int
    seconds: float
    workers: int
    gpus: int
    is_gpu_measured: bool

    def lines(self) -> list[str]:
        survey = self.survey
        machines = counted(self.workers, "worker") + (
            f" and {counted(self.gpus, 'GPU')}" if self.gpus else ""
        )
        timing = f"Time: about {duration(self.seconds)} with {machines}, plus start-up"
        if self.gpus and not self.is_gpu_measured:
            timing += ", if the GPUs keep up: this machine has none to measure"
        return [
            f"Inputs: {counted(survey.documents, 'document')}, {counted(survey.characters, 'character')}, "
            f"{counted(survey.shards, 'shard')}; {counted(survey.rejects, 'unreadable record')}",
            f"Sample: {counted(self.sample_characters, 'character')}",
            f"Segments: about {self.segments:,}",
            timing,
            f"Disk: about {size(self.bytes)}",
        ]


def estimate(job: AnnotationJob, display: Display) -> Estimate:
    folder = ModelFolder.find(job.model)
    sources = find_sources(job, Plan())
    require_base_encoder(folder.card)
    workers, gpus = _machines(job, folder.card, display)
    is_gpu_measured = bool(gpus and count_gpus() and choose_gpus(None, display.say))
    stretch_chars = _SHORT_STRETCH_CHARS if folder.card.adapters and not is_gpu_measured else _STRETCH_CHARS
    reading = TimedReading(sources, job.reading, display)
    survey = sample_inputs(reading.items(), job.shard_chars, stretch_chars)

    dedicate_process()
    worker = ShardWorker(folder, "cuda:0" if is_gpu_measured else "cpu")
    # Loading the network is no part of the speed, and each file has a fixed cost that is no part of the rate.
    warm_up = Record(Document("warm-up", "Ala ma kota."), "", 0)
    fixed = sum(map(len, worker.build(ShardInput(0, "", 0, [warm_up]))[0].files.values()))
    display.say("Annotating a sample.")
    files, seconds = worker.build(
        ShardInput(0, "", 0, [record for part in survey.stretches for record in part])
    )
    scale = survey.characters / max(files.summary.counts.characters, 1)

    workers = max(1, min(workers, survey.shards))
    encoding = seconds.get("encode", 0) * scale
    rest = sum(seconds.values()) * scale - encoding + reading.seconds
    annotating = (
        max(rest / workers, encoding / gpus if is_gpu_measured else 0)
        if gpus
        else (rest + encoding) / workers
    )
    return Estimate(
        survey=survey,
        sample_characters=files.summary.counts.characters,
        segments=round(files.summary.counts.segments * scale),
        bytes=round(max(0, sum(map(len, files.files.values())) - fixed) * scale + fixed * survey.shards),
        seconds=max(reading.longest_unpacking, annotating),
        workers=workers,
        gpus=gpus,
        is_gpu_measured=is_gpu_measured,
    )


def sample_inputs(
    items: Iterable[Record | Reject], shard_chars: int, stretch_chars: int = _STRETCH_CHARS
) -> InputSample:
    """Cuts all the text into stretches of one length, and keeps a reservoir sample of them."""
    survey, cutter, chance = InputSample(), Cutter(0, shard_chars), random.Random(0)
    stretch: list[Record] | None = None
    for index, item in enumerate(items):
        if cutter.add(0, index, item):
            survey.shards += 1
        if isinstance(item, Reject):
            survey.rejects += 1
            continue
        survey.documents += 1
        start = 0
        while start < len(item.document.text):
            n_before, used = divmod(survey.characters, stretch_chars)
            if not used:
                stretch = []
                if n_before < _STRETCHES:
                    survey.stretches.append(stretch)
                elif (slot := chance.randrange(n_before + 1)) < _STRETCHES:
                    survey.stretches[slot] = stretch
                else:
                    stretch = None
            end = min(len(item.document.text), start + stretch_chars - used)
            if stretch is not None:
                stretch.append(_excerpt(item, start, end))
            survey.characters += end - start
            start = end
    if cutter.end_shard():
        survey.shards += 1
    return survey


def _excerpt(record: Record, start: int, end: int) -> Record:
    document = record.document
    if end - start == len(document.text):
        return record
    excerpt = Document(document.id, document.text[start:end], lines=document.lines)
    return replace(record, document=excerpt, speakers=(), metadata="{}" if start else record.metadata)


def _machines(job: AnnotationJob, card: Card, display: Display) -> tuple[int, int]:
    """How many workers and GPUs the job would have."""
    if not job.address:
        # One may plan for GPUs on a machine with none.
        gpus = job.gpus if job.gpus and not count_gpus() else choose_gpus(job.gpus, display.say)
        return min(count_cores(), job.workers or count_workers(card, gpus)), gpus
    with ray_session.cluster(job.address):
        import ray

        resources = ray.cluster_resources()
    gpus = int(resources.get("GPU", 0)) if job.gpus is None else job.gpus
    return job.workers or count_cluster_workers(resources, card, gpus), gpus
