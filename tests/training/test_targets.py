"""How gold files become targets: masks, old tags, partial labels and weights."""

import numpy as np
import pytest
import torch
from training_support import prepare_job

from annotator.training.data.examples import MASK
from annotator.training.fitting.objective import Objective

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


def load(folder, texts, **settings):
    """The model and the examples of a job with a corpus for each text. `settings` are by corpus."""
    for name, content in texts.items():
        (folder / name).write_text(content.replace(" ", "\t"), "utf-8")
    corpora = [
        {"name": name, "train": str(folder / name), "scheme": "pdb"} | settings.get(name, {})
        for name in texts
    ]
    return prepare_job(folder, corpora)[1:]


@pytest.fixture
def setup(tmp_path):
    old = {"tagset": "old", "relations": {"obj_th": "obj_.*"}, "own_conventions": ["dependencies"]}
    model, numberers, examples = load(tmp_path, {"current": CURRENT, "old": OLD}, old=old)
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
    encoded = objective.encode(batch)
    plain, syntax = objective.loss(batch, encoded), objective.loss(arcs_only, encoded)
    objective.weights = {"dependencies": 4}
    torch.testing.assert_close(objective.loss(batch, encoded), plain + 3 * syntax)


@pytest.mark.parametrize(
    ("names", "layers", "teaches"),
    [
        (["old"], None, True),
        (["old", "current"], None, False),
        (["old", "current"], ["segments", "tag"], True),
    ],
)
def test_guessed_spacing_teaches_segments_alone_or_when_asked(tmp_path, capsys, names, layers, teaches):
    texts = {"current": CURRENT, "old": CURRENT.split("\n", 1)[1].replace("SpaceAfter=No", "_")}
    model, _, examples = load(tmp_path, {name: texts[name] for name in names}, old={"layers": layers})
    targets = examples.batch(np.arange(1), model.card.encoder).targets["segment"]
    assert (targets != MASK).any() == teaches
    assert ("segments" in model.card.sources[0].layers) == teaches
    assert ("segments" in capsys.readouterr().err.split(";")[1].splitlines()[0]) == teaches


def test_a_pass_thins_out_only_the_sentences_with_no_sign_of_a_name(tmp_path):
    kinds = [
        ("Kot", "śpi", "O"),
        ("Czytam", "Lalkę", "O"),
        ("Mam", "12", "O"),
        ("Ten", "polski", "B-placeName"),
    ]
    row = "{} {} _ _ ign _ _ _ _ NE={}\n"
    text = "".join(row.format(1, first, "O") + row.format(2, *rest) + "\n" for first, *rest in kinds * 100)
    model, _, examples = load(tmp_path, {"names": text}, names={"nameless_share": 0.2})
    passes = [np.concatenate(examples.epoch(model.card.encoder, 100, [1], 0, epoch)) for epoch in range(2)]
    for taken in passes:
        nameless, *others = np.bincount(taken % len(kinds))
        assert 8 < nameless < 35 and others == [100] * 3
    assert set(passes[0]) != set(passes[1])
