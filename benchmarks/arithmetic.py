"""The arithmetic that a network achieves, as a share of ONNX Runtime's bare int8 matrix product.

    python benchmarks/arithmetic.py TEXTS.jsonl.zst [--model pl-fast] [--documents 500]

Only the int8 products count as arithmetic, and all of `annotate()` counts as time. The bare product is the
fastest of the encoder's own matrix shapes, at 512 rows, with no quantisation or rescaling.
"""

import argparse
from time import process_time

import numpy as np
from measuring import TimedEngine, read_texts
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from annotator.model.batching import costs
from annotator.model.folder import WEIGHTS, ModelFolder
from annotator.model.onnx_engine import OnnxEngine, onnxruntime
from annotator.pipeline.annotator import Annotator

ROWS = 512


def bare_speed(matrix):
    """Operations a CPU second."""
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["a", "b"], ["c"])],
        "bare",
        [helper.make_tensor_value_info("a", TensorProto.UINT8, [ROWS, len(matrix)])],
        [helper.make_tensor_value_info("c", TensorProto.INT32, None)],
        [numpy_helper.from_array(matrix, "b")],
    )
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    model = helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 20)])
    session = onnxruntime.InferenceSession(model.SerializeToString(), settings)
    inputs = {"a": np.random.default_rng(0).integers(256, size=(ROWS, len(matrix)), dtype=np.uint8)}
    start, calls = process_time(), 0
    while process_time() - start < 1:
        session.run(None, inputs)
        calls += 1
    return 2 * ROWS * matrix.size * calls / (process_time() - start)


class CountingEngine(TimedEngine):
    def __init__(self, folder):
        super().__init__(OnnxEngine(folder))
        self.shape, self.positions, self.pieces = folder.card.encoder, 0, 0

    def run(self, batch):
        self.positions += int(costs(batch, self.shape).sum())
        self.pieces += int(batch.offsets[-1])
        return super().run(batch)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("texts")
    parser.add_argument("--model", default="pl-fast")
    parser.add_argument("--documents", type=int, default=500)
    options = parser.parse_args()
    folder = ModelFolder.find(options.model)
    matrices = {
        name: item for name, item in load_file(folder.path / WEIGHTS).items() if name.endswith(".matrix")
    }
    inner = [matrix for name, matrix in matrices.items() if ".transformer." in name or ".layers." in name]

    engine = CountingEngine(folder)
    model, texts = Annotator(folder, engine), read_texts(options.texts, options.documents)
    start = process_time()
    segments = len(model.annotate(texts))
    seconds = process_time() - start
    per_position = sum(matrix.size for matrix in inner)
    per_piece = sum(matrix.size for matrix in matrices.values()) - per_position
    products = engine.positions * per_position + engine.pieces * per_piece
    bare = max(map(bare_speed, {matrix.shape: matrix for matrix in inner}.values()))

    print(f"{segments:,} segments, {segments / seconds:,.0f} a CPU second")
    print(
        f"A segment: {engine.positions / segments:.2f} positions, {products / segments / 1e6:.1f}M products"
    )
    print(f"Billions of operations a second: {2 * products / seconds / 1e9:.0f}; bare: {bare / 1e9:.0f}")
    print(f"Share: {2 * products / seconds / bare:.1%}")


if __name__ == "__main__":
    main()
