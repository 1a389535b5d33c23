"""Base forms, speakers and normal spellings in the exports, and exports of some sentences."""

import pytest
from exports_support import CAT, HOUSE, document, make_corpus

from annotator.errors import UserError
from annotator.exports.job import export
from annotator.treebanks.reading import read_treebank

SPEAKER = 'Anna "<A>"'


@pytest.fixture(scope="module")
def talk(tmp_path_factory):
    """Its sentences' confidences are 0.9, 0.1 (corrected), 0.5 and, in a copy of the first, 0.2."""
    of_jan = [CAT[0] | {"token": "Jana", "tag": "subst:sg:gen:m1"}, CAT[1], *CAT[2:]]
    respelt = [HOUSE[0], HOUSE[1] | {"token": "kupil", "normal": "kupił"}, *HOUSE[2:]]
    first, second = document("a", [[CAT, respelt], [of_jan]]), document("b", [[CAT]])
    first[0]["speakers"] = [{"start": 0, "end": 30, "name": SPEAKER}]
    for row in first[1] + second[1]:
        confidence = {("a", 1): 0.9, ("a", 2): 0.1, ("a", 3): 0.5, ("b", 1): 0.2}[
            row["doc_id"], row["sentence"]
        ]
        row |= {"tag_confidence": confidence, "head_confidence": confidence, "corrected": confidence == 0.1}
    return make_corpus(tmp_path_factory.mktemp("talk") / "corpus", [[first], [second]])


def written(path):
    files = [path] if path.is_file() else sorted(path.rglob("*"))
    return "".join(file.read_text("utf-8") for file in files if file.is_file())


@pytest.mark.parametrize(
    ("format_", "expected"),
    [
        ("conllu", [f"# speaker = {SPEAKER}\n", "NameBase=Jan Kowalski;Jan", "Normal=kupił"]),
        (
            "cwb",
            ['<p n="1" speaker="Anna &quot;&lt;A&gt;&quot;">', '<p n="2" speaker="_">', "+type+base+derived"],
        ),
        ("manatee", [r'speaker="Anna \"<A>\""', '<ne type="persName.forename" base="Jan" derived="no">']),
        ("blacklab", ['<p n="1" speaker="Anna &quot;&lt;A&gt;&quot;">', '<p n="2">', 'base="Jan Kowalski"']),
        (
            "tei",
            [' n="Anna &quot;&lt;A&gt;&quot;">', '<f name="base"><string>Jan Kowalski</string>', "p.speaker"],
        ),
    ],
)
def test_speakers_and_base_forms_are_written(talk, tmp_path, format_, expected):
    text = written(export(talk, format_, tmp_path / "out").path)
    assert [part for part in expected if part not in text] == []


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        ({"corrected": True}, ["a-2"]),
        ({"least_confident": 1}, ["b-1"]),
        ({"least_confident": 9}, ["a-3", "b-1"]),
        ({"least_confident": 9, "where": ["doc_id=a"]}, ["a-1", "a-3"]),
    ],
)
def test_some_sentences_can_be_exported_alone(talk, tmp_path, options, ids):
    summary = export(talk, "conllu", tmp_path / "out.conllu", **options)
    sentences = read_treebank(summary.path)
    assert [sentence.id for sentence in sentences] == ids
    assert all(None not in sentence.column("ne") for sentence in sentences)
    assert summary.notes == []
    assert export(talk, "cwb", tmp_path / "cwb", **options).counts["sentences"] == len(ids)


def test_having_no_corrected_sentence_is_said(talk, tmp_path):
    with pytest.raises(UserError, match="no corrected sentence in the selected documents"):
        export(talk, "conllu", tmp_path / "out", corrected=True, where=["doc_id=b"])
