"""Which documents a search sees, and what it prints and saves."""

import csv
import json
import os
import shutil
import subprocess
import sys
from unittest.mock import patch

import pytest
from corpus_support import remove
from exports_support import CAT, HOUSE, document, make_corpus, sentence
from lxml import html
from search_support import command
from support import ROOT

from annotator.corpus.removing.rewriting import Rewriter
from annotator.errors import UserError
from annotator.search import printing, saving
from annotator.search.results import search

FORMS = ["=1+1", "-", "@a;+b", "<script>", "\x1b[2J", '"']


def text(doc_id, paragraphs, metadata, **columns):
    row, tokens = document(doc_id, paragraphs, metadata)
    return row | columns, tokens


def shards():
    turns = [{"start": 0, "end": 5, "name": "Ala"}, {"start": 20, "end": 50, "name": "Ola"}]
    return [
        [
            text("a", [[HOUSE], [CAT]], {"year": 2017.0, "gender": "f"}, language="pl", speakers=turns),
            text("empty", [], {"year": 1900}),
            text("b", [[CAT]], {"year": 999, "language": "Polish", "source": "press"}, language="pl"),
        ],
        [
            text("c", [[CAT]], {"year": 2017, "language": "pl"}, language="en", duplicate_of="b"),
            text("<i>\n", [[sentence(FORMS, range(len(FORMS)))]], {"=count": "\ud800", "count": 1}),
        ],
    ]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return make_corpus(tmp_path_factory.mktemp("results") / "corpus", shards())


def rows(corpus, query, **options):
    return [tuple(row.values()) for row in search(corpus, query, **options).to_pylist()]


def test_context_ends_with_the_document_and_a_match_need_not(corpus):
    assert rows(corpus, '"kota" "\\." []', context=3) == [
        ("a", 2, 37, None, "Jan Kowalski ma", "kota. ¶ Jan", "Kowalski ma kota"),
        ("b", 1, 16, None, "Jan Kowalski ma", "kota. ¶ Jan", "Kowalski ma kota"),
        ("c", 1, 16, None, "Jan Kowalski ma", "kota. ¶ =1+1", "- @a;+b <script>"),
    ]
    assert rows(corpus, '"Jan"', limit=2) == [
        ("a", 2, 21, 24, "Nowy kupiłem dom.", "Jan", "Kowalski ma kota."),
        ("b", 1, 0, 3, "", "Jan", "Kowalski ma kota."),
    ]


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        (["language=pl"], "ab"),
        (["language=pl", "language=en", "duplicate_of="], "ab"),
        (["duplicate_of!=null"], "c"),
        (["metadata.language=pl"], "c"),
        (["language=Polish"], "b"),
        (["year>3000"], ""),
    ],
)
def test_documents_are_selected(corpus, where, expected):
    assert "".join(search(corpus, '<ne base="Jan"/>', where=where)["doc_id"].to_pylist()) == expected


@pytest.mark.parametrize(
    ("query", "by", "expected"),
    [
        ('"Kowalski" [] | "dom"', "lemma,head_pos", [("Kowalski mieć", "subst _", 3), ("dom", "praet", 1)]),
        ('"dom"', "year", [("999", 0, 5, 0), ("2017", 1, 15, 66666.67), ("", 0, 6, 0)]),
        ('"dom"', "gender,metadata.gender", [("m3", "f", 1, 10, 100_000)]),
        ('"dom" | "ma" within <p speaker="Ola"/>', "word,speaker", [("ma", "Ola", 1, 5, 200_000)]),
        ('[] within <doc source="press"/>', "pos,doc_id", [("subst", "b", 3, 5, 600_000)]),
        ('"-"', "word,=count,count", [("-", "?", "1", 1, 6, 166666.67)]),
        ('<c/> containing "Nowy" "kupił"', "cat", [("ROOT", 1), ("S", 1), ("VP", 1)]),
    ],
)
def test_frequency_tables(corpus, query, by, expected):
    assert rows(corpus, query, by=by, limit=len(expected)) == expected


