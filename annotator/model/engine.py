"""The interface of the encode stage, which hides where and how the network runs."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Protocol

from annotator.errors import UserError
from annotator.model.base_encoder import TORCH_ADVICE, require_base_encoder
from annotator.model.features import Arrays
from annotator.model.folder import ModelFolder

__all__ = ["Arrays", "Engine", "LocalEngine", "local_engine"]


class Engine(Protocol):
    def map(self, batches: Iterable[Arrays]) -> Iterator[Arrays]:
        """The network's outputs for each batch, in order. It may read a bounded number of batches ahead."""
        ...


class LocalEngine(ABC):
    """An engine that runs the network in this process."""

    device: object = "cpu"
    threads = 1

    @abstractmethod
    def run(self, batch: Arrays) -> Arrays:
        """The network's outputs, flat and in the batch's order."""

    def map(self, batches: Iterable[Arrays]) -> Iterator[Arrays]:
        return map(self.run, batches)


def local_engine(folder: ModelFolder, device: str = "cpu", threads: int = 1) -> LocalEngine:
    """Torch for a GPU or a model with adapters, or else ONNX Runtime. Only the chosen one is imported."""
    require_base_encoder(folder.card)
    if device == "cpu" and not folder.card.adapters:
        from annotator.model.onnx_engine import OnnxEngine

        return OnnxEngine(folder, threads)
    try:
        from annotator.model.torch_engine import TorchEngine
    except ModuleNotFoundError as error:
        raise UserError(f"device {device!r} needs {error.name}: {TORCH_ADVICE}") from error
    return TorchEngine(folder, device, threads)
