import dataclasses
import json

import pytest
import udapi
from exports_support import AWKWARD, CAT, HOUSE, document, make_corpus, mixed_shards, sentence, tool

from annotator.errors import UserError
from annotator.exports.job import export
from annotator.layers import LAYERS, columns_of
from annotator.treebanks.reading import read_treebank


def assert_reads_back(path, sentences):
    read = list(read_treebank(path))
    assert len(read) == len(sentences)
    for found, rows in zip(read, sentences, strict=True):
        assert found.document == rows[0]["doc_id"]
        for token, row in zip(found.tokens, rows, strict=True):
            values = dataclasses.asdict(token)
            assert (values["misc"], values["normal"]) == ("", row.get("normal"))
            names = ["space_after", *columns_of(*LAYERS)]
            assert [token.form, *map(values.get, names)] == [row["token"], *map(row.get, names)]


def test_the_validator_accepts_it_at_level_2(exported):
    tool("udvalidate", "--lang", "pl", "--level", "2", exported("conllu"))


def test_it_reads_back_without_loss(exported, sentences):
    assert_reads_back(exported("conllu"), sentences)
    starts = [(one.starts_document, one.starts_paragraph) for one in read_treebank(exported("conllu"))]
    assert starts[:4] == [(True, True), (False, False), (False, True), (True, True)]


def test_the_pdb_scheme_is_sound_and_reads_back(mixed, sentences, tmp_path):
    path = export(mixed, "conllu", tmp_path / "pdb.conllu", scheme="pdb").path
    assert "3\tem\tbyć\tAUX\taglt:sg:pri:imperf:wok\t_\t2\taglt\t_\t" in path.read_text()
    tool(
        "udvalidate",
        "--lang",
        "pl",
        "--level",
        "2",
        "--exclude",
        "invalid-deprel",
        "unknown-udeprel",
        "--",
        path,
    )
    assert_reads_back(path, sentences)


@pytest.mark.parametrize("scheme", ["ud", "pdb"])
def test_a_file_with_no_entity_and_no_telling_relation_reads_back(scheme, tmp_path):
    text = document("d", [[sentence(["Kot"], [0])]])
    path = export(make_corpus(tmp_path / "corpus", [[text]]), "conllu", tmp_path / "out", scheme=scheme).path
    assert_reads_back(path, [text[1]])


def test_udapi_sees_words_text_and_metadata(exported):
    read = udapi.Document()
    read.load_conllu(str(exported("conllu")))
    trees = list(read.trees)
    assert [token.form for token in trees[0].multiword_tokens] == ["kupiłem"]
    assert trees[0].text == "Nowy kupiłem dom."
    assert all(tree.text == tree.compute_text() for tree in trees)
    assert [node.form for node in trees[3].descendants][:25] == AWKWARD[:25]
    comments = [line for line in exported("conllu").read_text().split("\n") if line.startswith("# metadata")]
    assert json.loads(comments[1].partition("=")[2]) == json.loads(mixed_shards()[0][2][0]["metadata"])


def test_a_conditional_is_one_word_whose_spacing_stands_on_the_range(tmp_path):
    rows = sentence(["Zrobił", "by", "m", ",", "by", "żyć"], [0, 1, 1, 1, 1, 1])
    for row, tag in zip(rows, ["praet", "part", "aglt:sg", "interp", "part", "inf"], strict=True):
        row.update(tag=tag, space_after=row is rows[4])
    text = document("d", [[rows]])
    path = export(make_corpus(tmp_path / "corpus", [[text]]), "conllu", tmp_path / "out").path
    ranges = [line for line in path.read_text().splitlines() if "-" in line.partition("\t")[0][:4]]
    assert ranges == ["1-3\tZrobiłbym" + "\t_" * 7 + "\tSpaceAfter=No"]
    assert_reads_back(path, [text[1]])


@pytest.mark.parametrize("suffix", ["gz", "ZST"])
def test_the_name_asks_for_compression(suffix, mixed, sentences, tmp_path):
    path = export(mixed, "conllu", tmp_path / f"out.{suffix}").path
    assert not path.read_bytes().startswith(b"#")
    assert_reads_back(path.rename(tmp_path / f"read.{suffix.lower()}"), sentences)


def test_missing_layers_are_blank_and_said(tmp_path):
    without = ["upos", "feats", "ud_head", "ud_relation", "ne"]
    text = document("d", [[HOUSE, CAT]])
    summary = export(make_corpus(tmp_path / "corpus", [[text]], without), "conllu", tmp_path / "out")
    assert "--scheme pdb" in summary.notes[0]
    rows = [row | dict.fromkeys(without) for row in text[1]]
    assert_reads_back(summary.path, [rows[:5], rows[5:]])


def test_a_missing_scheme_is_refused(tmp_path):
    corpus = make_corpus(tmp_path / "corpus", [[document("d", [[CAT]])]], ["head", "relation", "spine"])
    with pytest.raises(UserError, match="no dependencies in the PDB scheme"):
        export(corpus, "conllu", tmp_path / "out", scheme="pdb")
