"""The shipped default must not get worse unnoticed, whether through its weights or the pipeline."""

from support import SHARED, needs_shared

from annotator.evaluation.scoring import score_model

FLOORS = {
    "pdb": {"segments": 99.5, "tag": 95.7, "lemma": 98.5, "uas": 92.5, "las": 87.1, "constituents": 95.0},
    "pdb-ud": {"upos": 98.0, "ud_las": 92.1},
}


@needs_shared
def test_pl_fast_keeps_its_accuracy_on_the_dev_parts(fast):
    for treebank, floors in FLOORS.items():
        scores = score_model(fast, SHARED / "data" / "gold" / treebank / "dev.conllu.zst")["scores"]
        assert {
            name: scores[name]["f1"] for name, floor in floors.items() if scores[name]["f1"] < floor
        } == {}
