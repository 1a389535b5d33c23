"""What a teacher is asked to label, and what a student takes besides: rivals, and retyped copies."""

import numpy as np
import pytest
import torch
from torch.nn import functional
from training_support import TEXT, prepare_job

from annotator.errors import UserError
from annotator.training.data import texts
from annotator.training.data.examples import MASK
from annotator.training.data.rivals import RIVAL, SHARE, WHOLE, best_rivals
from annotator.training.fitting.objective import Objective


def taught(folder, text, **settings):
    (folder / "raw.txt").write_text(text, "utf-8")
    return prepare_job(
        folder, [{"name": "raw", "text": [str(folder / "raw.txt")], "teacher": "pl-fast"} | settings]
    )


def test_a_rival_gets_its_share_but_never_over_half():
    offered = np.array([[7, 8, 9], [7, 8, 9], [7, 8, 9], [7, 7, 7]])
    scores = np.log([[0.6, 0.1, 0.3]] * 4)
    rivals, shares = best_rivals(np.array([7, 8, 5, 7]), offered, scores)
    assert (rivals[:2].tolist(), shares.tolist()) == ([9, 7], [33, 50, 0, 0])


def test_the_loss_is_that_of_the_teachers_two_best_labels(tmp_path):
    _, model, numberers, examples = taught(tmp_path, TEXT)
    batch = examples.batch(np.arange(len(examples.corpus)), model.card.encoder)
    objective = Objective(model.network, numberers, {}, 2).eval()
    expected, doubted = 0, set()
    for name, logits, targets, rows in objective.scores(batch):
        soft = functional.one_hot(targets.clamp(min=0), logits.shape[1]) * (targets != MASK)[:, None].float()
        if name + RIVAL in batch.targets:
            rivals, shares = (batch.targets[name + part][rows].flatten() for part in (RIVAL, SHARE))
            for piece in (shares > 0).nonzero():
                assert rivals[piece] != targets[piece]
                soft[piece, rivals[piece]] = shares[piece] / WHOLE
                soft[piece, targets[piece]] = 1 - shares[piece] / WHOLE
                doubted.add(name)
        expected += functional.cross_entropy(logits, soft, reduction="sum")
    assert doubted >= {"arcs", "ud_arcs", "relation", "ud_relation"}
    torch.testing.assert_close(objective.loss(batch, objective.encode(batch)), expected)


def test_copies_are_typed_otherwise_and_labelled_alike(tmp_path):
    copies = {"capitals": 1, "lower_case": 1, "no_diacritics": 1}
    data, *_, examples = taught(tmp_path, "Kraków leży nad Wisłą.", copies=copies)
    assert [sentence.text for sentence in data.train[0][0].sentences] == [
        "Kraków leży nad Wisłą.",
        "KRAKÓW LEŻY NAD WISŁĄ.",
        "kraków leży nad wisłą.",
        "Krakow lezy nad Wisla.",
    ]
    for name in ("tag", "case", "arcs", "ne"):
        first, *others = examples.targets[name].reshape(4, -1).tolist()
        assert others == [first] * 3


def test_gold_is_not_copied(tmp_path):
    with pytest.raises(UserError, match="copies needs text"):
        prepare_job(tmp_path, [{"name": "gold", "train": "gold.conllu", "copies": {"capitals": 0.1}}])


def test_the_teacher_labels_only_the_hardest_prose(tmp_path):
    easy, hard = "Mały kot pije ciepłe mleko.", "Tam też już tylko chyba jeszcze raz po co nie za bardzo tak."
    scraps = ["i tak to tam po co za bardzo", "Co?", "The quick brown foxes jumped over those lazy dogs."]
    for n_segments, expected in ((14, [hard]), (99, [hard, easy])):
        text = "\n\n".join([easy, *scraps, hard, hard])
        data, *_ = taught(tmp_path, text, hardest={"n_segments": n_segments})
        assert [sentence.text for sentence in data.train[0][0].sentences] == expected


def test_a_rare_bad_record_of_raw_text_is_left_out_and_common_ones_stop_the_job(tmp_path, caplog):
    path, good = tmp_path / "raw.jsonl", '{"text": "Kot."}\n'
    path.write_text(good * 1000 + "{\n")
    assert len(list(texts.documents([path]))) == 1000
    assert "raw.jsonl, 1001" in caplog.text
    path.write_text(good * 10 + "{\n")
    with pytest.raises(UserError, match=r"raw\.jsonl, 11"):
        list(texts.documents([path]))
