"""Cuts, reruns with more or other inputs, and repeated ids."""

import os
import shutil

import pytest
from corpus_support import MODEL, build, contents, rows, twenties, write_jsonl

from annotator.corpus.checking.verify import verify
from annotator.corpus.feed import InputChanged
from annotator.corpus.planning import planner
from annotator.corpus.reader import Corpus
from annotator.errors import UserError


@pytest.fixture
def out(tmp_path):
    return tmp_path / "corpus"


def ids_by_shard(out):
    return [shard.read("documents")["doc_id"].to_pylist() for shard in Corpus.open(out).shards]


def test_a_large_file_gives_many_shards_and_small_files_share_one(tmp_path, out):
    write_jsonl(tmp_path / "in/a.jsonl", twenties("a", 3))
    write_jsonl(tmp_path / "in/b.jsonl", twenties("b", 1))
    write_jsonl(tmp_path / "in/c.jsonl", {"novel": "słowo " * 100, "empty": "", "last": "koniec"})
    build([tmp_path / "in"], out)
    assert ids_by_shard(out) == [["a0", "a1"], ["a2", "b0"], ["novel"], ["empty", "last"]]
    assert Corpus.open(out).finished


def test_a_rerun_reads_and_writes_nothing(tmp_path, out):
    source = write_jsonl(tmp_path / "a.jsonl", twenties("a", 5))
    build([source], out)
    steps, opened = sorted(out.glob("job/plan/*")), []
    assert build([source], out, opened=opened) == []
    assert opened == []
    assert sorted(out.glob("job/plan/*")) == steps


def test_new_files_append_shards_and_move_none(tmp_path, out):
    write_jsonl(tmp_path / "in/m.jsonl", twenties("m", 3))
    build([tmp_path / "in"], out)
    before, opened = contents(out), []
    write_jsonl(tmp_path / "in/a.jsonl", twenties("a", 1))
    assert build([tmp_path / "in"], out, opened=opened, shard_chars=1000) == [2]
    assert opened == ["a.jsonl"]
    assert before.items() <= contents(out).items()


def test_an_output_inside_the_input_is_not_read_back(tmp_path, out):
    write_jsonl(tmp_path / "a.jsonl", twenties("a", 2))
    build([tmp_path], out)
    assert build([tmp_path], out) == []


def test_touched_or_moved_inputs_are_not_changed(tmp_path, out):
    source = write_jsonl(tmp_path / "scratch1/a.jsonl", twenties("a", 3))
    build([source.parent], out)
    os.utime(source, (1, 1))
    assert build([source.parent], out) == []
    shutil.move(source.parent, tmp_path / "scratch2")
    (out / "tokens/00000001.parquet").unlink()
    assert build([tmp_path / "scratch2"], out) == [1]
    assert rows(out, "rejected") == []


def test_another_file_of_the_same_name_and_size_is_new(tmp_path, out):
    build([write_jsonl(tmp_path / "2023/data.jsonl", twenties("a", 2))], out)
    build([write_jsonl(tmp_path / "2024/data.jsonl", twenties("b", 2))], out)
    assert rows(out, "documents", "doc_id") == ["a0", "a1", "b0", "b1"]


def test_a_changed_input_is_named_and_redo_does_only_its_shard(tmp_path, out):
    texts = twenties("a", 6)
    source = write_jsonl(tmp_path / "a.jsonl", texts)
    build([source], out)
    before = contents(out)
    write_jsonl(source, texts | {"a3": "Inny tekst."})
    with pytest.raises(UserError, match=r"a\.jsonl has changed.*--redo to annotate 1 of its 3 shards"):
        build([source], out)
    assert contents(out) == before
    assert build([source], out, redo=True) == [1]
    assert rows(out, "documents", "text")[3] == "Inny tekst."
    assert build([source], out) == []


@pytest.mark.parametrize(
    "versions",
    [
        [twenties("a", 7)],
        [twenties("a", 1), twenties("a", 6)],
        [twenties("b", 1) | twenties("a", 5)],
        [{f"a{number}": "długi tekst " * 20 for number in range(5)}, twenties("a", 5)],
    ],
    ids=["grown", "shrunk and grown", "shifted", "swollen"],
)
def test_after_redo_the_corpus_holds_just_what_the_input_holds(tmp_path, out, versions):
    source = write_jsonl(tmp_path / "a.jsonl", twenties("a", 5))
    build([source], out)
    for texts in versions:
        write_jsonl(source, texts)
        with pytest.raises(UserError, match="--redo"):
            build([source], out)
        build([source], out, redo=True, allow_loss=len(texts) == 1)
        assert sorted(rows(out, "documents", "doc_id", "text")) == sorted(texts.items())
        assert max(shard.counts.characters for shard in Corpus.open(out).shards) <= 240
        assert verify(Corpus.open(out)) == []


