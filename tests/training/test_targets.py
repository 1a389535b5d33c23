"""How gold files become targets: masks, old tags, partial labels and weights."""

import numpy as np
import pytest
import torch
from training_support import write_job

from annotator.model.features import Featuriser
from annotator.text.dictionary import Dictionary
from annotator.text.lexicon import Lexicon
from annotator.training.data import load_data
from annotator.training.display import Display
from annotator.training.examples import MASK, Numberer, build_examples
from annotator.training.initial import new_model
from annotator.training.job import read_job
from annotator.training.objective import Objective

CURRENT = """# text = Coś widzi dziecko.
1 Coś coś _ subst:sg:nom:n:ncol _ 2 obj_theme _ _
2 widzi widzieć _ fin:sg:ter:imperf _ 0 root _ _
3 dziecko dziecko _ subst:sg:nom:n:col _ 2 obj_recip _ SpaceAfter=No
4 . . _ interp _ 2 punct _ _
"""
OLD = """1 Okno okno _ subst:sg:acc:n _ 2 obj_th _ _
2 się się _ qub _ 0 root _ _
3 blorgo _ _ subst:sg:nom:n _ 2 _ _ _
4 blorgu _ _ _ _ _ _ _ _
5 Blorgo _ _ _ _ 2 complm _ _
"""


@pytest.fixture
def setup(tmp_path):
    for name, content in [("current", CURRENT), ("old", OLD)]:
        (tmp_path / name).write_text(content.replace(" ", "\t"), "utf-8")
    old = {"tagset": "old", "relations": {"obj_th": "obj_.*"}, "own_conventions": ["dependencies"]}
    corpora = [{"name": name, "train": str(tmp_path / name), "scheme": "pdb"} for name in ("current", "old")]
    job = read_job(write_job(tmp_path, [corpora[0], corpora[1] | old]), {})
    lexicon = Lexicon(Dictionary())
    with Display() as display:
        data = load_data(job, lexicon, tmp_path, "cpu", 1, display)
    model = new_model(job, data, lexicon)
    numberers = {name: Numberer(labels) for name, labels in model.vocabulary.labels.items()}
    examples = build_examples(
        data.train, Featuriser(lexicon, model.vocabulary, None), numberers, ["current", "old"]
    )
    return model, numberers, examples.batch(np.arange(2), model.card.encoder)


def spelt(numberer, targets):
    def spell(number):
        if number < len(numberer.inventory):
            return None if number == MASK else numberer.inventory[number]
        members = numberer.choices[number - len(numberer.inventory)]
        return [label for label, member in zip(numberer.inventory, members, strict=True) if member]

    return [spell(number) for number in targets]


def test_targets_stand_on_each_segments_first_piece(setup):
    _, numberers, batch = setup
    assert spelt(numberers["segment"], batch.targets["segment"][0]) == [None, "I", None, None, "B"]
    assert batch.targets["arcs"].tolist() == [[2, MASK, 2, 2, 2], [1, 1, 1, MASK, 1]]
    assert (batch.targets["segment"][1] == MASK).all()  # That treebank has no spacing.


def test_the_dictionary_settles_old_tags_and_the_rest_stay_open(setup):
    _, numberers, batch = setup
    assert spelt(numberers["tag"], batch.targets["tag"][1])[:4] == [
        "subst:sg:acc:n:ncol",
        "part",
        ["subst:sg:nom:n:col", "subst:sg:nom:n:ncol"],
        None,
    ]


def test_other_conventions_add_no_relation(setup):
    _, numberers, batch = setup
    assert numberers["relation"].inventory == ["obj_recip", "obj_theme", "punct"]
    assert spelt(numberers["relation"], batch.targets["relation"][1]) == [
        ["obj_recip", "obj_theme"],
        *[None] * 4,
    ]


def test_a_weight_scales_its_layers_loss(setup):
    model, numberers, batch = setup
    objective = Objective(model.network, numberers, {}, 3).eval()
    arcs_only = type(batch)(
        batch.inputs, {name: batch.targets[name] for name in ("arcs", "relation")}, batch.conventions
    )
    plain, syntax = objective.loss(batch), objective.loss(arcs_only)
    objective.weights = {"dependencies": 4}
    torch.testing.assert_close(objective.loss(batch), plain + 3 * syntax)
