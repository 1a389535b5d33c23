import json

import pytest
from evaluation_support import conllu, counts, rows, write
from support import annotator, in_process

from annotator.model.folder import ModelFolder

GOLD = """
    Kot kot subst:sg:nom:m2 2 subj - -
    śpi spać fin:sg:ter:imperf 0 root - -
    w w prep:loc:nwok 2 adjunct_locat - -
    Warszawie Warszawa subst:sg:loc:f 3 comp No B-placeName.settlement
    . . interp 2 punct - -"""
COLUMNS = "form lemma tag head relation SpaceAfter NE"


@pytest.fixture
def gold(tmp_path):
    return write(tmp_path / "gold.conllu", conllu(*[rows(COLUMNS, GOLD)] * 2))


def evaluate(*arguments):
    run = in_process("evaluate", *arguments, "--json")
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


def test_a_model_scores_as_its_corpus_and_its_export_do(gold, tmp_path):
    output = evaluate(gold)
    (result,) = output["results"]
    assert output["model"]["hash"] == ModelFolder.find("pl-fast").hash
    assert counts(result["scores"]["segments"]) == (10, 10, 10)
    assert {"tag_uncorrected", "lemma_uncorrected", "las", "edges", "entities"} <= result["scores"].keys()
    assert result["calibration"].keys() == {"tag_confidence", "head_confidence"}

    texts = ["Kot śpi w Warszawie.", "Kot śpi w Warszawie."]
    source = write(tmp_path / "texts.jsonl", "\n".join(json.dumps({"text": text}) for text in texts))
    corpus, exported = tmp_path / "corpus", tmp_path / "exported.conllu"
    assert annotator("run", source, "--output", corpus).returncode == 0
    assert in_process("export", corpus, "--format", "conllu", "--output", exported).returncode == 0
    for other in evaluate(gold, gold, "--predictions", corpus, "--predictions", exported)["results"]:
        assert {"tag", "lemma", "las", "edges"} <= other["scores"].keys()
        assert other["scores"] == {name: result["scores"][name] for name in other["scores"]}


def test_gold_segments_are_kept_however_odd(tmp_path):
    gold = write(
        tmp_path / "gold.conllu", conllu(rows("form tag SpaceAfter", "Warsza x No\nwa x -\nśpi x -"))
    )
    (result,) = evaluate(gold, "--gold-segments")["results"]
    assert counts(result["scores"]["tag"]) == (0, 3, 3)
    assert "segments" not in result["scores"]


def test_the_table(gold, tmp_path):
    changed = rows(COLUMNS, GOLD.replace("adjunct_locat", "comp"))
    predictions = write(tmp_path / "predicted.conllu", conllu(rows(COLUMNS, GOLD), changed))
    output = annotator("evaluate", gold, "--predictions", predictions, "--details").stdout
    lines = [" ".join(line.split()) for line in output.splitlines()]
    assert "LAS, PDB scheme 90.00 90.00 90.00 10 10" in lines
    assert "adjunct_locat 100.00 50.00 66.67 2 1" in lines
    assert "1 adjunct_locat 1 1 0 0 0 0 0" in lines


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.conllu"], "does not exist"),
        (["--model", "nonesuch"], "unknown model"),
        (["--predictions", "a", "--predictions", "b"], "once for each"),
        (["--predictions", "a", "--gold-segments"], "runs no model"),
        (["--predictions", "missing.conllu"], "missing.conllu does not exist"),
    ],
)
def test_a_mistake_gets_one_line(gold, arguments, message):
    run = in_process("evaluate", gold, *arguments)
    assert run.returncode != 0
    assert message in run.stderr
    assert len(run.stderr.splitlines()) == 1
