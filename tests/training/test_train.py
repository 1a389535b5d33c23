from pathlib import Path

import pytest
import torch
from support import ROOT
from support import annotator as command
from training_support import TEXT, agreement, run_job, write_encoder, write_job, write_treebank

import annotator
from annotator.columns import TOKENS
from annotator.errors import UserError
from annotator.model.card import LAYERS
from annotator.model.folder import ModelFolder
from annotator.model.torch_engine import TorchEngine
from annotator.pipeline.annotator import Annotator
from annotator.training import loop, run


@pytest.fixture(scope="module")
def trained(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    result = command("train", write_job(folder, [corpus], epochs=8))
    assert result.returncode == 0, result.stderr
    return ModelFolder.find(folder / "model")


@pytest.fixture
def last_network(monkeypatch):
    """Takes the trained model in place of the slow export, for tests of what comes before it."""
    models = []
    monkeypatch.setattr(run, "save_model", lambda model, *rest: models.append(model))
    return models


def test_every_layer_is_learnt(trained, labelled):
    table = annotator.load(trained.path).annotate([TEXT])
    assert trained.card.layers == list(LAYERS)
    for column in (
        "sentence",
        "lemma",
        "tag",
        "upos",
        "feats",
        "ne",
        "head",
        "relation",
        "ud_head",
        "ud_relation",
    ):
        assert agreement(labelled, table, column) > 0.9, column
    assert agreement(labelled, table, "spine") > 0.7  # Derived anew from the trees.


def test_the_folder_holds_one_copy_of_the_weights_and_no_local_path(trained):
    sizes = {file.name: file.stat().st_size for file in trained.path.iterdir()}
    assert set(sizes) == {"card.json", *trained.card.files}
    graph = (trained.path / "network.onnx").read_bytes()
    assert b"weights.safetensors" in graph
    assert str(ROOT).encode() not in graph and b".py" not in graph
    assert [(source.name, source.layers) for source in trained.card.sources] == [("example", sorted(LAYERS))]


@pytest.mark.parametrize(
    ("family", "layers", "columns", "settings"),
    [
        ("bert", ["tag", "lemma"], {"tag", "lemma", "tag_confidence"}, {"precision": "float32"}),
        ("xlm-roberta", ["upos", "ud"], {"upos", "ud_head", "ud_relation"}, {}),
        ("t5", ["segments", "upos", "entities"], {"upos", "ne"}, {"dictionary": False}),
    ],
)
def test_hugging_face_encoders_with_some_layers(
    tmp_path, corpus, labelled, family, layers, columns, settings
):
    # Windows of 24 subwords: nearly every sentence needs several.
    encoder = {"kind": "pretrained", "name": write_encoder(tmp_path / "hf", family), "window": 24}
    if family == "xlm-roberta":
        encoder["n_subwords"] = 120
    path = run_job(
        tmp_path, [corpus], encoder=encoder, layers=layers, pretrained_learning_rate=0.01, **settings
    )
    folder = ModelFolder.find(path)
    table = annotator.load(path).annotate([TEXT, "A"])
    on_torch = Annotator(folder, TorchEngine(folder, "cpu")).annotate([TEXT, "A"])

    filled = {name for name in TOKENS.names[8:] if table[name].null_count == 0}
    assert filled == columns
    assert all(table[name].null_count == len(table) for name in set(TOKENS.names[8:]) - columns)
    checked = "tag" if "tag" in columns else "upos"
    assert agreement(labelled, table, checked) > 0.7
    assert agreement(table, on_torch, checked) > 0.97


def test_a_resumed_run_equals_an_unbroken_one(tmp_path, corpus, monkeypatch, last_network):
    (tmp_path / "broken").mkdir()
    settings = {"dropout": 0.2, "layers": ["tag", "dependencies"]}
    run_job(tmp_path, [corpus], **settings)

    step = loop.Trainer._step
    steps = []

    def fragile(self, *arguments):
        steps.append(self.state.step)
        if len(steps) == 8:
            raise KeyboardInterrupt
        return step(self, *arguments)

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(loop.Trainer, "_step", fragile)
    with pytest.raises(KeyboardInterrupt):
        run_job(tmp_path / "broken", [corpus], **settings)
    with pytest.raises(UserError, match="differs in seed: add --restart"):
        run_job(tmp_path / "broken", [corpus], seed=1, **settings)
    run_job(tmp_path / "broken", [corpus], **settings)

    assert steps[6:10] == [6, 7, 7, 8]
    unbroken, resumed = (model.network.state_dict() for model in last_network)
    torch.testing.assert_close(resumed, unbroken, rtol=0, atol=0)


def test_early_stopping_keeps_the_best_epoch(tmp_path, corpus, fast, last_network, capsys):
    dev = write_treebank(tmp_path / "dev.conllu", fast.annotate("Siostra kupiła nową mapę. Rybak śpi."))
    run_job(tmp_path, [corpus | {"dev": dev}], layers=["upos"], epochs=40, patience=2)
    log = capsys.readouterr().err.splitlines()
    means = [float(line.split()[5]) for line in log if "mean dev accuracy" in line]
    best = means.index(max(means))
    assert len(means) == best + 3 < 40
    assert last_network[0].card.dev_accuracy["upos"] == pytest.approx(means[best], abs=0.01)


def test_fine_tuning_keeps_what_the_model_knew(tmp_path, trained, corpus, last_network):
    """A new label and a dropped layer must not shift the rows of the others."""
    renamed = tmp_path / "renamed.conllu"
    renamed.write_text(Path(corpus["train"]).read_text().replace("\tPUNCT\t", "\tAAA\t"))
    settings = {"start_from": str(trained.path), "learning_rate": 1e-9, "epochs": 1}
    run_job(tmp_path, [{"name": "new", "train": str(renamed)}], layers=["tag", "upos", "feats"], **settings)
    (model,) = last_network
    old = TorchEngine(trained, "cpu").network
    n_old = len(trained.vocabulary.labels["upos"])

    assert model.vocabulary.labels["upos"] == [*trained.vocabulary.labels["upos"], "AAA"]
    assert set(model.network.heads) == {"tag", "universal"}
    before, after = (network.heads["universal"].classifier.output.weight for network in (old, model.network))
    torch.testing.assert_close(torch.cat([after[:n_old], after[n_old + 1 :]]), before)
    assert [source.name for source in model.card.sources] == ["new", "example"]


def test_a_teacher_labels_text_and_completes_gold(tmp_path, corpus, last_network):
    (tmp_path / "raw.txt").write_text("Kraków leży nad Wisłą.\n\nZima była długa.", "utf-8")
    corpora = [
        {"name": "raw", "text": [str(tmp_path / "raw.txt")], "teacher": "pl-fast"},
        {
            "name": "gold",
            "train": corpus["train"],
            "layers": ["tag"],
            "teacher": "pl-fast",
            "credit": "Ours.",
        },
    ]
    run_job(tmp_path, corpora, layers=["tag", "ud"], raw_text=[str(tmp_path / "raw.txt")], epochs=1)
    raw, gold, _ = last_network[0].card.sources
    assert (raw.n_segments, raw.credit) == (9, "Model-labelled by pl-fast: tag, ud.")
    assert (gold.layers, gold.credit) == (["tag", "ud"], "Ours. Model-labelled by pl-fast: ud.")


def test_an_output_that_holds_other_files_is_refused(tmp_path, corpus):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "thesis.tex").write_text("years of work")
    with pytest.raises(UserError, match="holds something other than a model"):
        run_job(tmp_path, [corpus])
