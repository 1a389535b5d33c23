"""ONNX Runtime over the stored weights, for what the native engine does not run."""

import numpy as np
import onnxruntime

from annotator.model.batching import run_unpadded
from annotator.model.engine import LocalEngine
from annotator.model.features import Arrays
from annotator.model.folder import GRAPH, ModelFolder
from annotator.model.values import Inputs, Outputs

# Small enough for a layer's activations to stay in the processor's cache.
TOKEN_BUDGET = 512


class OnnxEngine(LocalEngine):
    def __init__(self, folder: ModelFolder, threads: int = 1) -> None:
        self.threads = threads
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # Nearly every bucket has a new shape.
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            folder.path / GRAPH, options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [item.name for item in self._session.get_inputs()]
        self._outputs = [item.name for item in self._session.get_outputs()]
        self._shape = folder.card.encoder

    def run(self, batch: Inputs) -> Outputs:
        return run_unpadded(batch, self._shape, TOKEN_BUDGET, self._run_bucket)

    def _run_bucket(self, inputs: Arrays) -> Arrays:
        results = self._session.run(None, {name: np.ascontiguousarray(inputs[name]) for name in self._inputs})
        return dict(zip(self._outputs, results, strict=True))
