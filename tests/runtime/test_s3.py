"""Inputs and a corpus on a real S3 server."""

import os
from contextlib import suppress
from fnmatch import fnmatch

import boto3
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from corpus_support import build
from faults_support import TINY, command
from runtime_support import ONE_A_SHARD, commits, write_texts
from support import annotator

from annotator.corpus import layout
from annotator.corpus.checking.verify import verify
from annotator.corpus.reader import Corpus
from annotator.corpus.runs import exclusive_run
from annotator.corpus.storage import Storage
from annotator.corpus.writer import Revoked


def test_run_remove_mend_and_verify(s3, tmp_path):
    Storage.at(s3).write("in/a.jsonl", write_texts(tmp_path / "a.jsonl", 3).read_bytes())
    out = f"{s3}/out"
    job = ("run", f"{s3}/in/", "--output", out, *ONE_A_SHARD)
    result = annotator(*job, "--model", TINY, "--workers", 1, "--gpus", 0)
    assert result.returncode == 0, result.stderr
    command("remove", out, "d0")
    before = commits(out)
    Storage.at(out).delete("tokens/00000002.parquet")
    assert verify(Corpus.open(out)) == ["shard 2: tokens/00000002.parquet is missing"]
    Storage.at(s3).move("in/a.jsonl", "in/b.jsonl")
    command(*job)
    assert [shard for shard, run in commits(out).items() if run != before[shard]] == [2]
    assert "3 records read = 2 annotated + 1 rejected" in command("verify", out)
    assert Corpus.open(out).plan.model.name == "tiny"
    assert Corpus.open(out).find("d1").source == "a.jsonl"
    assert Storage.at(out).entries(layout.WRITERS) == {}


def test_a_removal_names_every_old_version_that_holds_the_text(s3, tmp_path):
    client = boto3.client("s3", endpoint_url=os.environ["AWS_ENDPOINT_URL"])
    client.create_bucket(Bucket="versioned")
    client.put_bucket_versioning(Bucket="versioned", VersioningConfiguration={"Status": "Enabled"})
    build([write_texts(tmp_path / "a.jsonl", 2)], Storage.at("s3://versioned/out"))
    named = command("remove", "s3://versioned/out", "d0").split()
    holders = set()
    for version in client.list_object_versions(Bucket="versioned")["Versions"]:
        stored = client.get_object(Bucket="versioned", Key=version["Key"], VersionId=version["VersionId"])
        content = stored["Body"].read()
        with suppress(pa.ArrowInvalid):
            content = str(pq.ParquetFile(pa.BufferReader(content)).read().to_pylist())
        if "piwnicy" in str(content):
            holders.add(f"s3://versioned/{version['Key']}")
    assert any("job/writers" in holder for holder in holders)
    assert all(any(fnmatch(holder, name) for name in named) for holder in holders)


@pytest.mark.parametrize("operation", ["write", "copy"])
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
