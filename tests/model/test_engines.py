"""ONNX Runtime in int8 and torch are two implementations of one network."""

import numpy as np
import pytest
import torch
from training_support import TEXT, agreement

import annotator
from annotator.errors import UserError
from annotator.model.folder import ModelFolder
from annotator.model.network.storage import load_network
from annotator.model.torch_engine import NetworkEngine, TorchEngine
from annotator.pipeline.annotator import Annotator
from annotator.pipeline.prepare import Preparer
from annotator.text.document import Document
from annotator.text.parts import blocks

COLUMNS = ("lemma", "tag", "head", "relation", "spine", "ne", "upos", "feats", "ud_head", "ud_relation")
DEVICES = [
    ("cpu", False),
    ("cpu", True),
    pytest.param(
        "cuda:0", True, marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
    ),
]


@pytest.mark.parametrize(("device", "bfloat16"), DEVICES)
def test_torch_agrees_with_onnx_runtime(fast, device, bfloat16, monkeypatch):
    monkeypatch.setattr("annotator.pipeline.annotator.BLOCK_CHARACTERS", 300)
    texts = TEXT.split("\n\n")
    folder = fast.folder
    engine = NetworkEngine(load_network(folder), folder.card.encoder, torch.device(device), bfloat16=bfloat16)
    expected, table = fast.annotate(texts), Annotator(folder, engine).annotate(texts)
    for column in COLUMNS:
        assert agreement(expected, table, column) > 0.96, column


def test_running_out_of_memory_splits_the_batch():
    folder = ModelFolder.find("pl-fast")
    documents = [Document("long", "pada deszcz i wieje wiatr, " * 20), *[Document("short", "Kot śpi.")] * 80]
    batch = Preparer(folder).prepare(next(blocks(documents, 10**6))).inputs
    engine = TorchEngine(folder, "cpu")
    expected = engine.run(batch)

    def small_memory(network, arguments):
        if arguments[0]["mask"].numel() > 130:
            raise torch.OutOfMemoryError

    engine.network.register_forward_pre_hook(small_memory)
    outputs = engine.run(batch)
    assert engine.token_budget <= 130
    for name in ("tag", "relation", "arcs"):
        np.testing.assert_allclose(getattr(outputs, name), getattr(expected, name), atol=0.01)


def test_each_likely_head_comes_with_its_own_relations(fast):
    batch = Preparer(fast.folder).prepare(next(blocks([Document("1", "Kot Ali śpi na piecu.")], 100))).inputs
    engine, states = TorchEngine(fast.folder, "cpu"), []
    engine.network.encoder.register_forward_hook(lambda module, inputs, output: states.append(output))
    outputs = engine.run(batch)
    arcs = outputs.arcs.reshape(6, 6) - 1000 * np.eye(6)
    np.testing.assert_array_equal(outputs.likely_heads, np.argsort(-arcs)[:, :2])
    for rank, heads in enumerate(torch.tensor(outputs.likely_heads.T).long()):
        logits = engine.network.heads["relation"](states[0], None, heads[None])["relation"][0]
        np.testing.assert_array_equal(outputs.relation[:, rank], logits.topk(2).indices)
        np.testing.assert_allclose(outputs.relation_scores[:, rank], logits.topk(2).values, atol=0.02)


def test_a_missing_gpu_is_named():
    with pytest.raises(UserError, match="no device 'cuda:99'"):
        annotator.load(device="cuda:99")
