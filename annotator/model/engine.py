"""The interface of the encode stage, which hides where and how the network runs."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Protocol

from annotator.errors import UserError
from annotator.model.features import Arrays
from annotator.model.folder import ModelFolder

__all__ = ["Arrays", "Engine", "LocalEngine", "local_engine"]


class Engine(Protocol):
    def map(self, batches: Iterable[Arrays]) -> Iterator[Arrays]:
        """The network's outputs for each batch, in order. It may read a bounded number of batches ahead."""
        ...


class LocalEngine(ABC):
    """An engine that runs the network in this process."""

    @abstractmethod
    def run(self, batch: Arrays) -> Arrays:
        """The network's outputs, flat and in the batch's order."""

    def map(self, batches: Iterable[Arrays]) -> Iterator[Arrays]:
        return map(self.run, batches)


def local_engine(folder: ModelFolder, device: str = "cpu", threads: int = 1) -> LocalEngine:
    """ONNX Runtime for `cpu`, torch for a GPU. Each library is imported only if it is chosen."""
    if device == "cpu":
        from annotator.model.onnx_engine import OnnxEngine

        return OnnxEngine(folder, threads)
    try:
        from annotator.model.torch_engine import TorchEngine
    except ModuleNotFoundError as error:
        raise UserError(f"device {device!r} needs {error.name}: install annotator[torch]") from error
    return TorchEngine(folder, device, threads)
