import json
import shutil
from pathlib import Path

import pytest

import annotator
from annotator.errors import UserError
from annotator.model.folder import ModelFolder
from annotator.model.local_engine import local_engine
from annotator.model.onnx_engine import OnnxEngine
from annotator.model.torch_engine import TorchEngine
from annotator.pipeline.annotator import Annotator


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(ModelFolder.find("pl-fast").path, tmp_path / "model")


def edit_card(folder, **changes):
    card = json.loads((folder / "card.json").read_text())
    (folder / "card.json").write_text(json.dumps(card | changes))


@pytest.mark.parametrize(("name", "limit"), [("pl-fast", 15e6), ("pl-large", 25e6)])
def test_shipped_models_are_small_and_whole(name, limit):
    folder = ModelFolder.find(name)
    assert sum(file.stat().st_size for file in folder.path.iterdir()) <= limit
    assert len(folder.card.layers) == 10


def test_an_unknown_model_names_the_shipped_ones():
    with pytest.raises(UserError, match=r"unknown model 'pl-quick'.*pl-fast"):
        ModelFolder.find("pl-quick")


def test_the_retired_model_names_its_successors():
    with pytest.raises(UserError, match=r"pl-base is no longer shipped: use pl-fast.*or pl-large"):
        ModelFolder.find("pl-base")


def test_a_renamed_copy_is_the_same_model(copy):
    edit_card(copy, name="mine")
    assert ModelFolder.find(copy).hash == ModelFolder.find("pl-fast").hash


def test_a_cut_off_file_is_named(copy):
    (copy / "weights.safetensors").write_bytes(b"half")
    with pytest.raises(UserError, match=r"weights\.safetensors is damaged"):
        ModelFolder.find(copy)


def test_a_missing_file_is_named(copy):
    (copy / "tokenizer.json").unlink()
    with pytest.raises(UserError, match=r"lacks tokenizer\.json"):
        ModelFolder.find(copy)


def test_a_later_format_asks_for_an_upgrade(copy):
    edit_card(copy, format_version=3)
    with pytest.raises(UserError, match="upgrade"):
        ModelFolder.find(copy)


@pytest.mark.parametrize("engine", [local_engine, OnnxEngine, TorchEngine.load])
def test_a_stored_model_of_format_1_annotates_as_it_did(engine):
    """Never regenerate these files: they stand for the models that users already have."""
    folder = ModelFolder.find(Path(__file__).with_name("format_1"))
    text = "Anna Nowak mieszka w Krakowie. Zgubiliśmy coś wczoraj."
    table = Annotator(folder, engine(folder)).annotate(text).to_pydict()
    assert table["sentence"] == [1] * 6 + [2] * 5
    assert " ".join(table["lemma"]) == "Anna Nowak mieszkać w Kraków . zgubić być coś wczoraj ."
    assert table["head"] == [3, 1, 0, 3, 4, 3, 0, 1, 1, 1, 1]
    assert table["ud_head"] == [3, 1, 0, 5, 3, 3, 0, 1, 1, 1, 1]
    assert [table[name][4] for name in ("tag", "relation", "spine", "ne", "upos")] == [
        *("subst:sg:loc:m3", "comp", "NP>N", "B-placeName.settlement", "PROPN")
    ]


def test_a_stored_model_of_format_2_annotates_as_it_did(monkeypatch):
    """Never regenerate these files either."""
    sample = Path(__file__).with_name("format_2")
    monkeypatch.setenv("ANNOTATOR_ENCODER", str(sample / "encoder"))
    model = annotator.load(sample / "model")
    table = model.annotate("Anna Nowak mieszka w Krakowie. Zgubiliśmy coś wczoraj.").to_pydict()
    assert " ".join(table["lemma"]) == "Anna Nowak mieszkać w Kraków . zgubić być coś wczoraj ."
    assert table["head"] == [3, 1, 0, 3, 4, 3, 0, 1, 1, 1, 1]
    assert [table[name][4] for name in ("tag", "relation", "ne")] == [
        *("subst:sg:loc:m3", "comp", "B-placeName.settlement")
    ]
