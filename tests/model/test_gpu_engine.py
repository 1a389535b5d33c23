"""The GPU's engine. Where there is no GPU it runs on the CPU, with no graphs."""

import pickle
from dataclasses import fields, replace

import numpy as np
import pytest
import torch
from training_support import TEXT, agreement

import annotator
from annotator.errors import UserError
from annotator.model import calls
from annotator.model.folder import PROOF, ModelFolder
from annotator.model.gpu_engine import GpuEngine
from annotator.model.local_engine import gpu_engine
from annotator.model.network.storage import load_merged_network
from annotator.model.torch_engine import TorchEngine
from annotator.pipeline.annotator import Annotator
from annotator.pipeline.prepare import Preparer
from annotator.text.document import Document
from annotator.text.parts import blocks

COLUMNS = ("lemma", "tag", "head", "relation", "spine", "ne", "upos", "feats", "ud_head", "ud_relation")
DEVICE = "cuda:0" if torch.cuda.is_available() else "cpu"
needs_gpu = pytest.mark.skipif(DEVICE == "cpu", reason="needs a GPU")


def prepared(folder, texts, n_characters=10**6):
    preparer = Preparer(folder)
    return [
        preparer.prepare(parts).inputs
        for parts in blocks([Document("", text) for text in texts], n_characters)
    ]


@pytest.fixture(scope="module")
def engine(fast):
    return GpuEngine(load_merged_network(fast.folder), fast.folder, torch.device(DEVICE), bfloat16=True)


def test_in_bfloat16_it_agrees_with_the_cpu(fast, engine, monkeypatch):
    monkeypatch.setattr("annotator.pipeline.annotator.BLOCK_CHARACTERS", 300)
    texts = TEXT.split("\n\n")
    expected, table = fast.annotate(texts), Annotator(fast.folder, engine).annotate(texts)
    for column in COLUMNS:
        assert agreement(expected, table, column) > 0.96, column


def test_calls_and_buckets_lose_nothing_but_the_last_digits(fast, monkeypatch):
    monkeypatch.setattr(calls, "SMALL", calls.Sizes((8, 16), bucket=32, call=60))
    folder = fast.folder
    batches = prepared(folder, [*TEXT.split("\n\n"), *["Kot śpi."] * 9], 100)
    engine = GpuEngine(load_merged_network(folder), folder, torch.device(DEVICE), bfloat16=False)
    exact = TorchEngine.load(folder)
    for batch, outputs, expected in zip(batches, engine.map(batches), exact.map(batches), strict=True):
        for name in ("begins", "tag", "rule", "case", "upos", "feats", "spine", "ne_ids"):
            np.testing.assert_array_equal(getattr(outputs, name), getattr(expected, name), name)
        np.testing.assert_allclose(
            outputs.ne_scores, expected.ne_scores - expected.ne_scores[:, :1], atol=0.03
        )
        lengths = np.diff(batch.offsets)
        cuts = np.cumsum(np.repeat(lengths, lengths))[:-1]
        for row, other in zip(np.split(outputs.arcs, cuts), np.split(expected.arcs, cuts), strict=True):
            np.testing.assert_allclose(
                torch.tensor(row).softmax(0), torch.tensor(other).softmax(0), atol=0.01
            )


def test_an_answer_is_narrow(fast, engine):
    call = calls.pack(prepared(fast.folder, [TEXT]), fast.folder.card.encoder)
    assert len(pickle.dumps(engine.send(call)())) < 200 * call.n_pieces


def test_a_sentences_length_alone_decides_its_shape(fast):
    texts = ["Pada " + "deszcz i " * n + "śnieg." for n in range(0, 195, 3)]
    call = calls.pack(prepared(fast.folder, texts), fast.folder.card.encoder)
    shapes = {(bucket.n_rows, bucket.arrays["mask"].shape[1]) for bucket in call.buckets}
    assert shapes <= {(calls.SMALL.bucket // width, width) for width in calls.SMALL.widths}
    assert sum(bucket.arrays["mask"].sum() for bucket in call.buckets) == call.n_pieces


@needs_gpu
def test_a_sentences_outputs_are_the_same_in_any_company(fast, engine):
    (alone,) = prepared(fast.folder, [TEXT])
    expected = engine.run(alone)
    *_, outputs = engine.map([*prepared(fast.folder, [TEXT[::-1], "Kot śpi."] * 300), alone])
    for item in fields(outputs):
        np.testing.assert_array_equal(getattr(outputs, item.name), getattr(expected, item.name), item.name)


@needs_gpu
def test_a_network_that_cannot_be_recorded_still_runs(fast, engine):
    network = load_merged_network(fast.folder)
    looks = []
    network.register_forward_pre_hook(lambda _, arguments: looks.append(arguments[0]["mask"].all().item()))
    waiting = GpuEngine(network, fast.folder, torch.device(DEVICE), bfloat16=True)
    (batch,) = prepared(fast.folder, [TEXT])
    np.testing.assert_array_equal(waiting.run(batch).arcs, engine.run(batch).arcs)


def spoil_answers(network):
    network.heads["tag"].output.weight.neg_()


def lack_kernels(network):
    def fail(*_):
        raise RuntimeError("CUDA error: no kernel image is available\nFor debugging...")

    network.register_forward_pre_hook(fail)


@pytest.mark.parametrize("stores_proof", [True, False])
@pytest.mark.parametrize(
    ("fault", "cause"),
    [(spoil_answers, "of the output tag wrong"), (lack_kernels, "no kernel image is available")],
)
def test_a_faulty_gpu_is_refused_with_the_cause(fast, monkeypatch, fault, cause, stores_proof):
    network = load_merged_network(fast.folder)
    fault(network)
    monkeypatch.setattr("annotator.model.gpu_engine.load_merged_network", lambda _: network)
    files = {name: value for name, value in fast.folder.card.files.items() if name != PROOF or stores_proof}
    with pytest.raises(UserError, match=rf"{cause}\).*--gpus 0"):
        gpu_engine(replace(fast.folder, card=replace(fast.folder.card, files=files)), DEVICE)


@pytest.mark.parametrize("name", ["pl-fast", "pl-large"])
def test_the_shipped_models_store_their_answers(name):
    assert PROOF in ModelFolder.find(name).card.files


def test_a_missing_gpu_is_named():
    with pytest.raises(UserError, match="no device 'cuda:99'"):
        annotator.load(device="cuda:99")
