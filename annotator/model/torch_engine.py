"""The network in torch on a CPU, for a model with adapters."""

import torch
from torch import nn

from annotator.model.batching import run_unpadded
from annotator.model.card import Shape
from annotator.model.engine import LocalEngine
from annotator.model.features import Arrays
from annotator.model.folder import ModelFolder
from annotator.model.network.int8 import use_int8
from annotator.model.network.storage import load_merged_network
from annotator.model.values import Inputs, Outputs

TOKEN_BUDGET = 640


class TorchEngine(LocalEngine):
    def __init__(self, network: nn.Module, shape: Shape, threads: int = 1) -> None:
        torch.set_num_threads(threads)
        self.network, self._shape, self.threads = network.eval(), shape, threads

    @classmethod
    def load(cls, folder: ModelFolder, threads: int = 1) -> "TorchEngine":
        """An encoder with adapters runs in eight bits, and all else in float32."""
        torch.set_num_threads(threads)
        network = load_merged_network(folder)
        if folder.card.adapters:
            use_int8(network.encoder.transformer, for_training=False)
        return cls(network, folder.card.encoder, threads)

    def run(self, batch: Inputs) -> Outputs:
        return run_unpadded(batch, self._shape, TOKEN_BUDGET, self._run_bucket)

    @torch.inference_mode()
    def _run_bucket(self, inputs: Arrays) -> Arrays:
        outputs = self.network({name: torch.from_numpy(array) for name, array in inputs.items()})
        return {name: tensor.numpy() for name, tensor in outputs.items()}
