"""ONNX Runtime in int8 and torch are two implementations of one network."""

import numpy as np
import torch
from training_support import TEXT, agreement

from annotator.model.torch_engine import TorchEngine
from annotator.pipeline.annotator import Annotator
from annotator.pipeline.prepare import Preparer
from annotator.text.document import Document
from annotator.text.parts import blocks

COLUMNS = ("lemma", "tag", "head", "relation", "spine", "ne", "upos", "feats", "ud_head", "ud_relation")


def test_torch_agrees_with_the_default_engine(fast):
    expected, table = (
        fast.annotate(TEXT),
        Annotator(fast.folder, TorchEngine.load(fast.folder)).annotate(TEXT),
    )
    for column in COLUMNS:
        assert agreement(expected, table, column) > 0.96, column


def test_each_likely_head_comes_with_its_own_relations(fast):
    batch = Preparer(fast.folder).prepare(next(blocks([Document("1", "Kot Ali śpi na piecu.")], 100))).inputs
    engine, states = TorchEngine.load(fast.folder), []
    engine.network.encoder.register_forward_hook(lambda module, inputs, output: states.append(output))
    outputs = engine.run(batch)
    arcs = outputs.arcs.reshape(6, 6) - 1000 * np.eye(6)
    np.testing.assert_array_equal(outputs.likely_heads, np.argsort(-arcs)[:, :2])
    for rank, heads in enumerate(torch.tensor(outputs.likely_heads.T).long()):
        logits = engine.network.heads["relation"](states[0], None, heads[None])["relation"][0]
        np.testing.assert_array_equal(outputs.relation[:, rank], logits.topk(2).indices)
        np.testing.assert_allclose(outputs.relation_scores[:, rank], logits.topk(2).values, atol=0.02)
