import pytest
from evaluation_support import conllu, write

from annotator.errors import UserError
from annotator.evaluation.gold import read_gold


def sentence(word, *comments):
    return [*comments, {"form": word, "SpaceAfter": "No"}, {"form": "."}]


def texts(gold):
    return [document.text for document in gold.documents]


def test_paragraphs_and_documents_are_kept(tmp_path):
    sentences = [
        sentence("A", "# newdoc"),
        sentence("B"),
        sentence("C", "# newpar"),
        sentence("D", "# newdoc"),
    ]
    gold = read_gold(write(tmp_path / "gold.conllu", conllu(*sentences)))
    assert texts(gold) == ["A. B.\n\nC.", "D."]
    assert gold.documents[0].sentences == [[(0, 1), (1, 2)], [(3, 4), (4, 5)], [(7, 8), (8, 9)]]


def test_without_paragraphs_sentences_stand_alone_or_are_joined(tmp_path):
    path = write(tmp_path / "gold.conllu", conllu(*map(sentence, "ABC")))
    assert texts(read_gold(path)) == ["A.", "B.", "C."]
    assert texts(read_gold(path, join=2)) == ["A. B.", "C."]


def test_spans_as_windows_saves_them(tmp_path):
    line = '{"text": "W Łodzi", "entities": [{"label": "place", "start": 2, "end": 7}]}'
    gold = read_gold(write(tmp_path / "GOLD.JSONL", f"\ufeff{line}\r\n\r\n{line}"))
    assert texts(gold) == ["W Łodzi"] * 2
    assert gold.annotation.entities == [(1, 6, "place"), (7, 12, "place")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.conllu", "", "no sentence"),
        ("a.jsonl", '{"text": "a"}', "line 1: entities"),
        ("a.jsonl", "\n[", "line 2: expected one JSON object a line"),
        ("a.jsonl", '{"text": "a", "entities": [{"label": "x", "start": 0, "end": 2}]}', "0:2 is not a span"),
        ("a.jsonl.zst", "not compressed", "cannot read"),
    ],
)
def test_faults_are_named(tmp_path, name, content, message):
    with pytest.raises(UserError, match=message):
        read_gold(write(tmp_path / name, content))
