"""The two Ray actors, and the engine through which a worker reaches an encoder."""

import os
import shutil
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import ray

from annotator.corpus.records import ModelIdentity, ShardRecord
from annotator.corpus.writer import Writer
from annotator.errors import UnusableGpu, UserError
from annotator.model.base_encoder import FOLDER_VARIABLE, TORCH_ADVICE, require_base_encoder
from annotator.model.calls import Answer, Call, map_calls
from annotator.model.card import Shape
from annotator.model.folder import FILES, ModelFolder
from annotator.model.local_engine import gpu_engine
from annotator.model.values import Inputs, Outputs
from annotator.runtime.heartbeat import LONG_STEP_SECONDS, Steps
from annotator.runtime.machine import IMITATE_GPU
from annotator.runtime.reading.worker import Read, ReadingWorker, Stretch
from annotator.runtime.worker import (
    EncoderLost,
    Outcome,
    Request,
    ShardWorker,
    dedicate_process,
    describe,
    identity,
    restore_home,
)

HEARTBEAT = "heartbeat"
"""The actors' concurrency group that answers while they work."""


@dataclass(frozen=True)
class ModelFiles:
    """A model on its way to a node, which fetches the files only if it lacks them."""

    path: Path
    model: ModelIdentity
    release: str
    files: Any  # A Ray reference to their contents, by name.
    encoder_folder: str | None  # The driver's stand-in for the hub. A node's own setting wins.

    @classmethod
    def of(cls, folder: ModelFolder) -> "ModelFiles":
        files = {name: (folder.path / name).read_bytes() for name in FILES if (folder.path / name).exists()}
        return cls(
            folder.path,
            identity(folder),
            version("annotator"),
            ray.put(files),
            os.environ.get(FOLDER_VARIABLE),
        )

    def unpack(self) -> ModelFolder:
        if version("annotator") != self.release:
            raise UserError(f"it has annotator {version('annotator')}, and the driver has {self.release}")
        if self.encoder_folder:
            os.environ.setdefault(FOLDER_VARIABLE, self.encoder_folder)
        cache = Path(tempfile.gettempdir()) / f"annotator-model-{os.getuid()}-{self.model.hash[:16]}"
        for path in (self.path, cache):
            with suppress(UserError, OSError):
                if (folder := ModelFolder.find(path)).hash == self.model.hash:
                    return folder
        fresh = Path(tempfile.mkdtemp(prefix="annotator-model-"))
        for name, content in ray.get(self.files).items():
            (fresh / name).write_bytes(content)
        with suppress(OSError):
            return ModelFolder.find(fresh.rename(cache))
        with suppress(UserError, OSError):  # Most likely another actor of this node was quicker.
            if (folder := ModelFolder.find(cache)).hash == self.model.hash:
                shutil.rmtree(fresh)
                return folder
        return ModelFolder.find(fresh)


@dataclass(frozen=True)
class Started:
    """What an actor says when it is ready, or why it can't be."""

    node: str
    error: str = ""


def _node() -> str:
    return str(ray.get_runtime_context().get_node_id())


class _Actor:
    def __init__(self) -> None:
        restore_home()
        self._steps = Steps()

    @ray.method(concurrency_group=HEARTBEAT)
    def beat(self) -> bool:
        return self._steps.is_on_time()


class Encoder(_Actor):
    """The network on one GPU."""

    def __init__(self) -> None:
        super().__init__()
        self._lock = threading.Lock()
        self._counted_until = 0.0

    def start(self, model_files: ModelFiles) -> Started:
        try:
            import torch

            device = "cuda:0"  # Ray shows it one GPU.
            if os.environ.get(IMITATE_GPU) and not torch.cuda.is_available():
                device = "cpu"
            try:
                torch.ones(1, device=device).add(1).item()
            except (AssertionError, RuntimeError) as error:
                raise UnusableGpu.because(str(error).partition("\n")[0]) from error
            self._send = gpu_engine(model_files.unpack(), device).send
        except ModuleNotFoundError as error:
            return Started(_node(), f"its GPU needs {error.name}: {TORCH_ADVICE}, or give --gpus 0")
        except Exception as error:
            return Started(_node(), describe(error))
        return Started(_node())

    def run(self, call: Call) -> tuple[Answer, float]:
        """The answer, and the busy seconds that no overlapping call has reported."""
        start = time.perf_counter()
        with self._steps.step(LONG_STEP_SECONDS):
            answer = self._send(call)()
        with self._lock:
            start, self._counted_until = max(start, self._counted_until), time.perf_counter()
            return answer, self._counted_until - start


class RemoteEngine:
    """A worker's way to an encoder."""

    def __init__(self, encoder: Any, shape: Shape) -> None:
        self._encoder, self._shape = encoder, shape
        self.busy_seconds = 0.0

    def map(self, batches: Iterable[Inputs]) -> Iterator[Outputs]:
        return map_calls(
            batches, self._shape, lambda call: partial(self._receive, self._encoder.run.remote(call))
        )

    def _receive(self, reference: Any) -> Answer:
        try:
            reply: tuple[Answer, float] = ray.get(reference)
        except ray.exceptions.RayTaskError as error:
            raise EncoderLost(f"the encoder failed ({describe(error.cause)})") from error
        except ray.exceptions.RayError as error:
            raise EncoderLost("the encoder died") from error
        answer, seconds = reply
        self.busy_seconds += seconds
        return answer


class Worker(_Actor):
    """A shard worker on one core."""

    def start(self, model_files: ModelFiles, writer: Writer, runs_network: bool) -> Started:
        dedicate_process()
        try:
            if not writer.is_open():
                raise UserError(unshared(writer))
            folder = model_files.unpack()
            if folder.dictionary_id != model_files.model.dictionary:
                raise UserError(
                    f"it has dictionary {folder.dictionary_id}, not {model_files.model.dictionary}"
                )
            if runs_network:
                require_base_encoder(folder.card)
            self._shape = folder.card.encoder
            self._worker = ShardWorker(folder, steps=self._steps, feeds_gpu=not runs_network)
            self._writer = writer
            self._reading = ReadingWorker(self._steps, is_local=False)
        except Exception as error:
            return Started(_node(), describe(error))
        return Started(_node())

    def handle(self, request: Request | Read, encoder: Any) -> Outcome | Stretch:
        if isinstance(request, Read):
            return self._reading.handle(request)
        engine = RemoteEngine(encoder, self._shape) if encoder else None
        outcome = self._worker.handle(request, self._writer, engine)
        if engine and isinstance(outcome, ShardRecord):
            outcome.seconds["encoder"] = engine.busy_seconds
        return outcome


def unshared(writer: Writer) -> str:
    return f"it does not see {writer.storage}: the output must be on S3 or on a file system that all share"
