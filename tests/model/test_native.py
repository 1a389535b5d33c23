"""The native engine, with each instruction set that this processor has."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from functools import cache

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file
from safetensors.torch import save_file
from training_support import TEXT

from annotator.arrays import offsets_of
from annotator.kernels import forward
from annotator.model.batching import collate
from annotator.model.card import SmallShape
from annotator.model.folder import WEIGHTS, ModelFolder
from annotator.model.local_engine import cpu_library
from annotator.model.native.builder import Builder
from annotator.model.native.engine import NativeEngine
from annotator.model.native.matrix import Linear
from annotator.model.network.network import Network
from annotator.model.network.storage import load_network
from annotator.model.onnx_engine import OnnxEngine
from annotator.model.torch_engine import TorchEngine
from annotator.model.values import Inputs, is_matrix
from annotator.pipeline.prepare import Preparer
from annotator.text.document import Document
from annotator.text.parts import blocks
from annotator.training.saving.quantise import quantise

SETS = list(forward.instruction_sets())
FAST = ModelFolder.find("pl-fast")

pytestmark = pytest.mark.skipif(not SETS, reason="needs AVX2")


@cache
def engine(instruction_set):
    return NativeEngine(FAST, instruction_set=instruction_set)


@pytest.fixture(scope="module")
def batch():
    """With sentences of one piece, of two, and of more than the distances' classes reach."""
    texts = [TEXT, "Tak", "Nie.", "Ktoś kiedyś coś zgubił.", "pada deszcz i wieje wiatr, " * 15]
    documents = [Document(str(index), text) for index, text in enumerate(texts)]
    return Preparer(FAST).prepare(next(blocks(documents, 10**6))).inputs


def arrays(outputs):
    return {name: array for name, array in asdict(outputs).items() if array is not None}


def assert_alike(outputs, expected):
    """A last bit may tip a rounding to int8, which then moves a sentence's scores a little."""
    outputs, expected = arrays(outputs), arrays(expected)
    assert outputs.keys() == expected.keys()
    for name, values in expected.items():
        assert outputs[name].shape == values.shape, name
        if values.dtype.kind == "f":
            spread = np.std(values[values > -1000], dtype=float)
            assert np.quantile(np.abs(outputs[name] - values), 0.95) <= 0.05 * spread, name
        else:
            assert np.mean(outputs[name] == values) > (0.93 if name == "ne_ids" else 0.97), name


@pytest.mark.parametrize("instruction_set", SETS)
def test_it_agrees_with_onnx_runtime(batch, instruction_set):
    assert_alike(engine(instruction_set).run(batch), OnnxEngine(FAST).run(batch))


def random_model(path, batch, shape, head_width, labels):
    """A stored model, and its network in torch with each layer's input rounded as it is stored."""
    torch.set_num_threads(1)
    torch.manual_seed(0)
    card = replace(FAST.card, encoder=shape, head_width=head_width)
    folder = ModelFolder(path, card)
    folder.__dict__["vocabulary"] = replace(FAST.vocabulary, labels=labels)
    network = Network(card, folder.vocabulary).eval()
    for parameter in network.parameters():  # So that no bias or gain is neutral.
        parameter.data += 0.1 * torch.randn_like(parameter)
    sample = collate(batch, np.arange(8), shape)
    quantise(network, [{name: torch.from_numpy(array) for name, array in sample.items()}])
    save_file({name: item.contiguous() for name, item in network.state_dict().items()}, path / WEIGHTS)

    weights, reference = load_file(path / WEIGHTS), load_network(folder).eval()
    for name, module in reference.named_modules():
        if scale := float(weights.get(f"{name}.input_scale", 0)):
            module.register_forward_pre_hook(
                lambda _, inputs, scale=scale: (inputs[0] * scale).round().clamp(-128, 127) / scale
            )
    return folder, TorchEngine(reference, shape)


@pytest.mark.parametrize(
    ("sizes", "head_width", "outputs"),
    [
        ((70, 2, 3, 40, 33, 5, 3), 50, FAST.vocabulary.labels),
        ((32, 1, 1, 5, 64, 1, 1), 8, ["upos", "ud_relation", "ne"]),
        ((9, 0, 1, 1, 1, 1, 1), 8, ["segment", "rule", "case", "relation"]),
        ((9, 1, 1, 1, 1, 1, 1), 8, []),
    ],
)
def test_any_shape_with_any_layers_agrees_with_torch(tmp_path, batch, sizes, head_width, outputs):
    names = ("width", "n_layers", "n_heads", "head_width", "inner_width", "word_width", "subword_width")
    shape = SmallShape(**dict(zip(names, sizes, strict=True)))
    labels = {name: FAST.vocabulary.labels[name] for name in outputs}
    if "tag" not in labels:
        batch = replace(batch, candidates=np.zeros_like(batch.candidates))
        labels = {name: some[: 1 if name == "relation" else 3] for name, some in labels.items()}
    folder, reference = random_model(tmp_path, batch, shape, head_width, labels)
    expected = reference.run(batch)
    for instruction_set in SETS:
        assert_alike(NativeEngine(folder, instruction_set=instruction_set).run(batch), expected)