def test_a_changed_setting_is_named_and_applies_to_the_named_file_only(tmp_path, out):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/new.txt").write_text("Żółw", encoding="utf-8")
    (tmp_path / "in/old.txt").write_text("Gęś śpi", encoding="windows-1250")
    build([tmp_path / "in"], out)
    assert rows(out, "rejected", "source") == ["old.txt"]
    with pytest.raises(UserError, match=r"--encoding is cp1250 and was utf-8 for old\.txt"):
        build([tmp_path / "in/old.txt"], out, encoding="windows-1250")
    build([tmp_path / "in/old.txt"], out, encoding="windows-1250", redo=True)
    assert rows(out, "documents", "text") == ["Żółw", "Gęś śpi"]
    assert rows(out, "rejected") == []


@pytest.mark.parametrize("change", [{"hash": "1" * 64}, {"dictionary": "sgjp-2030"}])
def test_another_model_or_dictionary_needs_redo(tmp_path, out, change):
    source = write_jsonl(tmp_path / "a.jsonl", twenties("a", 4))
    build([source], out)
    other = MODEL.model_copy(update=change)
    with pytest.raises(UserError, match=r"the (model|dictionary) is .* 2 of its 2 shards"):
        build([source], out, model=other)
    assert build([source], out, model=other, redo=True) == [0, 1]
    assert build([source], out, model=other.model_copy(update={"name": "renamed"})) == []


def test_another_model_takes_the_texts_of_a_deleted_input_from_the_corpus(tmp_path, out):
    first = write_jsonl(tmp_path / "a.jsonl", twenties("a", 2))
    build([first], out)
    first.unlink()
    second = write_jsonl(tmp_path / "b.jsonl", twenties("b", 2))
    assert build([second], out, model=MODEL.model_copy(update={"hash": "1" * 64}), redo=True) == [0, 1]
    assert rows(out, "documents", "doc_id", "text") == list((twenties("a", 2) | twenties("b", 2)).items())
    assert Corpus.open(out).finished


def test_a_change_that_keeps_size_and_time_is_caught_when_the_shard_is_read(tmp_path, out):
    source = write_jsonl(tmp_path / "a.jsonl", twenties("a", 2))
    build([source], out)
    facts = source.stat()
    source.write_text(source.read_text().replace("Ala", "Ola"))
    os.utime(source, ns=(facts.st_atime_ns, facts.st_mtime_ns))
    (out / "documents/00000000.parquet").unlink()
    with pytest.raises(InputChanged):
        build([source], out)
    build([source], out, redo=True)
    assert rows(out, "tokens", "token")[0] == "Ola"


def test_repeated_ids_are_rejected_across_shards_and_runs(tmp_path, out):
    first = write_jsonl(tmp_path / "a.jsonl", [*twenties("a", 3).items(), ("a0", "drugi"), ("a2", "drugi")])
    build([first], out)
    second = write_jsonl(tmp_path / "b.jsonl", {"b0": "nowy", "a1": "drugi"})
    build([second], out)
    assert rows(out, "documents", "doc_id") == ["a0", "a1", "a2", "b0"]
    assert rows(out, "rejected", "doc_id", "source", "position", "reason") == [
        ("a0", "a.jsonl", 4, "repeated_id"),
        ("a2", "a.jsonl", 5, "repeated_id"),
        ("a1", "b.jsonl", 2, "repeated_id"),
    ]


def test_a_repeat_is_admitted_once_the_earlier_record_is_gone(tmp_path, out):
    first = write_jsonl(tmp_path / "a.jsonl", twenties("a", 2))
    second = write_jsonl(tmp_path / "b.jsonl", {"a1": "drugi"})
    build([first, second], out)
    write_jsonl(first, twenties("a", 1))
    assert build([first, second], out, redo=True) == [0, 1]
    assert rows(out, "documents", "doc_id", "source") == [("a0", "a.jsonl"), ("a1", "b.jsonl")]


def test_a_corpus_with_a_half_planned_input_is_not_finished_by_other_inputs(tmp_path, out, monkeypatch):
    source = write_jsonl(tmp_path / "a.jsonl", twenties("a", 6))
    with monkeypatch.context() as patch:
        patch.setattr(planner, "STEP_RECORDS", 1)
        patch.setattr(planner, "replace", lambda *_, **__: 1 / 0)  # Called as an input ends.
        with pytest.raises(ZeroDivisionError):
            build([source], out)
    build([write_jsonl(tmp_path / "b.jsonl", twenties("b", 1))], out)
    assert not Corpus.open(out).finished
    build([source], out)
    assert Corpus.open(out).finished
    assert sorted(rows(out, "documents", "doc_id")) == [*twenties("a", 6), "b0"]
