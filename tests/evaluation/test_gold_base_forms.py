import json

import pytest
from click.testing import CliRunner
from evaluation_support import conllu, counts, rows, write

from annotator.cli.main import cli
from annotator.errors import UserError
from annotator.evaluation.scoring import score_model

COLUMNS = "form lemma tag NE"
SENTENCE = """
    W w prep:loc O
    Nowym nowy adj:sg:loc:m3:pos B-placeName.settlement
    Sączu Sącz subst:sg:loc:m3 I-placeName.settlement
    i i conj O
    Łodzi Łódź subst:sg:loc:f B-placeName.settlement"""
TABLE = [
    ["sent_id", "type", "form", "base"],
    ["s1", "placeName.settlement", "Nowym Sączu", "Nowy Sącz"],
    ["s1", "placeName.settlement", "Łodzi", "łódź"],
    ["s2", "placeName.settlement", "Łodzi", "Łódź"],
]


def scores(tmp_path, table, predicted=SENTENCE):
    gold = write(tmp_path / "gold.conllu", "# sent_id = s1\n" + conllu(rows(COLUMNS, SENTENCE)))
    predictions = write(tmp_path / "predicted.conllu", conllu(rows(COLUMNS, predicted)))
    (tmp_path / "bases.tsv").write_bytes(table.encode())
    arguments = ["evaluate", gold, "--predictions", predictions, "--base-forms", tmp_path / "bases.tsv"]
    output = CliRunner().invoke(cli, [*map(str, arguments), "--json"], catch_exceptions=False).output
    found = json.loads(output)["results"][0]["scores"]
    return {name: (each["correct"], each["gold"], each["predicted"]) for name, each in found.items()}


@pytest.mark.parametrize(
    "table",
    [
        "\n".join(map("\t".join, TABLE)),
        "\ufeffNames\r\n\r\n" + "\r\n\r\n".join(map(" \t".join, TABLE)).replace("base", "Base"),
        "\n".join(";".join(f'"{cell}"' for cell in row) for row in TABLE),
        "\n".join(",".join(row[:0:-1]) for row in TABLE),
    ],
)
def test_letter_case_counts_and_any_spelling_of_the_table_serves(tmp_path, table):
    found = scores(tmp_path, table)
    assert (found["base_forms"], found["base_forms_changing"]) == ((1, 2, 2), (1, 1, 1))


def test_a_name_that_was_missed_counts_only_against_those_found(tmp_path):
    missed = SENTENCE.replace("m3:pos B-placeName.settlement", "m3:pos O").replace(
        "I-placeName.settlement", "O"
    )
    found = scores(tmp_path, "\n".join(map("\t".join, TABLE)), missed)
    assert (found["base_forms"], found["base_forms_found"]) == ((1, 2, 2), (0, 2, 1))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("Łodzi\tŁódź", "names the columns type, form and base"),
        ("type\tform\tbase\norgName\tŁodzi", "line 2: no base"),
        ("type,form,base\norgName,A, B,C", "line 2: more than the 3 columns"),
        ("type\tform\tbase\norgName\tŁodzi\tŁódź", "no row of"),
    ],
)
def test_a_bad_table_is_explained(tmp_path, table, message):
    with pytest.raises(UserError, match=message):
        scores(tmp_path, table)


def test_spans_may_carry_their_base_forms(tmp_path, fast):
    entity = {"label": "placeName.settlement", "start": 10, "end": 21, "base": "Nowy Sącz"}
    gold = write(
        tmp_path / "gold.jsonl", json.dumps({"text": "Mieszka w Nowym Sączu.", "entities": [entity]})
    )
    assert counts(score_model(fast, gold)["scores"]["base_forms_changing"]) == (1, 1, 1)
