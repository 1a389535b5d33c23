import pytest
from training_support import TEXT, write_treebank


@pytest.fixture(scope="session")
def labelled(fast):
    return fast.annotate([TEXT])


@pytest.fixture(scope="session")
def corpus(labelled, tmp_path_factory):
    folder = tmp_path_factory.mktemp("treebank")
    return {
        "name": "example",
        "train": write_treebank(folder / "pdb.conllu", labelled),
        "ud_train": write_treebank(folder / "ud.conllu", labelled, ud=True),
        "derive_spines": True,
        "repeat": 10,
    }
