"""The network alone in each CPU engine, and its arithmetic as a share of ONNX Runtime's bare int8 product.

    python benchmarks/arithmetic.py TEXTS.jsonl.zst [--model pl-fast] [--documents 500]

The engines take turns at the same blocks. Only the stored int8 matrices count as arithmetic, each once for
every position. The bare product is the fastest of the encoder's own matrix shapes, at 512 rows, with no
quantisation or rescaling.
"""

import argparse
from time import process_time

import numpy as np
from measuring import TimedEngine, read_texts
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from annotator.kernels.forward import instruction_sets
from annotator.model.batching import costs
from annotator.model.folder import WEIGHTS, ModelFolder
from annotator.model.local_engine import cpu_library
from annotator.model.native.engine import NativeEngine
from annotator.model.onnx_engine import OnnxEngine, onnxruntime
from annotator.pipeline.annotator import BLOCK_CHARACTERS
from annotator.pipeline.prepare import Preparer
from annotator.text.document import Document
from annotator.text.parts import blocks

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

    engines = {"ONNX Runtime": TimedEngine(OnnxEngine(folder))}
    if cpu_library(folder.card) == "native":
        for name in instruction_sets():
            engines[f"Native, {name}"] = TimedEngine(NativeEngine(folder, instruction_set=name))
    preparer, positions, pieces = Preparer(folder), 0, 0
    documents = (Document("", text) for text in read_texts(options.texts, options.documents))
    for parts in blocks(documents, BLOCK_CHARACTERS):
        batch = preparer.prepare(parts).inputs
        positions += int(costs(batch, folder.card.encoder).sum())
        pieces += int(batch.offsets[-1])
        for engine in engines.values():
            engine.run(batch)
    per_position = sum(matrix.size for matrix in inner)
    per_piece = sum(matrix.size for matrix in matrices.values()) - per_position
    products = positions * per_position + pieces * per_piece
    bare = max(map(bare_speed, {matrix.shape: matrix for matrix in inner}.values()))

    print(f"{pieces:,} pieces: {positions / pieces:.2f} positions, {products / pieces / 1e6:.1f}M products")
    print(f"The bare product: {bare / 1e9:.0f} billion operations a second")
    for name, engine in engines.items():
        print(
            f"{name}: {pieces / engine.seconds:,.0f} pieces a CPU second, "
            f"{engines['ONNX Runtime'].seconds / engine.seconds:.2f} times ONNX Runtime, "
            f"{2 * products / engine.seconds / bare:.0%} of the bare product"
        )


if __name__ == "__main__":
    main()
