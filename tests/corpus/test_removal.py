import os

import pytest
from corpus_support import MODEL, build, contents, remove, rows, twenties, write_jsonl
from support import annotator

from annotator.corpus.reader import Corpus
from annotator.corpus.verify import verify

TEXTS = twenties("a", 4)


@pytest.fixture
def job(tmp_path):
    source, out = write_jsonl(tmp_path / "a.jsonl", TEXTS), tmp_path / "out"
    build([source], out)
    return source, out


def test_a_removed_document_leaves_only_its_id(job):
    _, out = job
    before = contents(out)
    result = annotator("remove", out, "a1")
    assert (result.returncode, result.stdout) == (0, "Removed 1 document.\n")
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
    result = annotator("remove", out, "--ids-from", tmp_path / "ids.txt")
    assert result.returncode == 1
    assert "'typo'" in result.stderr
    assert rows(out, "documents", "doc_id") == ["a1", "a2"]


@pytest.mark.parametrize("name", ["tokens/00000000.parquet", "job/shards/00000000.json"])
def test_it_goes_from_a_damaged_or_uncommitted_shard_too(job, name):
    source, out = job
    os.truncate(out / name, 10)
    remove(out, "a1")
    assert "a1" not in rows(out, "documents", "doc_id") + rows(out, "tokens", "doc_id")
    assert build([source], out) == [0]
    assert rows(out, "documents", "doc_id") == ["a0", "a2", "a3"]
