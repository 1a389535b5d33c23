"""The network on a GPU, in bfloat16 where it has that type.

A call's buckets are queued on the device without waiting for one another. Their outputs are narrowed and
gathered there, and come back through pinned memory. Meanwhile the processor is free to queue the next call.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from threading import Lock

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from annotator.errors import UnusableGpu
from annotator.layers import FEATURE_PREFIX
from annotator.model.calls import ARC_STEPS, Answer, Bucket, Call, map_calls
from annotator.model.devices import find_device, has_bfloat16
from annotator.model.engine import LocalEngine
from annotator.model.features import Arrays
from annotator.model.folder import ModelFolder
from annotator.model.network.graphs import Graphs
from annotator.model.network.network import Tensors
from annotator.model.network.storage import load_merged_network
from annotator.model.proof import find_fault
from annotator.model.values import Inputs, Outputs, is_matrix

# Left to itself, torch takes cuDNN's attention on recent GPUs, which spends long on a plan for each shape.
ATTENTION = [SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class GpuEngine(LocalEngine):
    """Several threads may use it: one queues its call while the others wait for theirs."""

    def __init__(
        self, network: nn.Module, folder: ModelFolder, device: torch.device, *, bfloat16: bool
    ) -> None:
        for name, module in network.named_modules():
            if bfloat16 and (isinstance(module, nn.Linear | nn.Conv2d) or name == "encoder.transformer"):
                module.to(torch.bfloat16)  # Once, where autocast would do it for every bucket.
        self.network = network.to(device).eval()
        self.device: torch.device = device
        self._shape, self._bfloat16, self._on_gpu = folder.card.encoder, bfloat16, device.type == "cuda"
        self._id_types = _id_types(folder.vocabulary.labels)
        self._record = np.dtype([])
        self._graphs = Graphs(self._compute) if self._on_gpu else None
        self._lock = Lock()

    @classmethod
    def load(cls, folder: ModelFolder, device: str, proof: Arrays) -> "GpuEngine":
        """Raises UserError unless the device gives the proof's answers."""
        found = find_device(device)
        torch.set_num_threads(1)
        network = load_merged_network(folder)
        try:
            engine = cls(network, folder, found, bfloat16=found.type == "cuda" and has_bfloat16(found))
            fault = find_fault(engine, proof)
        except RuntimeError as error:
            fault = str(error).partition("\n")[0]
        if fault:
            raise UnusableGpu.because(fault)
        return engine

    def run(self, batch: Inputs) -> Outputs:
        return next(self.map([batch]))

    def map(self, batches: Iterable[Inputs]) -> Iterator[Outputs]:
        return map_calls(batches, self._shape, self.send)

    def send(self, call: Call) -> Callable[[], Answer]:
        """Queues a call, and returns a function that waits for its answer."""
        with (
            self._lock,
            torch.inference_mode(),
            torch.cuda.device(self.device) if self._on_gpu else nullcontext(),
        ):
            tables = self._upload(call.tables)
            flat: Tensors = {}
            for bucket in call.buckets:
                outputs = self._run_bucket(bucket, tables)
                rows, cells = outputs.pop("row_places"), outputs.pop("cell_places")
                for name, values in outputs.items():
                    places, size = (cells, call.n_cells) if is_matrix(name) else (rows, call.n_pieces)
                    if name not in flat:
                        flat[name] = values.new_empty((size + 1, *values.shape[places.ndim :]))
                    flat[name][places] = values
            # A copy that does not block lands in pinned memory. The last row was only a place for padding.
            tensors = {name: tensor[:-1].to("cpu", non_blocking=True) for name, tensor in flat.items()}
            arrival = torch.cuda.Event(blocking=True) if self._on_gpu else None  # Or waiting would spin.
            if arrival:
                arrival.record()

        def wait() -> Answer:
            if arrival:
                arrival.synchronize()
            arrays = {name: tensor.numpy() for name, tensor in tensors.items()}
            return Answer(arrays.pop("rows").view(self._record)[:, 0], arrays)

        return wait

    def _run_bucket(self, bucket: Bucket, tables: Tensors) -> Tensors:
        inputs = self._upload(bucket.arrays)
        signature = inputs.pop("signature")
        inputs |= {name: table[signature] for name, table in tables.items()}
        if self._graphs and bucket.n_rows:
            return self._graphs.run(inputs, bucket.n_rows)
        return self._compute(inputs)

    def _compute(self, sent: Tensors) -> Tensors:
        """Padded outputs, and their places in the answer. Padding's place is -1."""
        inputs = dict(sent)
        inputs["flags"] = torch.cat([sent["flags"], sent["spacing"]], 2)
        inputs["candidates"], inputs["offers"] = sent["candidates"].long().unbind(2)
        inputs["segment"] = sent["segment"].long()
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self._bfloat16), sdpa_kernel(ATTENTION):
            outputs = self.network(inputs)

        arcs = {name: _arc_codes(outputs.pop(name)) for name in list(filter(is_matrix, outputs))}
        fields = {name: self._narrowed(name, values) for name, values in outputs.items()}
        self._record = np.dtype(
            [(name, str(item.dtype).removeprefix("torch."), item.shape[2:]) for name, item in fields.items()]
        )
        mask = sent["mask"]
        rows = torch.cat(
            [item.flatten().view(torch.uint8).view(*mask.shape, -1) for item in fields.values()], 2
        )

        # Indices and not masks, as selecting by a mask would make the processor wait for the device.
        first_row, first_cell = sent["starts"].T[..., None]
        steps = torch.arange(mask.shape[1], device=self.device)
        cells = (first_cell + steps * mask.sum(1, keepdim=True))[..., None] + steps
        return arcs | {
            "rows": rows,
            "row_places": torch.where(mask, first_row + steps, -1),
            "cell_places": torch.where(mask[:, :, None] & mask[:, None, :], cells, -1),
        }

    def _narrowed(self, name: str, values: Tensor) -> Tensor:
        if name == "ne_scores":
            return (values - values[..., :1]).half()
        return values.to(self._id_types.get(name, values.dtype))

    def _upload(self, arrays: Arrays) -> Tensors:
        def upload(array: np.ndarray) -> Tensor:
            staged = torch.empty(array.shape, dtype=getattr(torch, array.dtype.name), pin_memory=self._on_gpu)
            staged.numpy()[...] = array
            return staged.to(self.device, non_blocking=True)

        return {name: upload(array) for name, array in arrays.items()}


def _id_types(labels: dict[str, list[str]]) -> dict[str, torch.dtype]:
    """The narrowest type for each output that numbers labels."""
    sizes = {name: len(inventory) for name, inventory in labels.items()}
    sizes["feats"] = max((size for name, size in sizes.items() if name.startswith(FEATURE_PREFIX)), default=0)
    sizes["ne_ids"] = sizes.get("ne", 0)
    return {name: torch.uint8 if size < 256 else torch.int16 for name, size in sizes.items()}


def _arc_codes(scores: Tensor) -> Tensor:
    below_best = scores.amax(-1, keepdim=True) - scores
    return (below_best.sqrt() * ARC_STEPS).round().clamp(max=255).to(torch.uint8)
