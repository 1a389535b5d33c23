import gzip
import json
import os
import shutil
from pathlib import Path

import pytest
from corpus_support import MODEL, build, contents, remove, rows, twenties, write_jsonl, write_lines
from faults_support import command, killed
from inputs_support import tar_of

from annotator.corpus.checking.verify import verify
from annotator.corpus.reader import Corpus
from annotator.errors import UserError

TEXTS = twenties("a", 4)
LINES = list(TEXTS.values())


@pytest.fixture
def job(tmp_path):
    source, out = write_jsonl(tmp_path / "a.jsonl", TEXTS), tmp_path / "out"
    build([source], out)
    return source, out


def test_a_removed_document_leaves_only_its_id(job):
    _, out = job
    before = contents(out)
    assert command("remove", out, "a1") == "Removed 1 document.\n"
    # 0.2.0 stops at a removal without `ids`, where it would otherwise bring the text back.
    assert "ids" not in json.loads((out / "job/removed/00000000.json").read_text())
    assert rows(out, "documents", "doc_id") == ["a0", "a2", "a3"]
    assert "001" not in rows(out, "tokens", "token")
    assert rows(out, "rejected", "doc_id", "reason") == [("a1", "removed")]
    assert contents(out)["tokens/00000001.parquet"] == before["tokens/00000001.parquet"]
    assert Corpus.open(out).find("a1") is None
    assert verify(Corpus.open(out)) == []


def test_no_rerun_brings_it_back(job, tmp_path):
    source, out = job
    remove(out, "a1", "a0", "later")
    assert build([source], out) == []
    more = write_jsonl(tmp_path / "b.jsonl", {"later": "Tekst", "a1": "Tekst"})
    build([source, more], out, model=MODEL.model_copy(update={"hash": "1" * 64}), redo=True)
    assert rows(out, "documents", "doc_id") == ["a2", "a3"]
    assert verify(Corpus.open(out)) == []


def test_ids_from_a_windows_file_and_an_unknown_id(job, tmp_path):
    _, out = job
    (tmp_path / "ids.txt").write_bytes(b"\xef\xbb\xbfa0\r\n\r\na3 \r\ntypo\r\n")
    with pytest.raises(UserError, match=r"'typo'.*--undo"):
        command("remove", out, "--ids-from", tmp_path / "ids.txt")
    assert rows(out, "documents", "doc_id") == ["a1", "a2"]


@pytest.mark.parametrize("name", ["tokens/00000000.parquet", "job/shards/00000000.json"])
def test_it_goes_from_a_damaged_or_uncommitted_shard_too(job, name):
    source, out = job
    os.truncate(out / name, 10)
    remove(out, "a1")
    assert rows(out, "documents", "doc_id") == ["a0", "a2", "a3"]
    assert set(rows(out, "tokens", "doc_id")) - {"a0"} == {"a2", "a3"}
    assert "a0" in rows(out, "tokens", "doc_id") or name.startswith("tokens")
    source.unlink()
    assert build([], out) == [0]
    assert verify(Corpus.open(out)) == []
    assert rows(out, "documents", "doc_id") == ["a0", "a2", "a3"]


@pytest.mark.parametrize(
    "lines",
    [["Wstęp.", *LINES], LINES[::-1], [LINES[0], *LINES[2:]], [*LINES, LINES[1].replace(" ", "\r\n")]],
)
def test_a_takedown_follows_the_text_and_hits_no_neighbour(tmp_path, lines):
    source, out = write_lines(tmp_path / "a.jsonl", LINES), tmp_path / "out"
    build([source], out)
    remove(out, "a.jsonl#2")
    build([write_lines(source, lines)], out, redo=True)
    assert rows(out, "documents", "text") == [line for line in lines if "001" not in line]
    assert verify(Corpus.open(out)) == []
    assert not any(b"ma 001" in path.read_bytes() for path in out.glob("job/*/*"))


def test_the_text_goes_under_every_id_but_an_empty_one_goes_alone(tmp_path):
    source = write_lines(tmp_path / "a.jsonl", ["Sekret.", "", "Inny.", "Sekret.", ""])
    build([source], out := tmp_path / "out")
    assert "taken down: 'a.jsonl#4'" in command("remove", out, "a.jsonl#1", "a.jsonl#2")
    assert rows(out, "documents", "doc_id") == ["a.jsonl#3", "a.jsonl#5"]


def test_it_holds_when_the_file_is_read_in_another_encoding(tmp_path):
    (source := tmp_path / "a.csv").write_text("text\nGęś śpi\nŚwit\n", "windows-1250")
    build([source], out := tmp_path / "out", encoding="latin-1")
    remove(out, "a.csv#1")
    build([source], out, encoding="windows-1250", redo=True)
    assert rows(out, "documents", "text") == ["Świt"]


def test_an_id_that_arrives_later_takes_its_text_down(job, tmp_path):
    _, out = job
    remove(out, "later")
    build([write_jsonl(tmp_path / "b.jsonl", {"later": "Sekret."})], out)
    build([write_jsonl(tmp_path / "c.jsonl", {"other": "Sekret."})], out)
    assert rows(out, "documents", "text") == LINES


