import pickle
import shutil
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
import pytest
from corpus_support import MODEL, build, remove, rows, twenties, write_jsonl, write_lines

from annotator.corpus.checking.verify import verify
from annotator.corpus.model_copy import choose_model
from annotator.corpus.reader import Corpus
from annotator.corpus.status import status_of
from annotator.corpus.storage import Storage
from annotator.errors import UserError
from annotator.plumbing.locations import resolve


@pytest.fixture
def out(tmp_path):
    build([write_jsonl(tmp_path / "a.jsonl", twenties("a", 5))], tmp_path / "out")
    return tmp_path / "out"


def test_shards_counts_and_one_document(out):
    corpus = Corpus.open(out)
    assert (corpus.counts.documents, corpus.counts.sentences, corpus.counts.segments) == (5, 5, 30)
    shard = pickle.loads(pickle.dumps(corpus.shards[1]))
    assert [len(batch) for batch in shard.batches("tokens", ["token"], rows=10)] == [10, 2]
    document = corpus.find("a3")
    assert (
        document.tokens["token"].to_pylist()
        == document.text.split()
        == ["Ala", "ma", "003", "kotów", "a", "."]
    )
    assert corpus.find("a9") is None


def test_duckdb_reads_every_table_even_an_empty_one(out):
    tables = ("tokens", "documents", "rejected")
    assert [
        duckdb.sql(f"select count(*) from '{out}/{name}/*.parquet'").fetchall()[0][0] for name in tables
    ] == [30, 5, 0]


def test_every_file_names_its_format_model_and_dictionary(out):
    for path in out.glob("*/*.parquet"):
        metadata = pq.read_metadata(path).metadata
        assert metadata[b"annotator.format"] == b"2"
        assert metadata[b"annotator.model_hash"] == MODEL.hash.encode()
        assert b"annotator.dictionary" in metadata


@pytest.mark.parametrize("name", ["missing", "a.jsonl", "out/tokens"])
def test_what_is_no_corpus_is_refused(out, name):
    with pytest.raises(UserError, match="corpus"):
        Corpus.open(out.parent / name)


@pytest.mark.parametrize("location", ["gs://b/x", "s3://", "s3://key:secret@b/x", "s3://b/x?region=y"])
def test_an_address_that_would_be_misread_is_refused_without_echoing_keys(location):
    with pytest.raises(UserError) as refusal:
        resolve(location)
    assert "secret@" not in str(refusal.value)


def test_a_stored_corpus_of_format_1_opens_resumes_and_grows(tmp_path):
    """Never regenerate these files: they stand for the corpora that users already have."""
    folder = shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "copy")
    source, out = folder / "texts.jsonl", folder / "corpus"
    corpus = Corpus.open(out)
    assert verify(corpus) == []
    assert status_of(corpus.storage).reasons == {"repeated_id": 1, "removed": 1}
    assert corpus.find("a").metadata == '{"year": 1998}'
    assert build([source], out) == []
    assert build([source, write_jsonl(tmp_path / "more.jsonl", {"a": "Znowu", "c": "Nowy"})], out) == [1]
    remove(out, "a")
    assert rows(out, "documents", "doc_id") == ["c"]


def test_a_stored_corpus_with_digests_a_copy_and_its_model_goes_on(tmp_path):
    """Never regenerate these files either. `a.jsonl#2` is removed, and `b.jsonl` is a copy of `a.jsonl`."""
    folder = shutil.copytree(Path(__file__).with_name("with_digests"), tmp_path / "copy")
    out, model = folder / "corpus", Corpus.open(folder / "corpus").plan.model
    assert verify(Corpus.open(out)) == []
    assert choose_model(Storage.at(out), model, None, "pl-fast", tmp_path, redo=False).hash == model.hash
    assert build([folder / "in"], out, model=model) == []
    write_lines(folder / "in/a.jsonl", ["Wstęp.", "Żółw śpi.", "Kot też.", "Pies nie."])
    build([folder / "in"], out, model=model, redo=True)
    assert rows(out, "documents", "text") == ["Wstęp.", "Żółw śpi.", "Pies nie."]
