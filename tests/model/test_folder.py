import json
import shutil

import pytest

from annotator.errors import UserError
from annotator.model.folder import ModelFolder


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(ModelFolder.find("pl-fast").path, tmp_path / "model")


def edit_card(folder, **changes):
    card = json.loads((folder / "card.json").read_text())
    (folder / "card.json").write_text(json.dumps(card | changes))


@pytest.mark.parametrize(("name", "limit"), [("pl-fast", 15e6), ("pl-base", 35e6)])
def test_shipped_models_are_small_and_whole(name, limit):
    folder = ModelFolder.find(name)
    assert sum(file.stat().st_size for file in folder.path.iterdir()) <= limit
    assert len(folder.card.layers) == 10


def test_an_unknown_model_names_the_shipped_ones():
    with pytest.raises(UserError, match=r"unknown model 'pl-quick'.*pl-fast"):
        ModelFolder.find("pl-quick")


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
    edit_card(copy, format_version=2)
    with pytest.raises(UserError, match="upgrade"):
        ModelFolder.find(copy)