def test_no_reader_gives_out_a_document_once_its_removal_is_recorded(job, tmp_path):
    _, out = job
    assert killed(5, lambda: remove(out, "a1"))
    assert list(out.glob("job/removed/*")) and "a1" in rows(out, "documents", "doc_id")
    status = json.loads(command("status", out, "--json"))
    assert (status["state"], status["counts"]["documents"], status["reasons"]) == (
        "removing",
        3,
        {"removed": 1},
    )
    command("export", out, "--format", "conllu", "--output", tmp_path / "out.conllu", "--workers", 1)
    exported = (tmp_path / "out.conllu").read_text("utf-8")
    assert "002" in exported and "ma 001" not in exported
    command("report", out, "--output", tmp_path / "report.html")
    assert ">001<" not in (tmp_path / "report.html").read_text("utf-8")
    with pytest.raises(UserError, match="has no document 'a1'"):
        command("show", out, "--doc", "a1")
    (fault,) = verify(Corpus.open(out))
    assert "a removal was cut short" in fault
    command("remove", out, "a1")
    assert verify(Corpus.open(out)) == []


def test_a_mistaken_removal_is_undone(job, tmp_path):
    source, out = job
    command("remove", out, "a0")
    remove(out, "b0")
    assert "Lifted 2 takedowns" in command("remove", out, "a0", "b0", "--undo")
    remove(out, "a1")
    build([source, write_jsonl(tmp_path / "b.jsonl", {"b0": "Nowy."})], out)
    assert rows(out, "documents", "doc_id") == ["a0", "a2", "a3", "b0"]
    assert build([source], out) == []
    with pytest.raises(UserError, match="no takedown for the id 'a2'"):
        command("remove", out, "a2", "--undo")


def test_undo_takes_the_id_that_a_moved_record_has_now(tmp_path):
    source, out = write_lines(tmp_path / "a.jsonl", LINES), tmp_path / "out"
    build([source], out)
    remove(out, "a.jsonl#1", "a.jsonl#2")
    build([write_lines(source, ["Wstęp.", *LINES])], out, redo=True)
    remove(out, "a.jsonl#2", undo=True)
    build([source], out)
    assert rows(out, "documents", "text") == ["Wstęp.", LINES[0], *LINES[2:]]


@pytest.fixture
def old(tmp_path):
    """A corpus in which 0.2.0 removed `a.jsonl#2`, `b.txt#1`, and `c.jsonl#2` for repeating `c.jsonl#1`.

    Never regenerate it. Its inputs are no longer where they were read.
    """
    folder = shutil.copytree(Path(__file__).with_name("removed_by_id"), tmp_path / "copy")
    return folder / "in", folder / "corpus"


def compress_all(folder):
    for path in list(folder.iterdir()):
        path.with_name(path.name + ".gz").write_bytes(gzip.compress(path.read_bytes()))
        path.unlink()


def pack_all(folder):
    members = {path.name: path.read_text("utf-8") for path in sorted(folder.iterdir())}
    for name in members:
        (folder / name).unlink()
    (folder / "all.tar").write_bytes(tar_of(members))


OLD_CHANGES = {
    "none": lambda _: None,
    "a record in front": lambda folder: write_lines(folder / "a.jsonl", ["Wstęp.", *LINES]),
    "the record deleted": lambda folder: write_lines(folder / "a.jsonl", [LINES[0], *LINES[2:]]),
    "renamed": lambda folder: (folder / "b.txt").rename(folder / "d.txt"),
    "compressed": compress_all,
    "packed": pack_all,
}


@pytest.mark.parametrize("change", OLD_CHANGES)
def test_takedowns_that_knew_only_an_id_keep_holding(old, change):
    folder, out = old
    OLD_CHANGES[change](folder)
    build([folder], out, redo=True)
    assert set(rows(out, "documents", "text")) - {"Wstęp."} == {LINES[0], *LINES[2:], "Dwa razy.", "Raz."}
    assert verify(Corpus.open(out)) == []
    build([write_lines(folder / "new.jsonl", ["Tajny list.", "Nowy."])], out)
    assert "Tajny list." not in rows(out, "documents", "text")


def test_such_a_takedown_is_not_guessed_at(old):
    folder, out = old
    write_lines(folder / "a.jsonl", [LINES[0], "Wstawka.", *LINES[1:]])
    with pytest.raises(
        UserError, match=r"only the place of the removed 'a\.jsonl#2'.*Run once with the file as"
    ):
        build([folder], out, redo=True)
    write_lines(folder / "a.jsonl", LINES)
    assert build([folder], out) == []
    write_lines(folder / "a.jsonl", [LINES[0], "Wstawka.", *LINES[1:]])
    build([folder], out, redo=True)
    assert set(rows(out, "documents", "text")) == {LINES[0], "Wstawka.", *LINES[2:], "Dwa razy.", "Raz."}
