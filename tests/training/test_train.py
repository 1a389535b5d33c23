import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
import torch
from safetensors.numpy import load_file
from support import ROOT
from support import annotator as command
from training_support import TEXT, agreement, run_job, write_encoder, write_job, write_treebank

import annotator
from annotator.columns import TOKENS
from annotator.errors import UserError
from annotator.layers import LAYERS
from annotator.model.card import Source
from annotator.model.folder import ModelFolder
from annotator.model.torch_engine import TorchEngine
from annotator.pipeline.annotator import Annotator
from annotator.training import run
from annotator.training.fitting import loop
from annotator.training.job import TrainingJob
from annotator.training.starting.fine_tuning import inherited_licence, inherited_sources

OTHER_TEXT = (
    "Anna Nowak pracuje od maja w Muzeum Narodowym w Krakowie. Zgubiliśmy wczoraj klucze do starej piwnicy. "
    "Rada miasta przyjęła budżet, ale burmistrz nie podpisał uchwały. Dzieci czytają książki w ogrodzie. "
    "Czy kupisz mi jutro chleb i mleko? Jan Kowalski napisał list do przyjaciela, który mieszka w Berlinie."
)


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
    on_torch = Annotator(folder, TorchEngine.load(folder)).annotate([TEXT, "A"])

    filled = {name for name in TOKENS.names[8:-2] if table[name].null_count == 0}
    assert filled == columns
    assert all(table[name].null_count == len(table) for name in set(TOKENS.names[8:-2]) - columns)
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
    means = [float(line.split("accuracy")[1].split()[0]) for line in log if "mean dev accuracy" in line]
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
    old = TorchEngine.load(trained).network
    n_old = len(trained.vocabulary.labels["upos"])

    assert model.vocabulary.labels["upos"] == [*trained.vocabulary.labels["upos"], "AAA"]
    assert set(model.network.heads) == {"tag", "universal"}
    before, after = (network.heads["universal"].classifier.output.weight for network in (old, model.network))
    torch.testing.assert_close(torch.cat([after[:n_old], after[n_old + 1 :]]), before)
    assert [source.name for source in model.card.sources] == ["new", "example"]


def test_a_few_corrections_are_learnt_and_all_else_stays(tmp_path, fast, monkeypatch, capsys):
    rows = fast.annotate([TEXT]).to_pylist()
    corrections = {
        ("Latarnia", "lemma"): "latarenka",  # Against the dictionary.
        ("deszcz", "relation"): "brand_new",
        ("mapę", "tag"): "subst:sg:new:f",
        ("pieszo", "head"): 14,
    }
    for row in rows:
        row |= {name: value for (form, name), value in corrections.items() if form == row["token"]}
    corrected = pa.Table.from_pylist(rows, TOKENS)
    corpus = {"name": "mine", "train": write_treebank(tmp_path / "a.conllu", corrected)}
    saved = []
    monkeypatch.setattr(run, "save_model", lambda model, splitter, *_: saved.extend([model, splitter]))
    run.train(
        TrainingJob(name="new", output=tmp_path / "new", start_from="pl-fast", corpora=[corpus], threads=1)
    )
    model, splitter = saved

    assert (model.card.layers, model.card.licence) == (list(LAYERS), "CC BY-NC-SA 4.0")
    np.testing.assert_equal(splitter, load_file(fast.folder.path / "splitter.safetensors"))
    assert re.search(r"before +after\n(.*\n)* +relation +9\d\.\d\d +100\.00\n", capsys.readouterr().err)
    folder = ModelFolder(fast.folder.path, fast.folder.card)
    vars(folder)["vocabulary"] = model.vocabulary
    tuned = Annotator(folder, TorchEngine(model.network, model.card.encoder))
    learnt, before, after = tuned.annotate([TEXT]), fast.annotate(OTHER_TEXT), tuned.annotate(OTHER_TEXT)
    for column in ("lemma", "tag", "head", "relation", "ne"):
        assert agreement(corrected, learnt, column) == 1, column
    for column in ("sentence", "lemma", "tag", "head", "relation", "spine", "ud_head", "ud_relation", "ne"):
        assert agreement(before, after, column) > 0.94, column


def test_a_licence_and_credits_are_never_dropped(fast):
    parent = fast.folder.card
    assert inherited_licence("MIT", parent) == "MIT; and, as it is derived from pl-fast, CC BY-NC-SA 4.0"
    assert inherited_sources([Source(name="PDB")], parent) == parent.sources
    assert inherited_sources(parent.sources, parent) == []


def test_a_corpus_that_lists_sentences_trains_the_old_splitter_on(tmp_path, trained, corpus, monkeypatch):
    saved = []
    monkeypatch.setattr(run, "save_model", lambda model, splitter, *_: saved.append(splitter))
    listing = {"name": "new", "train": corpus["train"], "layers": ["sentences", "upos"], "held_out": 3}
    run_job(tmp_path, [listing], start_from=str(trained.path), epochs=1)
    old = load_file(trained.path / "splitter.safetensors")
    assert 0 < abs(saved[0]["hidden"] - old["hidden"]).max() < 0.01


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
