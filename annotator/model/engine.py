"""The interface of the encode stage, which hides where and how the network runs."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Protocol

from annotator.model.values import Inputs, Outputs


class Engine(Protocol):
    def map(self, batches: Iterable[Inputs]) -> Iterator[Outputs]:
        """The network's outputs for each batch, in order. It may read a bounded number of batches ahead."""
        ...


class LocalEngine(ABC):
    """An engine that runs the network in this process."""

    device: object = "cpu"
    threads = 1

    @abstractmethod
    def run(self, batch: Inputs) -> Outputs:
        """The network's outputs, flat and in the batch's order."""

    def map(self, batches: Iterable[Inputs]) -> Iterator[Outputs]:
        return map(self.run, batches)
