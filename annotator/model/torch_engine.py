"""The network on a GPU: torch in bfloat16, over the stored weights dequantised."""

import numpy as np
import torch

from annotator.errors import UserError
from annotator.model.batching import Collector, buckets, collate, costs
from annotator.model.engine import LocalEngine
from annotator.model.features import Arrays
from annotator.model.folder import ModelFolder
from annotator.model.network.storage import load_network

TOKEN_BUDGET = 32_768
SLACK = 0.5


def find_device(name: str) -> torch.device:
    """The torch device of that name, if this machine has it."""
    try:
        device = torch.device(name)
    except RuntimeError as error:
        raise UserError(f"unknown device {name!r}: give cpu, cuda or cuda:N") from error
    if device.type != "cpu" and (device.type != "cuda" or (device.index or 0) >= torch.cuda.device_count()):
        raise UserError(f"torch finds no device {name!r} on this machine")
    return device


class TorchEngine(LocalEngine):
    """It also runs on a CPU, in float32, which is how the GPU topology is tested without a GPU."""

    def __init__(self, folder: ModelFolder, device: str, threads: int = 1) -> None:
        self.device = find_device(device)
        torch.set_num_threads(threads)
        self.network = load_network(folder).to(self.device).eval()
        self.bfloat16 = self.device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
        self.token_budget = TOKEN_BUDGET
        self._shape = folder.card.encoder

    def run(self, batch: Arrays) -> Arrays:
        collector = Collector(batch["offsets"])
        lengths = costs(batch, self._shape)
        pending = list(buckets(lengths, self.token_budget, slack=SLACK))
        while pending:
            sentences = pending.pop()
            try:
                collector.add(sentences, self._forward(collate(batch, sentences, self._shape)))
            except torch.OutOfMemoryError:
                if len(sentences) == 1:
                    raise
                pending += np.array_split(sentences, 2)
                self.token_budget = min(self.token_budget, int(lengths[sentences].sum()) // 2 + 1)
        return collector.arrays

    @torch.inference_mode()
    def _forward(self, inputs: Arrays) -> Arrays:
        tensors = {name: torch.from_numpy(array).to(self.device) for name, array in inputs.items()}
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bfloat16):
            outputs = self.network(tensors)
        return {name: tensor.cpu().numpy() for name, tensor in outputs.items()}
