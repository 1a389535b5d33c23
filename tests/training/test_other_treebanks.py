"""A model of another language, from constituency trees and BIOES, through to a corpus and a matrix."""

import json
from itertools import product

import pyarrow.parquet as pq
import pytest
from support import annotator, in_process
from training_support import write_job
from treebank_support import write

CLAUSES = list(product(["Jan", "Anne-Marie", "Piet"], ["ziet", "zoekt"], ["hond", "kat", "fiets"]))


def tree(name, verb, noun):
    return (
        f"(VROOT (S (NP-SB (NE 0={name})) (V-HD 1={verb}) (NP-OA (ART-NK 2=de) (NN-NK 3={noun}))) (P 4=.))\n"
    )


def entities(name, verb, noun):
    return f"{name} S-PER\n{verb} O\nde B-THING\n{noun} E-THING\n. O\n\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dutch")
    write(folder / "trees.txt", "".join(tree(*clause) for clause in CLAUSES))
    write(folder / "train.bioes", "".join(entities(*clause) for clause in CLAUSES))
    write(folder / "test/news/a.bioes", entities(*CLAUSES[0]))
    write(folder / "test/web/a.bioes", entities(*CLAUSES[7]).replace("PER", "LOC"))
    corpora = [
        {"name": "trees", "train": "trees.txt", "format": "discbracket", "rules": "tiger", "repeat": 10},
        {"name": "names", "train": "train.bioes", "test": "test", "repeat": 10},
    ]
    result = in_process("train", write_job(folder, corpora, dictionary=False, epochs=5), cwd=folder)
    assert result.returncode == 0, result.stderr
    (folder / "log").write_text(result.stderr)
    return folder


def test_one_corpus_test_sentences_are_left_out_of_every_corpus(folder):
    assert (folder / "log").read_text().count("left out 2 also in the dev or test data") == 2


def test_raw_text_is_annotated_and_missing_layers_are_null(folder):
    write(folder / "a.txt", "Anne-Marie zoekt de kat. Jan ziet de fiets.")
    assert annotator("run", "a.txt", "--output", "corpus", "--model", "model", cwd=folder).returncode == 0
    table = pq.read_table(folder / "corpus/tokens").to_pydict()
    assert table["token"][:5] == ["Anne-Marie", "zoekt", "de", "kat", "."]
    assert table["sentence"] == [1] * 5 + [2] * 5
    assert table["head"] == [2, 0, 4, 2, 2] * 2
    assert table["spine"] == ["NP", "ROOT>S", "", "NP", ""] * 2
    assert table["ne"] == ["B-PER", "O", "B-THING", "I-THING", "O"] * 2
    assert {*table["lemma"], *table["upos"], *table["ud_head"]} == {None}


def test_the_matrix_has_models_corpora_genres_and_types(folder):
    command = "compare", "names=test", "train.bioes", "--model", "model", "--model", "pl-fast"
    matrix = json.loads(in_process(*command, "--json", cwd=folder).stdout)["matrix"]
    cell = matrix["model"]["names"]
    assert (cell["total"]["f1"], matrix["model"]["train.bioes"]["total"]["f1"]) == (75, 100)
    assert {genre: own["f1"] for genre, own in cell["genres"].items()} == {"news": 100, "web": 50}
    assert {type_: own["correct"] for type_, own in cell["types"].items()} == {"LOC": 0, "PER": 1, "THING": 2}
    assert matrix["pl-fast"]["names"]["total"]["correct"] == 0
    renames = "--rename", "persName=PER", "--rename", "THING=", "--rename", "LOC=PER"
    printed = in_process(*command, *renames, cwd=folder).stdout
    assert printed.splitlines()[1].split() == ["model", "100.00", "100.00"]
    assert float(printed.splitlines()[2].split()[1]) > 0
    assert "names, by genre" in printed and "THING" not in printed