def test_removed_documents_and_uncommitted_shards_are_not_found(tmp_path):
    corpus = make_corpus(tmp_path / "corpus", shards())
    with patch.object(Rewriter, "rewrite"):
        remove(corpus, "a")
    (corpus / "job" / "shards" / "00000001.json").unlink()
    with pytest.warns(UserWarning, match="has not finished"):
        assert rows(corpus, '<ne type="persName"/>', by="base,doc_id") == [
            ("Jan Kowalski", "b", 1, 5, 200_000)
        ]


def test_a_corpus_of_format_1_is_searched_as_it_lies(tmp_path):
    corpus = shutil.copytree(ROOT / "tests" / "corpus" / "format_1" / "corpus", tmp_path / "corpus")
    files = sorted(tmp_path.rglob("*"))
    assert rows(corpus, '[normal="żółw|kot"%c] []', where="year=1998") == [
        ("a", 1, 0, 8, "", "Żółw śpi", ".")
    ]
    with pytest.raises(UserError, match="`annotator update` adds it"):
        search(corpus, "[]", where="language=pl")
    assert sorted(tmp_path.rglob("*")) == files


def test_nothing_found(corpus, tmp_path):
    for options in ([], ["--by", "lemma"]):
        result = command("search", corpus, '"pies"', *options)
        assert (result.exit_code, result.stdout, result.stderr) == (0, "", "No matches.\n")
    assert command("search", corpus, '"pies"', "--count").stdout == "0\n"
    command("search", corpus, '"pies"', "--by", "count,word", "--output", tmp_path / "none.csv")
    heading = '"metadata.count","word","count","segments","per_million"\n'
    assert (tmp_path / "none.csv").read_text("utf-8-sig") == heading


def test_text_stays_text_on_a_terminal(corpus):
    batches = search(corpus, '"<script>"').to_batches()
    assert list(printing.lines(batches)) == ['<i> :1  =1+1 - @a;+b <<script>> \ufffd[2J "\n']
    assert list(printing.lines(batches, 40)) == ['<i> :1  +1 - @a;+b \x1b[1;31m<script>\x1b[0m \ufffd[2J "\n']


def test_text_stays_text_in_files(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(saving, "PAGE_ROWS", 4)
    for suffix in ("CSV", "jsonl", "html"):
        command("search", corpus, '[] within <doc id="<i>\\n"/>', "--output", tmp_path / f"found.{suffix}")
    with (tmp_path / "found.CSV").open(encoding="utf-8-sig", newline="") as file:
        assert [row["match"] for row in csv.DictReader(file)] == ["'=1+1", "'-", "'@a;'+b", *FORMS[3:]]
    assert [
        json.loads(line)["match"] for line in (tmp_path / "found.jsonl").read_text("utf-8").splitlines()
    ] == FORMS
    page = html.parse(tmp_path / "found.html")
    assert page.xpath("//b/text()") == FORMS[:4]
    assert not page.xpath("//script | //i")
    assert "The first 4 rows; there are more." in page.xpath("//p/text()")


def test_no_file_of_the_users_is_lost(corpus, tmp_path):
    (own := tmp_path / "texts.jsonl").write_text("mine")
    with pytest.raises(UserError, match="--overwrite"):
        command("search", corpus, "[]", "--output", own)
    with pytest.raises(UserError, match="among the corpus's own files"):
        command("search", corpus, "[]", "--output", corpus / "job" / "found.csv")
    assert own.read_text() == "mine"
    command("search", corpus, "[]", "--count", "--output", own, "--overwrite")
    assert own.read_text() == '{"count": 26}\n'


def test_a_closed_pipe_ends_it_quietly_and_leaves_no_file(corpus, tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    arguments = [sys.executable, "-m", "annotator", "search", corpus, "[]"]
    variables = os.environ | {"TMPDIR": str(tmp_path)}
    result = subprocess.run(arguments, stdout=writing, stderr=subprocess.PIPE, cwd=tmp_path, env=variables)
    os.close(writing)
    assert (result.stderr, list(tmp_path.iterdir())) == (b"", [])
