"""What a corpus adds to its documents: metadata, languages, duplicates and speakers."""

import json
import shutil

import pytest
from corpus_support import build, remove, rows, write_jsonl, write_lines
from faults_support import command
from updating_support import assert_sound, metadata, run

from annotator.corpus.planning import repeats
from annotator.errors import UserError
from annotator.pipeline.annotator import Annotator


@pytest.fixture
def no_annotating(monkeypatch):
    return lambda: monkeypatch.delattr(Annotator, "stream")


def test_the_folder_and_set_mark_each_runs_inputs(tmp_path, no_annotating):
    (tmp_path / "prasa").mkdir()
    (tmp_path / "prasa/a.jsonl").write_text('{"id": "a", "text": "Tak.", "genre": "?", "folder": "own"}')
    write_jsonl(tmp_path / "proza/b.jsonl", {"b": "Nie."})
    run(tmp_path, "--set", "genre=prasa", "--set", "year=1998", source="prasa")
    run(tmp_path, source="proza")
    out = tmp_path / "out"
    assert metadata(out) == {"a": {"genre": "prasa", "folder": "own", "year": 1998}, "b": {"folder": "proza"}}
    no_annotating()
    assert "Rewrote 1 shard, with no annotating" in run(tmp_path, "--set", "genre=", source="prasa")
    command("update", out, "--set", "licence=a=b")
    assert metadata(out)["a"] == {"genre": "?", "folder": "own", "year": 1998, "licence": "a=b"}
    assert_sound(out)


def test_sheets_are_joined_reported_and_replaced(tmp_path, no_annotating):
    out, sheet = (
        tmp_path / "out",
        write_jsonl(tmp_path / "in/t.jsonl", {"a": "Tak.", "b": "Nie."}).with_name("m.csv"),
    )
    sheet.write_text("id,autor,rok\na,Prus,1890\nc,Lem,1961\nz,Nikt,1\n")
    printed = run(tmp_path, "--metadata", sheet)
    assert "2 rows with no document: 'c', 'z'" in printed
    assert "1 document with no row: 'b'" in printed
    write_jsonl(tmp_path / "in/u.jsonl", {"c": "Może."})
    run(tmp_path)
    assert metadata(out)["c"] == {"autor": "Lem", "rok": 1961, "folder": "in"}

    no_annotating()
    tokens = {path: path.stat().st_mtime_ns for path in out.glob("tokens/*")}
    sheet.write_text("id,autor\na,Głowacki\nc,Lem\n")
    command("update", out, "--metadata", sheet)
    (tmp_path / "more.csv").write_text("id,autor,genre\nc,,sf\n")
    command("update", out, "--metadata", tmp_path / "more.csv")
    sheet.write_text("id,autor\nb,Reymont\n")  # Another batch's sheet, in the same file.
    command("update", out, "--metadata", sheet)
    assert metadata(out) == {
        "a": {"autor": "Głowacki", "folder": "in"},
        "b": {"autor": "Reymont", "folder": "in"},
        "c": {"genre": "sf", "folder": "in"},
    }
    assert {path: path.stat().st_mtime_ns for path in out.glob("tokens/*")} == tokens
    assert len(list(out.glob("job/sheets/*"))) == 3


def test_an_inputs_new_metadata_or_speakers_are_not_annotated_again(tmp_path, no_annotating):
    def write(year, speaker):
        (tmp_path / "in").mkdir(exist_ok=True)
        (tmp_path / "in/a.jsonl").write_text(json.dumps({"id": "a", "text": "Tak.", "year": year}))
        body = f'<text><body><u who="#{speaker}">Dzień dobry.</u></body></text>'
        (tmp_path / "in/b.xml").write_text(f'<TEI xmlns="http://www.tei-c.org/ns/1.0">{body}</TEI>')

    write(1, "Ala")
    run(tmp_path)
    no_annotating()
    write(20, "Olga")
    assert "Rewrote 1 shard" in run(tmp_path, "--redo")
    shutil.rmtree(tmp_path / "in")
    command("update", tmp_path / "out", "--set", "x=1")
    assert metadata(tmp_path / "out")["a"]["year"] == 20
    assert rows(tmp_path / "out", "documents", "speakers") == [
        None,
        [{"start": 0, "end": 12, "name": "Olga"}],
    ]


def duplicates(out):
    return {doc_id: first for doc_id, first in rows(out, "documents", "doc_id", "duplicate_of") if first}


def test_duplicates_name_the_first_across_shards_runs_edits_and_removals(tmp_path, monkeypatch):
    monkeypatch.setattr(repeats, "_SPILL_BYTES", 1)
    text, out = "Ala ma kota, a kot ma Alę i psa.", tmp_path / "out"
    first = {
        "a": text,
        "b": "Coś innego, dość długiego.",
        "c": text.replace(" ", "\u00a0\r\n"),
        "e1": "",
        "e2": " ",
    }
    one, two = (
        write_jsonl(tmp_path / "1.jsonl", first),
        write_jsonl(tmp_path / "2.jsonl", {"d": text, "f": first["b"]}),
    )
    build([one], out)
    build([two], out)
    assert duplicates(out) == {"c": "a", "d": "a", "f": "b"}
    write_jsonl(one, first | {"a": text.upper()})
    assert build([one], out, redo=True) == [0]
    assert duplicates(out) == {"d": "c", "f": "b"}
    remove(out, "b")
    assert duplicates(out) == {"d": "c"}
    assert_sound(out)
    remove(out, "b", undo=True)
    build([one, two], out)
    assert duplicates(out) == {"d": "c", "f": "b"}
    assert_sound(out)


def test_a_first_twin_that_crashes_passes_its_place_on(tmp_path, monkeypatch):
    stream = Annotator.stream

    def crashing(annotator, documents):
        if any(document.id == "a" for document in documents):
            raise IndexError
        return stream(annotator, documents)

    write_jsonl(
        tmp_path / "in/a.jsonl", dict.fromkeys("abc", "Ten sam tekst, powtórzony w trzech dokumentach.")
    )
    with monkeypatch.context() as patch:
        patch.setattr(Annotator, "stream", crashing)
        assert "Duplicates: 1 of 2 documents" in run(tmp_path)
    assert duplicates(tmp_path / "out") == {"c": "b"}
    assert_sound(tmp_path / "out")
    run(tmp_path, "--redo")
    assert duplicates(tmp_path / "out") == {"b": "a", "c": "a"}


def test_languages_are_stored_and_counted(tmp_path):
    texts = [
        "Wczoraj poszliśmy z dziećmi do kina.",
        "Yesterday we went to the cinema with the children.",
        "12",
    ]
    write_lines(tmp_path / "in/a.jsonl", texts)
    assert "Languages: pl 1, en 1, unknown 1" in run(tmp_path)
    assert rows(tmp_path / "out", "documents", "language") == ["pl", "en", None]


def test_a_damaged_sheet_is_named_and_can_be_given_again(tmp_path):
    (sheet := tmp_path / "m.csv").write_text("id,autor\na,Prus\n")
    run(tmp_path, "--metadata", sheet)
    next(tmp_path.glob("out/job/sheets/*")).write_text("{}")
    with pytest.raises(UserError, match="give the same --metadata again"):
        assert_sound(tmp_path / "out")
    command("update", tmp_path / "out", "--metadata", sheet)
    assert_sound(tmp_path / "out")
