"""Inputs and a corpus on a real S3 server."""

import pytest
from runtime_support import ONE_A_SHARD, commits, write_texts
from support import annotator

from annotator.corpus import layout
from annotator.corpus.reader import Corpus
from annotator.corpus.runs import exclusive_run
from annotator.corpus.storage import Storage
from annotator.corpus.writer import Revoked


def test_run_remove_mend_and_verify(s3, tmp_path):
    Storage.at(s3).write("in/a.jsonl", write_texts(tmp_path / "a.jsonl", 3).read_bytes())
    out = f"{s3}/out"
    command = ("run", f"{s3}/in/", "--output", out, "--workers", 1, "--gpus", 0, *ONE_A_SHARD)
    result = annotator(*command)
    assert result.returncode == 0, result.stderr
    assert annotator("remove", out, "d0").returncode == 0
    before = commits(out)
    Storage.at(out).delete("tokens/00000002.parquet")
    assert annotator("verify", out).stdout == "shard 2: tokens/00000002.parquet is missing\n"
    assert annotator(*command).returncode == 0
    assert [shard for shard, run in commits(out).items() if run != before[shard]] == [2]
    assert "3 records read = 2 annotated + 1 rejected" in annotator("verify", out).stdout
    assert Corpus.open(out).find("d1").source == "a.jsonl"
    assert Storage.at(out).entries(layout.WRITERS) == {}


@pytest.mark.parametrize("operation", ["write", "move"])
def test_the_fence_holds_without_real_renames(s3, operation):
    storage = Storage.at(s3)
    with exclusive_run(storage, "run", print) as run:
        lost = run.writer.for_worker("w1")
        paused = Storage.at(s3)

        def replace_first(*arguments):
            lost.revoke()
            run.writer.for_worker("w2").publish({"tokens/0.parquet": b"later"})
            return getattr(storage, operation)(*arguments)

        setattr(paused, operation, replace_first)
        with pytest.raises(Revoked):
            type(lost)(paused, lost.run, lost.worker).publish({"tokens/0.parquet": b"orphan"})
    assert storage.read("tokens/0.parquet") == b"later"


def test_a_missing_bucket_gets_one_line(s3, tmp_path):
    result = annotator("run", write_texts(tmp_path / "a.jsonl", 1), "--output", "s3://absent/out")
    (line,) = result.stderr.splitlines()
    assert "absent" in line
