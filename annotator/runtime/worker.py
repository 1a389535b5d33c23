"""The shard worker: it takes a shard from text to committed files. It knows nothing of Ray."""

import gc
import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import pyarrow as pa

from annotator.corpus.commit import ShardFiles
from annotator.corpus.making import commit_shard, make_files, record_for
from annotator.corpus.records import ModelIdentity, ShardRecord
from annotator.corpus.shard_input import ShardInput
from annotator.corpus.writer import Revoked, WriteFailed, Writer
from annotator.errors import UserError
from annotator.model.card import SmallShape
from annotator.model.engine import Engine
from annotator.model.folder import ModelFolder
from annotator.model.local_engine import cpu_library, local_engine
from annotator.model.values import Inputs, Outputs
from annotator.plumbing.ray_session import USER_HOME
from annotator.runtime.heartbeat import LONG_STEP_SECONDS, STEP_SECONDS, Steps
from annotator.text.document import Document
from annotator.text.user_dictionary import UserDictionary

if TYPE_CHECKING:
    from annotator.pipeline.annotator import Annotator


@dataclass(frozen=True)
class Annotate:
    """Make and commit a shard. With `alone`, no two documents share a batch."""

    shard: ShardInput
    alone: bool = False


@dataclass(frozen=True)
class Probe:
    """Annotate a document and keep nothing, to see whether the worker survives it."""

    document: Document
    dictionary: str = ""


class Blame(Enum):
    JOB = auto()  # No further try can help.
    WORKER = auto()  # It crashed, perhaps on a record.
    ENCODER = auto()  # The same, perhaps on another worker's record.
    NODE = auto()  # A machine went away.


@dataclass(frozen=True)
class Fault:
    """Returned and not raised, so that it crosses processes as it is."""

    blame: Blame
    message: str


class EncoderLost(Exception):
    """The encoder died, or failed on a batch."""


Request = Annotate | Probe
Outcome = ShardRecord | Fault | None


def identity(folder: ModelFolder) -> ModelIdentity:
    return ModelIdentity(name=folder.card.name, hash=folder.hash, dictionary=folder.dictionary_id)


def dedicate_process() -> None:
    """Set up a process that does nothing but run one worker, of as many as there are cores."""
    os.environ.setdefault("RAYON_NUM_THREADS", "1")
    gc.set_threshold(*gc.get_threshold()[:2], 200)  # A full collection walks every cache, and frees nothing.
    pa.set_cpu_count(1)
    pa.set_memory_pool(pa.system_memory_pool())  # Shares freed memory with NumPy and ONNX Runtime.


def restore_home() -> None:
    """Only Ray's own processes need the private one."""
    if USER_HOME in os.environ:
        os.environ["HOME"] = os.environ[USER_HOME]


class WorkerEngine:
    """The encoder that a request names, or else the network in this process, loaded when first needed."""

    def __init__(self, folder: ModelFolder, device: str, steps: Steps) -> None:
        self._folder, self._device, self._steps = folder, device, steps
        self.encoder: Engine | None = None

    @property
    def library(self) -> Literal["native", "onnx", "torch"]:
        return "torch" if self.encoder or self._device != "cpu" else cpu_library(self._folder.card)

    @cached_property
    def own(self) -> Engine:
        with self._steps.step(LONG_STEP_SECONDS):
            return local_engine(self._folder, self._device)

    def map(self, batches: Iterable[Inputs]) -> Iterator[Outputs]:
        answers = (self.encoder or self.own).map(self._steps.each(batches, STEP_SECONDS))
        is_quick = not self.encoder and isinstance(self._folder.card.encoder, SmallShape)
        return self._steps.each(answers, STEP_SECONDS if is_quick else LONG_STEP_SECONDS)


class ShardWorker:
    def __init__(
        self, folder: ModelFolder, device: str = "cpu", steps: Steps | None = None, *, feeds_gpu: bool = False
    ) -> None:
        self._folder, self._steps, self._feeds_gpu = folder, steps or Steps(), feeds_gpu
        self._model = identity(folder)
        self._engine = WorkerEngine(folder, device, self._steps)
        self._dictionary, self._annotator = "", self._load("")
        self._idle_since: float | None = None

    def _load(self, dictionary: str) -> "Annotator":
        from annotator.pipeline.annotator import Annotator  # The driver imports this module, and needs none.

        words = UserDictionary.parse(dictionary) if dictionary else None
        return Annotator(self._folder, self._engine, dictionary=words, feeds_gpu=self._feeds_gpu)

    def _use(self, dictionary: str) -> None:
        if dictionary != self._dictionary:
            self._dictionary, self._annotator = dictionary, self._load(dictionary)

    def _stream(self, documents: list[Document]) -> Iterator[pa.RecordBatch]:
        return self._steps.each(self._annotator.stream(documents), STEP_SECONDS)

    def handle(self, request: Request, writer: Writer, encoder: Engine | None = None) -> Outcome:
        self._engine.encoder = encoder
        try:
            if isinstance(request, Annotate):
                with self._steps.step(LONG_STEP_SECONDS):
                    return self._annotate(request, writer)
            self._use(request.dictionary)
            for _ in self._stream([request.document]):
                pass
            return None
        except (Revoked, WriteFailed) as error:
            return Fault(Blame.JOB, str(error))
        except EncoderLost as error:
            return Fault(Blame.ENCODER, str(error))
        except Exception as error:
            return Fault(Blame.WORKER, describe(error))
        finally:
            self._idle_since = time.perf_counter()

    def build(self, shard: ShardInput, *, alone: bool = False) -> tuple[ShardFiles, dict[str, float]]:
        """A shard's files, and the seconds that each stage took."""
        self._use(shard.dictionary)
        start, before = time.perf_counter(), Counter(self._annotator.seconds)

        def annotate(documents: list[Document]) -> Iterator[pa.RecordBatch]:
            for group in [[document] for document in documents] if alone else [documents]:
                yield from self._stream(group)

        files = make_files(shard if shard.maker else replace(shard, maker=self._model), annotate)
        seconds = {stage: float(total - before[stage]) for stage, total in self._annotator.seconds.items()}
        seconds["commit"] = time.perf_counter() - start - sum(seconds.values())
        return files, seconds

    def _annotate(self, request: Annotate, writer: Writer) -> ShardRecord:
        shard = request.shard
        idle = time.perf_counter() - self._idle_since if self._idle_since else 0.0
        files, seconds = self.build(shard, alone=request.alone)
        record = record_for(shard, files, writer.run, self._engine.library)
        record.seconds = {stage: round(spent, 4) for stage, spent in seconds.items()}
        start = time.perf_counter()
        commit_shard(writer, shard, record, files)
        record.seconds |= {"idle": idle, "storage": time.perf_counter() - start}  # For the driver alone.
        return record


def describe(error: BaseException) -> str:
    return str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"[:500]
