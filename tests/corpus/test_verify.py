"""What `verify` finds, and that a rerun mends it."""

import os
import shutil

import pyarrow as pa
import pytest
from corpus_support import build, chain_tokens, contents, twenties, write_corpus, write_jsonl
from faults_support import command
from support import annotator

from annotator.columns import TOKENS
from annotator.corpus import commit
from annotator.corpus.checking.verify import verify
from annotator.corpus.reader import Corpus
from annotator.names.table import ENTITIES

DOCUMENTS = [{"doc_id": "a", "text": "Ala ma dwa koty"}, {"doc_id": "b", "text": "Ge\u0328s\u0301 je\u00add"}]
SPINES = {
    "token": ["Ala", "ma", "dwa", "koty", "Gęś", "jed"],
    "spine": ["ROOT>S>S", "NP", "NP", "", "ROOT", ""],
    "attach_to": [None, "S", "NP", "NP", None, "ROOT"],
    "attach_height": [None, 2, 1, 1, None, 1],
}


def faults_with(tmp_path, **columns):
    tokens = pa.table(chain_tokens(DOCUMENTS).to_pydict() | SPINES | columns, TOKENS)
    return verify(Corpus.open(write_corpus(tmp_path, [(DOCUMENTS, tokens)])))


def test_sound_rows_pass_with_or_without_layers(tmp_path):
    assert faults_with(tmp_path / "all") == []
    assert faults_with(tmp_path / "none", **{name: [None] * 6 for name in ("head", "ud_head", "spine")}) == []


@pytest.mark.parametrize(
    ("columns", "fault"),
    [
        ({"head": [0, 3, 4, 2, 0, 1]}, "`head` does not form a tree (first in sentence 1 of 'a'"),
        ({"head": [0, 0, 2, 3, 0, 1]}, "`head` does not form a tree"),
        ({"head": [0, 1, 2, 4, 0, 1]}, "`head` does not form a tree"),
        ({"ud_head": [0, 1, 2, 3, 0, 3]}, "`ud_head` does not form a tree (first in sentence 1 of 'b'"),
        ({"ud_head": [0, 1, 2, None, 0, 1]}, "`ud_head` does not form a tree"),
        ({"attach_height": [None, 3, 1, 1, None, 1]}, "spines attach to a node that their head lacks"),
        ({"attach_to": [None, "S", "VP", "NP", None, "ROOT"]}, "spines attach"),
        ({"start": [0, 5, 7, 11, 0, 6]}, "offsets do not point at their token"),
        ({"token": ["Ala", "ma", "dwa", "koty", "Géş", "jed"]}, "offsets do not point"),
        ({"end": [3, 6, 10, 99, 5, 10]}, "offsets do not point"),
        ({"position": [1, 2, 2, 4, 1, 2]}, "missing, repeated or out of order"),
        ({"sentence": [1, 1, 1, 1, 2, 2]}, "missing, repeated or out of order"),
        ({"doc_id": list("aaaacc")}, "belong to no document"),
    ],
)
def test_wrong_rows_are_found_under_a_right_checksum(tmp_path, columns, fault):
    (found,) = faults_with(tmp_path, **columns)
    assert fault in found


def test_an_id_in_two_shards_is_found(tmp_path):
    write_corpus(tmp_path, [(DOCUMENTS, None), ([], None), ([{"doc_id": "a", "text": "Inny tekst"}], None)])
    assert verify(Corpus.open(tmp_path)) == ["shard 2: 1 of its ids are repeats, the first 'a'"]


def test_a_record_that_is_neither_annotated_nor_rejected_is_found(tmp_path):
    write_corpus(tmp_path, [(DOCUMENTS, None)])
    record = tmp_path / "job/shards/00000000.json"
    record.write_text(record.read_text().replace('"documents":2', '"documents":1'))
    assert "shard 0: 2 records were read, and 1 annotated or rejected" in verify(Corpus.open(tmp_path))


def flip_a_bit(path, *, seconds_later):
    facts, content = path.stat(), bytearray(path.read_bytes())
    content[40] ^= 1
    path.write_bytes(content)
    os.utime(path, ns=(facts.st_atime_ns, facts.st_mtime_ns + seconds_later * 10**9))


DAMAGE = {
    "deleted": lambda out: (out / "documents/00000001.parquet").unlink(),
    "cut short": lambda out: os.truncate(out / "tokens/00000001.parquet", 100),
    "overwritten": lambda out: flip_a_bit(out / "tokens/00000001.parquet", seconds_later=3600),
    "record lost": lambda out: (out / "job/shards/00000001.json").unlink(),
    "record garbled": lambda out: (out / "job/shards/00000001.json").write_bytes(b"\xff{"),
}


@pytest.fixture
def job(tmp_path):
    source, out = write_jsonl(tmp_path / "a.jsonl", twenties("a", 6)), tmp_path / "out"
    build([source], out)
    return source, out


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_rerun_mends_damage_without_being_told(job, kind):
    source, out = job
    sound = contents(out)
    DAMAGE[kind](out)
    (fault,) = verify(Corpus.open(out))
    assert "shard 1" in fault
    (out / "job/damaged.json").unlink(missing_ok=True)
    assert build([source], out) == [1]
    assert contents(out) == sound


def test_a_rerun_mends_the_silent_rot_that_verify_found(job):
    source, out = job
    flip_a_bit(out / "tokens/00000002.parquet", seconds_later=0)
    result = annotator("verify", out, "--workers", 2)
    assert (result.returncode, result.stdout) == (1, "shard 2: tokens/00000002.parquet fails its checksum\n")
    assert build([source], out) == [2]
    assert build([source], out) == []
    assert "6 records read = 6 annotated + 0 rejected" in command("verify", out)


def test_a_stray_file_that_queries_would_read_is_found(job):
    _, out = job
    shutil.copy(out / "tokens/00000000.parquet", out / "tokens/copy.parquet")
    (fault,) = verify(Corpus.open(out))
    assert fault.startswith("tokens/copy.parquet is no part of the corpus")


def test_the_columns_and_the_table_of_format_2_are_checked(tmp_path, monkeypatch):
    fault, _ = faults_with(tmp_path / "part", corrected=[True, True, False, False, False, False])
    assert "only a part of a sentence is marked" in fault
    speakers = [{"start": 0, "end": 3, "name": "A"}, {"start": 2, "end": 6, "name": "B"}]
    write_corpus(tmp_path / "speakers", [([DOCUMENTS[0] | {"speakers": speakers}], None)])
    assert "speakers of 'a' overlap" in verify(Corpus.open(tmp_path / "speakers"))[0]
    write_corpus(tmp_path / "twins", [([DOCUMENTS[0], DOCUMENTS[0] | {"doc_id": "c"}], None)])
    assert "`duplicate_of` is out of date" in verify(Corpus.open(tmp_path / "twins"))[0]
    monkeypatch.setattr(commit, "entity_rows", lambda *_, **__: ENTITIES.empty_table())
    (fault,) = faults_with(tmp_path / "entities", ne=["B-persName", *["O"] * 5])
    assert "entities are not those of the column `ne`" in fault
