"""CUDA graphs: a function's hundreds of kernels, recorded once for each shape and then started as one."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

import torch

from annotator.model.network.network import Tensors


@dataclass
class _Recording:
    graph: torch.cuda.CUDAGraph | None
    inputs: Tensors
    outputs: Tensors


class Graphs:
    """Runs a function whose tensors all have a row for each sentence, always on a full number of rows.

    The spare rows hold earlier sentences. The outputs last until the next run.
    """

    def __init__(self, function: Callable[[Tensors], Tensors]) -> None:
        self._function = function
        self._recordings: dict[Hashable, _Recording] = {}
        self._pool = torch.cuda.graph_pool_handle()
        self._can_record = True

    def run(self, inputs: Tensors, n_rows: int) -> Tensors:
        size, width = inputs["mask"].shape
        if width not in self._recordings:
            self._recordings[width] = self._record(inputs, n_rows)
        recording = self._recordings[width]
        for name, tensor in inputs.items():
            recording.inputs[name][:size] = tensor
        if recording.graph:
            recording.graph.replay()
        else:
            recording.outputs = self._function(recording.inputs)
        return {name: tensor[:size] for name, tensor in recording.outputs.items()}

    def _record(self, example: Tensors, n_rows: int) -> _Recording:
        inputs = {name: rows[:1].repeat_interleave(n_rows, 0) for name, rows in example.items()}
        self._function(inputs)  # Libraries make their plans at the first run, which cannot be recorded.
        if self._can_record:
            graph, stream = torch.cuda.CUDAGraph(), torch.cuda.current_stream()
            try:
                # Other threads may be waiting for their answers meanwhile.
                with torch.cuda.graph(graph, self._pool, capture_error_mode="thread_local"):
                    return _Recording(graph, inputs, self._function(inputs))
            except RuntimeError:  # Some encoders look at their data to decide what to compute.
                self._can_record = False
                torch.cuda.set_stream(stream)
        return _Recording(None, inputs, {})
