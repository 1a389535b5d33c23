import pytest
from support import in_process
from treebank_support import TIGER, conllu, shape, write

from annotator.treebanks.reading import read_treebank

# Figures 1.8 and 1.9 of the thesis.
PHRASES = """(S (NP (t Osy)) (VP-HD (VP (t żyją)) (Conj-HD (t i)) (VP (VP-HD (t poruszają)) (Part (t się))))
  (PrepNP (Prep-HD (t w)) (NP (t rojach))) (Punct (t .)))
"""
PDB = conllu(
    "Osy/t/3/subj żyją/t/3/conjunct i/t/0/root poruszają/t/3/conjunct się/t/4/refl "
    "w/t/3/adjunct rojach/t/6/comp ./t/3/punct"
)
UD = conllu(
    "Osy/t/2/nsubj żyją/t/0/root i/t/4/cc poruszają/t/2/conj się/t/4/expl:pv "
    "w/t/7/case rojach/t/2/obl ./t/2/punct"
)


def merge(tmp_path, name, trees, dependencies):
    options = "--dependencies", write(tmp_path / "d.conllu", dependencies), "--report", tmp_path / "report"
    return in_process(
        "treebank",
        "convert",
        write(tmp_path / name, trees),
        *options,
        "--to",
        "conllu",
        "--output",
        tmp_path / "out",
    )


@pytest.mark.parametrize("trees", [PHRASES, PHRASES.replace("-HD", "")])
def test_consistent_trees_make_one(tmp_path, trees):
    assert merge(tmp_path, "a.mrg", trees, PDB).returncode == 0
    (sentence,) = read_treebank(tmp_path / "out")
    assert sentence.column("head") == [3, 3, 0, 3, 4, 3, 6, 3]
    assert sentence.column("spine") == [
        "NP",
        "VP",
        "ROOT>S>VP>Conj",
        "VP>VP",
        "Part",
        "PrepNP>Prep",
        "NP",
        "Punct",
    ]
    assert sentence.column("attach_to") == ["S", "VP", None, "VP", "VP", "S", "PrepNP", "S"]
    assert sentence.column("relation")[:3] == ["subj", "conjunct", "root"]


def test_the_report_names_the_phrases_of_table_1_2(tmp_path):
    merge(tmp_path, "a.mrg", PHRASES * 2, PDB + UD)
    assert len(read_treebank(tmp_path / "out")) == 1
    (line,) = (tmp_path / "report").read_text("utf-8").splitlines()
    assert "a.mrg, sentence 2" in line
    assert "VP over “żyją i poruszają się” has 2 children that are not dependency phrases" in line
    assert "PrepNP over “w rojach” has another head" in line


def test_ids_pair_the_trees_and_dependencies_place_loose_punctuation(tmp_path):
    twin = conllu("Nowy/_/3/amod kupił/_/0/root dom/_/2/obj ./_/3/punct", sent_id="s1")
    merge(tmp_path, "a.xml", TIGER, conllu("a/_/0/root", sent_id="s0") + twin)
    (sentence,) = read_treebank(tmp_path / "out")
    assert shape(sentence.tree()) == "(root:ROOT (S (obj:NP amod:1 3 punct:4) 2))"
    assert "no constituency tree has the id s0" in (tmp_path / "report").read_text()


def test_treebanks_that_cannot_be_paired_are_refused(tmp_path):
    assert "1 constituency trees and 2 dependency trees" in merge(tmp_path, "a.mrg", PHRASES, PDB * 2).stderr
    assert merge(tmp_path, "a.mrg", PHRASES, PDB.replace("Osy", "Ważki")).returncode == 1
    assert "its tokens differ" in (tmp_path / "report").read_text()
