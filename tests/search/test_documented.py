"""Each query of docs/searching.md and docs/engines.md finds what its caption says, in real annotation."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from search_support import annotate_texts, command
from support import ROOT

from annotator.exports.job import export
from annotator.search.results import search

SEARCHING, ENGINES = ((ROOT / "docs" / name).read_text("utf-8") for name in ("searching.md", "engines.md"))

needs_engines = pytest.mark.skipif(
    not all(map(shutil.which, ["cwb-encode", "cqp", "encodevert", "manateesrv"])),
    reason="needs Corpus Workbench and Manatee on the PATH",
)

PHRASES = ["w Muzeum Narodowym", "na długi list", "w Krakowie"]

# By the first sentence of the caption.
FINDS = {
    "This word as written": ["koty"],
    "Either lemma": ["kota", "psa", "koty"],
    "Żona or żony, in any letter case": ["Żona"],
    "A full stop: `==`, like `%l`, takes plain text": ["."] * 6,
    "Locatives other than prepositions": ["Muzeum", "Narodowym", "Krakowie"],
    "Plural nouns": ["koty"],
    "Subjects two or more places before their head": ["Anna", "Jan"],
    "Mieć and a noun, with a gap of up to two segments": ["ma kota", "ma kota i psa", "ma bardzo stary dom"],
    "Adjectives before a noun, with and without an adverb": ["długi list", "bardzo stary dom", "stary dom"],
    "A preposition before either alternative": ["na długi list", "w Krakowie"],
    "A verb that begins a sentence": ["Pracuje", "Kupił"],
    "Two nouns, one segment apart, in one sentence": [
        "Nowak ma kota",
        "kota i psa",
        "dom w Krakowie",
        "Żona lubi Muzeum",
    ],
    "Whole sentences with kot": ["Anna Nowak ma kota i psa.", "Kupił dwa koty."],
    "Prepositional phrases, each once": PHRASES,
    "Adjectives inside an object": ["stary", "Narodowe"],
    "Surnames inside a person's name": ["Nowak", "Kowalski"],
    "A name in any of its forms": ["Muzeum Narodowym", "Muzeum Narodowe"],
    "Places of every kind, without words such as polski": ["Krakowie"],
    "These words outside names": ["dom"],
    "Kot in prose": ["koty"],
    "The heads of the objects of mieć: a noun, or a conjunction such as i": ["i", "dom"],
    "The objects of mieć as nouns": ["kota", "dom"],
    "Every conjunct inside an object, of any verb": ["kota", "psa"],
    "The words that the preposition na governs": ["list"],
    "What is waited for: the noun in czekać na list": ["list"],
    "The forms of kot": ["kota", "koty"],
    "The heads of the objects of mieć": ["i", "dom"],
    "The heads of prepositional phrases": ["w", "na", "w"],
    "Prepositional phrases": PHRASES,
    "Surnames": ["Nowak", "Kowalski"],
}


@pytest.fixture(scope="module")
def folder(fast, tmp_path_factory):
    return annotate_texts(fast, tmp_path_factory.mktemp("documented") / "corpus").parent


@pytest.fixture(autouse=True)
def beside_the_corpus(folder, monkeypatch):
    monkeypatch.chdir(folder)


def queries(text):
    """Each query of the tables, with what it must find."""
    tables = "".join(re.findall(r"^\| Query \| Finds \|\n.*\n((?:\|.*\n)+)", text, re.MULTILINE))
    rows = [re.fullmatch(r"\| `(.+?)` \| (.+) \|", line) for line in tables.splitlines()]
    return {row[1].replace(r"\|", "|"): FINDS[row[2].replace("*", "").split(". ")[0]] for row in rows}


def section(heading):
    return ENGINES.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", SEARCHING, re.DOTALL)


@pytest.mark.filterwarnings("ignore:deprel")
def test_the_queries():
    expected = queries(SEARCHING + ENGINES.replace(section("Corpus Workbench"), ""))
    assert len(expected) > 30
    assert {query: search("corpus", query)["match"].to_pylist() for query in expected} == expected


def test_the_commands():
    (block,) = blocks("sh")
    lines = block.splitlines()
    printed = {
        caption: [" ".join(row.split()) for row in command(*shlex.split(line)[1:]).output.splitlines()]
        for caption, line in zip(lines[::2], lines[1::2], strict=True)
    }
    assert printed == {
        "# A concordance: an adjective before any form of dom": [
            "b:1 Jan Kowalski ma bardzo <stary dom> w Krakowie. Kupił dwa koty. Żona"
        ],
        "# How often kot occurs in the news": ["1"],
        "# The forms of kot": ["word case count", "kota acc 1", "koty acc 1"],
        "# Kot in each year, with its rate in a million segments": [
            "year count segments per_million",
            "2017 1 19 52631.58",
            "2019 1 18 55555.56",
        ],
        "# The commonest organisations, by their base forms": ["base count", "Muzeum Narodowe 2"],
        "# The verbs that take kot as an object, for a spreadsheet": ["Wrote verbs.csv: 2 rows."],
    }
    assert Path("verbs.csv").read_text("utf-8-sig").splitlines()[1:] == ['"kupić",1', '"mieć",1']


def test_the_python():
    names = {}
    exec("".join(blocks("python")), names)
    assert names["table"].to_pylist() == [
        {"date.year": "2019", "count": 1, "segments": 18, "per_million": 55555.56}
    ]
    assert names["words"] == ["w", "na", "w"]


def test_the_sql():
    views, *statements = blocks("sql")
    database = duckdb.connect().execute(views)
    assert {sql.splitlines()[0]: database.sql(sql).fetchall() for sql in statements} == {
        "-- The objects of three verbs, through any conjunctions, prepositions and numerals": [
            ("czekać", "list", 1),
            ("kupić", "kot", 1),
            ("mieć", "dom", 1),
            ("mieć", "kot", 1),
            ("mieć", "pies", 1),
        ],
        "-- A concordance of dom, from the untouched text": [
            ("b", "ski ma bardzo stary ", "dom", " w Krakowie. Kupił d")
        ],
        "-- The number of sentences in each genre": [("news", 3), ("prose", 3)],
    }


def test_a_label_that_misses_most_objects_gets_a_note():
    with pytest.warns(UserWarning, match='deprel="obj" leaves out .*obj_theme; "obj.\\*" finds more'):
        assert not search("corpus", '[deprel="obj" & head_lemma="mieć"]')
    assert 'leaves out iobj; "i?obj.*"' in command("search", "corpus", '[ud_deprel="obj"]').stderr


@needs_engines
def test_the_cqp_queries():
    export("corpus", "cwb", "cwb")
    subprocess.run("cwb/encode.sh", check=True)
    expected = queries(section("Corpus Workbench"))
    opening = re.findall(r"^    (.+;)$", section("Corpus Workbench"), re.MULTILINE)
    for query, matches in expected.items():
        script = "\n".join([*opening, f"Found = {query}", "tabulate Found match .. matchend word;\n"])
        result = subprocess.run(
            ["cqp", "-c", "-r", "cwb/registry"], input=script, capture_output=True, text=True
        )
        assert result.stdout.splitlines()[1:] == matches, result.stderr


@needs_engines
def test_the_manatee_queries(folder):
    export("corpus", "manatee", "manatee")
    subprocess.run("manatee/encode.sh", check=True, capture_output=True)
    link = folder / "registry" / "corpus"
    link.parent.mkdir()
    link.symlink_to(folder / "manatee" / "corpus")
    expected = queries(section("NoSketch Engine (Manatee)"))
    script = "".join(f"set a corpus {query}\nsync a\nlen a\n" for query in expected)
    result = subprocess.run(["manateesrv", link], input=script, capture_output=True, text=True)
    assert result.stdout.split()[::2] == [str(len(matches)) for matches in expected.values()], result.stderr


@needs_engines
def test_both_engines_count_as_search_does():
    benchmark = [sys.executable, ROOT / "benchmarks" / "engines.py", "corpus"]
    result = subprocess.run(benchmark, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert '| `[lemma="kot"]` | 2 | 2 | 2 |' in result.stdout
