"""`annotator run` with one worker, which needs no Ray."""

import json
import os
import re
import resource
import signal

import pyarrow.parquet as pq
import pytest
from corpus_support import contents, rows, write_jsonl
from faults_support import TINY, command
from runtime_support import ONE_A_SHARD, SENTENCES, Hold, Job, commits, is_gone, wait_for, write_texts
from support import annotator, in_process

from annotator import load
from annotator.corpus.checking.verify import verify
from annotator.corpus.reader import Corpus
from annotator.errors import UserError

ONE_WORKER = ("--workers", 1, "--gpus", 0)


def test_a_messy_folder_from_a_job_file(tmp_path):
    (tmp_path / "in").mkdir()
    lines = [
        json.dumps({"id": "a", "text": SENTENCES[0], "year": 1998, "tags": ["x"]}),
        '{"id": "cut", "te',
        json.dumps({"id": "empty", "text": ""}),
        json.dumps({"id": "a", "text": "Powtórka."}),
    ]
    (tmp_path / "in/a.jsonl").write_text("\n".join(lines))
    (tmp_path / "in/b.txt").write_text(SENTENCES[1], encoding="utf-8")
    (tmp_path / "job.yaml").write_text("inputs: in\noutput: overridden\ngpus: 0\n")
    profile = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    result = annotator("run", "--job", "job.yaml", "--output", "out", cwd=tmp_path, env=profile)
    assert result.returncode == 0, result.stderr
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "annotator.model.local_engine" in imported
    assert not imported & {"ray", "torch", "transformers"}

    out = tmp_path / "out"
    expected = load().annotate([SENTENCES[0], "", SENTENCES[1]], ids=rows(out, "documents", "doc_id"))
    assert pq.read_table(out / "tokens").equals(expected)
    assert json.loads(rows(out, "documents", "metadata")[0]) == {"year": 1998, "tags": ["x"], "folder": "in"}
    assert rows(out, "rejected", "source", "position") == [("a.jsonl", 2), ("a.jsonl", 4)]
    assert result.stdout.splitlines()[-3] == "Rejected: 2 of 5 records (see rejected/)"
    assert result.stdout.splitlines()[-1] == "  repeated_id: 1"
    assert verify(Corpus.open(out)) == []
    assert command("run", tmp_path / "in", "--output", out).startswith("Nothing to do")