def test_a_sentence_has_the_same_bits_in_any_company_on_any_threads_and_with_any_instructions(
    batch, monkeypatch
):
    expected = arrays(engine(SETS[0]).run(batch))
    monkeypatch.setattr("annotator.model.native.encoder.N_REMEMBERED", 3)  # Words keep evicting each other.
    engines = [*map(engine, SETS), NativeEngine(FAST, threads=3)]
    last = batch.offsets[-2]
    per_piece = {
        name: getattr(batch, name)[last:] for name in ("lexical", "signature", "gap", "given_segment")
    }
    alone = replace(
        batch,
        **per_piece,
        subwords=batch.subwords[batch.subword_offsets[last] :],
        subword_offsets=batch.subword_offsets[last:] - batch.subword_offsets[last],
        offsets=batch.offsets[-2:] - last,
    )
    with ThreadPoolExecutor(4) as pool:
        runs = [pool.submit(item.run, Inputs.joined([alone, batch])) for item in engines * 2]
    for run in runs:
        for name, values in arrays(run.result()).items():
            size = len(alone.gap) ** (2 if is_matrix(name) else 1)
            np.testing.assert_array_equal(
                values, np.concatenate([expected[name][-size:], expected[name]]), name
            )


def test_nothing_is_remembered_from_an_earlier_batch(batch):
    """Its signatures have the same numbers and other flags."""
    used, other = NativeEngine(FAST), replace(batch, flags=batch.flags[::-1])
    used.run(other)
    np.testing.assert_array_equal(used.run(batch).arcs, engine(SETS[0]).run(batch).arcs)


@pytest.mark.parametrize("instruction_set", SETS)
def test_products_are_exact_on_both_sides_of_what_16_bits_hold(instruction_set):
    """Rows of growing size lie along the columns of weights, which is the worst case."""
    random = np.random.default_rng(0)
    matrix = np.column_stack([random.integers(-63, 64, (64, 30)), np.full(64, 63), np.full(64, -63)])
    sizes = np.linspace(-2.1, 2.1, 200)
    inputs = (sizes[:, None, None] * matrix.T[-8:]).round().clip(-128, 127).reshape(-1, 64)
    builder = Builder({}, forward.instruction_sets()[instruction_set])
    memory, rows = builder.memory, builder.memory.bytes("rows", 64)
    builder.add(
        forward.LookUp(memory.given("ids", np.int32), memory.given("table", "u1", 64, is_table=True), rows)
    )
    linear = Linear(1, matrix.astype(np.int8), np.ones(32, np.float32), np.zeros(32, np.float32))
    products, results = builder.multiply(rows, linear, "products"), memory.output("results", np.float32, 32)
    for column in range(32):
        builder.add(forward.Copy(products.columns(column), results.columns(column)))
    given = {
        "ids": np.arange(len(inputs), dtype=np.int32),
        "table": (inputs + 128).astype(np.uint8, order="C"),
    }
    given |= memory.new_outputs(len(inputs), 0)
    offsets = offsets_of([1] * len(inputs))
    with memory.arrays(given, np.diff(offsets)) as all_arrays:
        builder.take_steps().run(instruction_set, all_arrays, offsets, offsets)
    np.testing.assert_array_equal(given["results"], inputs @ matrix)


@pytest.mark.parametrize("name", ["lexical", "subwords", "signature", "candidates", "offsets"])
def test_a_batch_for_another_model_is_refused(batch, name):
    with pytest.raises(ValueError, match="not prepared for this model"):
        engine(SETS[0]).run(replace(batch, **{name: getattr(batch, name) + np.int32(60_000)}))


def test_other_models_and_processors_keep_their_libraries(monkeypatch):
    assert cpu_library(FAST.card) == "native"
    assert cpu_library(replace(FAST.card, precision="float32")) == "onnx"
    assert cpu_library(ModelFolder.find("pl-large").card) == "torch"
    monkeypatch.setattr("annotator.model.local_engine.instruction_sets", dict)
    assert cpu_library(FAST.card) == "onnx"
