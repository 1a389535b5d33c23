"""The queries of docs/searching.md."""

import re
import shutil
import subprocess
import sys

import duckdb
import pytest
from exports_support import CAT, HOUSE, awkward, document, flat, make_corpus
from support import ROOT

from annotator.exports.job import export

PAGE = (ROOT / "docs" / "searching.md").read_text(encoding="utf-8")

needs_engines = pytest.mark.skipif(
    not all(map(shutil.which, ["cwb-encode", "cqp", "encodevert", "manateesrv"])),
    reason="needs Corpus Workbench and Manatee on the PATH",
)


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, second = (
        document("a", [[HOUSE, CAT]], {"genre": "news"}),
        document("b", [[CAT]], {"genre": "prose"}),
    )
    return make_corpus(tmp_path / "corpus", [[first], [second]])


def indented_lines(heading):
    section = PAGE.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    return re.findall(r"^    (.+)", section, re.MULTILINE)


def test_the_duckdb_queries(corpus):
    views, *queries = re.findall(r"```sql\n(.*?)```", PAGE, re.DOTALL)
    database = duckdb.connect()
    database.execute(views)
    assert [database.sql(query).fetchall() for query in queries] == [
        [("kota", "subst:sg:acc:m2", 2)],
        [("a", "Nowy kupiłem ", "dom", ". Jan Kowalski ma kota.")],
        [("kot", 2)],
        [
            ("N", 7),
            ("NP", 7),
            ("Punct", 3),
            ("ROOT", 3),
            ("S", 3),
            ("V", 3),
            ("VP", 3),
            ("Adj", 1),
            ("AdjP", 1),
        ],
        [("Kowalski", 2)],
        [("a", "persName", "Jan Kowalski"), ("b", "persName", "Jan Kowalski")],
        [("news", 100_000), ("prose", 200_000)],
    ]


@needs_engines
def test_the_cqp_queries(corpus):
    export(corpus, "cwb", "cwb")
    subprocess.run("cwb/encode.sh", check=True)
    script = "".join(
        f"A = {line} size A;\n" if line[0] in "[/" else f"{line}\n"
        for line in indented_lines("Corpus Workbench")[3:]
    )
    result = subprocess.run(["cqp", "-c", "-r", "cwb/registry"], input=script, capture_output=True, text=True)
    assert result.stdout.splitlines()[1:] == ["2", "2", "2", "1", "7", "2"], result.stderr


@needs_engines
def test_the_manatee_queries(corpus, tmp_path):
    export(corpus, "manatee", "manatee")
    subprocess.run("manatee/encode.sh", check=True, capture_output=True)
    (tmp_path / "registry").mkdir()
    (tmp_path / "registry" / "corpus").symlink_to(tmp_path / "manatee" / "corpus")
    script = "".join(
        f"set a corpus {line}\nsync a\nlen a\n" for line in indented_lines("NoSketch Engine (Manatee)")[2:]
    )
    result = subprocess.run(
        ["manateesrv", tmp_path / "registry" / "corpus"], input=script, capture_output=True, text=True
    )
    assert result.stdout.split()[::2] == ["2", "1", "7", "2"], result.stderr


@needs_engines
def test_both_engines_count_as_duckdb_does(tmp_path):
    corpus = make_corpus(tmp_path / "corpus", [[document("a", [[HOUSE, CAT, awkward(), flat(400)]])]])
    command = [sys.executable, ROOT / "benchmarks" / "engines.py", corpus]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "| NPs at any depth | 434 | 434 | 434 |" in result.stdout