def test_a_wholly_unreadable_input_fails_the_run_and_spares_the_rest(tmp_path):
    good = write_texts(tmp_path / "good.jsonl", 1)
    (tmp_path / "bad.jsonl.gz").write_bytes(b"\x1f\x8b\x08 not gzip")
    for _ in range(2):
        with pytest.raises(UserError, match=r"nothing could be read from bad\.jsonl\.gz"):
            command("run", tmp_path / "bad.jsonl.gz", good, "--output", tmp_path / "out", "--model", TINY)
    assert rows(tmp_path / "out", "documents", "doc_id") == ["d0"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.txt --output out", "no such file"),
        ("a.jsonl --output out --model nope", "unknown model"),
        ("a.jsonl --output out --workers 0", "--workers"),
        ("a.jsonl --output out --encoding nope", "unknown encoding"),
        ("a.jsonl --output out --address nope", "HOST:PORT"),
        ("a.jsonl --output .", "is not a corpus"),
        ("a.jsonl", "--output"),
        ("--output out", "nothing to annotate"),
        ("--job job.yaml", "job.yaml: wrokers"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(tmp_path, arguments, message):
    write_texts(tmp_path / "a.jsonl", 1)
    (tmp_path / "job.yaml").write_text("inputs: [a.jsonl]\noutput: out\nwrokers: 2\n")
    result = in_process("run", *arguments.split(), cwd=tmp_path)
    assert result.returncode != 0
    (line,) = result.stderr.splitlines()
    assert message in line
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.jsonl", "job.yaml"]


def test_records_that_crash_or_raise_are_rejected_alone(tmp_path):
    source = write_texts(tmp_path / "a.jsonl", 6, {1: "segfault", 4: "raise"})
    with Job(tmp_path, source, "--output", tmp_path / "out", "--model", TINY, *ONE_WORKER) as job:
        job.finish()
    crashed, raised = rows(tmp_path / "out", "rejected", "doc_id", "position", "reason", "detail")
    assert crashed[:3] == ("segfault", 2, "crashed")
    assert "Segmentation fault" in crashed[3]
    assert raised[:3] == ("raise", 5, "crashed")
    assert "IndexError" in raised[3]
    assert rows(tmp_path / "out", "documents", "doc_id") == ["d0", "d2", "d3", "d5"]
    assert verify(Corpus.open(tmp_path / "out")) == []

    command("run", source, "--output", tmp_path / "out", "--redo")
    assert rows(tmp_path / "out", "rejected") == []


def test_a_finished_document_that_now_crashes_is_not_lost_unasked(tmp_path):
    source, out = write_texts(tmp_path / "a.jsonl", 2, {1: "raise"}), tmp_path / "out"
    command("run", source, "--output", out, "--model", TINY)
    source.write_text(source.read_text("utf-8").replace("klucze", "kluczyki"), "utf-8")
    with Job(tmp_path, source, "--output", out, "--redo", *ONE_WORKER) as job:
        job.finish(1)
    assert "finished document raise now crashes workers" in job.log
    assert pq.read_table(out / "documents")["doc_id"].to_pylist() == ["d0", "raise"]

    with Job(tmp_path, source, "--output", out, "--redo", "--allow-loss", *ONE_WORKER) as job:
        job.finish()
    assert rows(out, "rejected", "doc_id", "reason") == [("raise", "crashed")]


def test_sigterm_kill_and_a_full_disk_each_lose_only_the_shard_in_flight(tmp_path):
    first, second = Hold(tmp_path / "first"), Hold(tmp_path / "second")
    source, out = write_texts(tmp_path / "a.jsonl", 6, {1: first.id, 3: second.id}), tmp_path / "out"
    arguments = (source, "--output", out, "--model", TINY, *ONE_WORKER, *ONE_A_SHARD)
    with Job(tmp_path, *arguments) as job:
        first.worker(job)
        job.terminate()
        job.finish(130)
    assert "State: interrupted" in command("status", out)
    first.release()

    with Job(tmp_path, *arguments) as job:
        worker = second.worker(job)
        job.send_signal(signal.SIGKILL)
        wait_for(lambda: is_gone(worker))
    done = commits(out)
    assert list(done) == [0, 1, 2]
    assert "State: killed" in command("status", out)

    def allow_only_small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    result = annotator("run", *arguments, preexec_fn=allow_only_small_files)
    assert result.returncode == 1
    assert re.match(r"Error: cannot write to .* repeat the command", result.stderr.splitlines()[-1])

    command("run", *arguments)
    assert done.items() < commits(out).items()
    command("run", *arguments, "--output", tmp_path / "calm")
    assert contents(out) == contents(tmp_path / "calm")


def test_an_estimate_is_close_and_writes_nothing(tmp_path):
    texts = {str(number): f"{SENTENCES[number % 3]} Numer {number}." for number in range(300)}
    source, out = write_jsonl(tmp_path / "a.jsonl", texts), tmp_path / "out"
    result = annotator("run", source, "--output", out, "--estimate", *ONE_WORKER)
    assert not out.exists()
    command("run", source, "--output", out)
    assert f"Segments: about {Corpus.open(out).counts.segments:,}\n" in result.stdout
    kilobytes = float(re.search(r"Disk: about ([\d.]+) kB", result.stdout)[1])
    assert kilobytes * 1000 == pytest.approx(sum(map(len, contents(out).values())), rel=0.05)
    assert re.search(r"Time: about \d+ (s|min)", result.stdout)
