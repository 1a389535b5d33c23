"""The network in torch: on a GPU in bfloat16, and on a CPU for a model with adapters.

A batch's buckets are queued on the device without waiting for one another. Their outputs are gathered into
flat arrays there, and come back in one copy each, through pinned memory. Meanwhile the processor is free to
queue the next batch.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from threading import Lock

import numpy as np
import torch
from torch import Tensor, nn

from annotator.arrays import offsets_of
from annotator.errors import UserError
from annotator.model.batching import buckets, costs, lay_out
from annotator.model.card import Shape
from annotator.model.engine import LocalEngine
from annotator.model.features import Arrays
from annotator.model.folder import ModelFolder
from annotator.model.network.int8 import use_int8
from annotator.model.network.network import Tensors
from annotator.model.network.storage import load_network
from annotator.model.values import Inputs, Outputs, is_matrix

TOKEN_BUDGET = 32_768
CPU_TOKEN_BUDGET = 640
SLACK = 0.1
FREE_PADDING = 2048
"""Launching a bucket's kernels takes about as long as computing this many positions."""


def find_device(name: str) -> torch.device:
    """The torch device of that name, if this machine has it."""
    try:
        device = torch.device(name)
    except RuntimeError as error:
        raise UserError(f"unknown device {name!r}: give cpu, cuda or cuda:N") from error
    if device.type != "cpu" and (device.type != "cuda" or (device.index or 0) >= torch.cuda.device_count()):
        raise UserError(f"torch finds no device {name!r} on this machine")
    return device


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu._is_avx512_bf16_supported())


@dataclass
class _Answer:
    """Outputs that may still be on their way from the device."""

    tensors: Tensors
    arrived: torch.cuda.Event | None

    def wait(self) -> Outputs:
        if self.arrived:
            self.arrived.synchronize()
        return Outputs(**{name: tensor.numpy() for name, tensor in self.tensors.items()})


class NetworkEngine(LocalEngine):
    """Runs a torch network. Several threads may call `run`: one queues its batch while the others wait."""

    def __init__(self, network: nn.Module, shape: Shape, device: torch.device, *, bfloat16: bool) -> None:
        self.network = network.to(device).eval().requires_grad_(False)
        self.device: torch.device = device
        self.token_budget, self.slack, self.free_padding = TOKEN_BUDGET, SLACK, FREE_PADDING
        self._shape, self._bfloat16 = shape, bfloat16
        self._lock = Lock()
        for module in network.modules():
            if bfloat16 and isinstance(module, nn.Linear | nn.Conv2d):
                module.to(torch.bfloat16)  # Once, where autocast would do it for every bucket.

    def run(self, batch: Inputs) -> Outputs:
        return self._queue(batch).wait()

    def map(self, batches: Iterable[Inputs]) -> Iterator[Outputs]:
        answers: deque[_Answer] = deque()
        for batch in batches:
            answers.append(self._queue(batch))
            if len(answers) > 1:
                yield answers.popleft().wait()
        yield from (answer.wait() for answer in answers)

    def _queue(self, batch: Inputs) -> _Answer:
        with self._lock, torch.inference_mode():
            tables = self._upload({"flags": batch.flags, "candidates": batch.candidates})
            lengths = costs(batch, self._shape)
            pending = list(
                buckets(lengths, self.token_budget, slack=self.slack, free_padding=self.free_padding)
            )
            flat: Tensors = {}
            while pending:
                sentences = pending.pop()
                try:
                    self._run_bucket(batch, sentences, tables, flat)
                except torch.OutOfMemoryError:
                    if len(sentences) == 1:
                        raise
                    pending += np.array_split(sentences, 2)
                    self.token_budget = min(self.token_budget, int(lengths[sentences].sum()) // 2 + 1)
            # A copy that does not block lands in pinned memory. The last row was only a place for padding.
            tensors = {name: tensor[:-1].to("cpu", non_blocking=True) for name, tensor in flat.items()}
            on_gpu = self.device.type == "cuda"
            return _Answer(tensors, torch.cuda.current_stream(self.device).record_event() if on_gpu else None)

    def _run_bucket(self, batch: Inputs, sentences: np.ndarray, tables: Tensors, flat: Tensors) -> None:
        offsets = batch.offsets
        cell_offsets = offsets_of(np.diff(offsets) ** 2)
        starts = np.stack([offsets[sentences], cell_offsets[sentences]])
        inputs = self._upload(lay_out(batch, sentences, self._shape) | {"starts": starts})
        first_row, first_cell = inputs.pop("starts")[..., None]
        signature = inputs.pop("signature")
        inputs["flags"] = torch.cat([tables["flags"][signature], inputs.pop("spacing")], 2)
        inputs["candidates"], inputs["offers"] = tables["candidates"][signature].long().unbind(2)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self._bfloat16):
            outputs = self.network(inputs)

        # Indices and not masks, as selecting by a mask would make the processor wait for the device.
        mask = inputs["mask"]
        steps = torch.arange(mask.shape[1], device=self.device)
        rows = torch.where(mask, first_row + steps, int(offsets[-1]))
        cells = (first_cell + steps * mask.sum(1, keepdim=True))[..., None] + steps
        cells = torch.where(mask[:, :, None] & mask[:, None, :], cells, int(cell_offsets[-1]))
        for name, padded in outputs.items():
            places, size = (cells, cell_offsets[-1]) if is_matrix(name) else (rows, offsets[-1])
            values = padded.int() if padded.dtype == torch.int64 else padded
            if name not in flat:
                flat[name] = values.new_empty((int(size) + 1, *values.shape[places.ndim :]))
            flat[name][places] = values

    def _upload(self, arrays: Arrays) -> Tensors:
        def upload(array: np.ndarray) -> Tensor:
            dtype = getattr(torch, array.dtype.name)
            staged = torch.empty(array.shape, dtype=dtype, pin_memory=self.device.type == "cuda")
            staged.numpy()[...] = array
            return staged.to(self.device, non_blocking=True)

        return {name: upload(array) for name, array in arrays.items()}


class TorchEngine(NetworkEngine):
    """A folder's network. On a CPU an encoder with adapters runs in eight bits, and all else in float32."""

    def __init__(self, folder: ModelFolder, device: str, threads: int = 1) -> None:
        found = find_device(device)
        torch.set_num_threads(threads)
        self.threads = threads
        bfloat16 = found.type == "cuda" and has_bfloat16(found)
        network = load_network(folder).requires_grad_(False)
        if folder.card.adapters:
            from annotator.model.network.adapters import merge_adapters  # peft is slow to import

            merge_adapters(network)
        super().__init__(network, folder.card.encoder, found, bfloat16=bfloat16)
        if folder.card.adapters and found.type == "cpu":
            use_int8(network.encoder.transformer, for_training=False)
            # No padding, so that a sentence's labels are the same in any company.
            self.token_budget, self.slack, self.free_padding = CPU_TOKEN_BUDGET, 0, 0
