"""Writes a network's weights, and an ONNX graph that reads them from that same file."""

import json
import logging
import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from annotator.model.folder import GRAPH, WEIGHTS
from annotator.model.network.network import Network, Tensors

# The inputs' axes whose size changes from bucket to bucket are their first two.
_VARYING = {0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC}


class _Positional(nn.Module):
    def __init__(self, network: Network, names: list[str]) -> None:
        super().__init__()
        self.network, self.names = network, names

    def forward(self, inputs: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
        return tuple(self.network(dict(zip(self.names, inputs, strict=True))).values())


def write_weights(state: Tensors, folder: Path) -> None:
    save_file({name: item.detach().contiguous() for name, item in state.items()}, folder / WEIGHTS)
    (folder / WEIGHTS).chmod(folder.stat().st_mode & 0o666)  # safetensors makes the file private


def write_network(network: Network, example: Tensors, outputs: list[str], folder: Path) -> None:
    """`example` needs at least two sentences of at least two pieces: an axis of size one would be fixed."""
    stored = dict(network.named_parameters()) | dict(network.named_buffers())
    saved = network.state_dict().keys()
    write_weights({name: item for name, item in stored.items() if name in saved}, folder)

    for library in ("torch.onnx", "onnxscript", "onnx_ir"):
        logging.getLogger(library).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            _Positional(network, list(example)).eval(),
            (tuple(example.values()),),
            input_names=list(example),
            output_names=outputs,
            dynamic_shapes=((_VARYING,) * len(example),),
            opset_version=20,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    _refer_to_weights(model, folder / WEIGHTS)
    # The exporter's notes hold stack traces, with the paths of the machine that trained the model.
    del model.graph.value_info[:]
    graph = model.graph
    items: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer]
    for item in items:
        del item.metadata_props[:]
    (folder / GRAPH).write_bytes(model.SerializeToString())


def _refer_to_weights(model: onnx.ModelProto, weights: Path) -> None:
    """Points each initialiser that is a stored tensor at its bytes in the safetensors file."""
    content = weights.read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    spans = (entry["data_offsets"] for entry in json.loads(content[8:start]).values())
    places = {content[start + low : start + high]: start + low for low, high in spans if high - low >= 256}
    for tensor in model.graph.initializer:
        if tensor.raw_data in places:
            onnx.external_data_helper.set_external_data(
                tensor, weights.name, places[tensor.raw_data], len(tensor.raw_data)
            )
            tensor.ClearField("raw_data")
