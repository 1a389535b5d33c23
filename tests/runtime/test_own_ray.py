"""Jobs that start their own Ray."""

import ipaddress
import json
import os
import signal
from contextlib import suppress

import psutil
from corpus_support import contents, rows
from faults_support import command
from runtime_support import ONE_A_SHARD, Hold, Job, commits, is_gone, wait_for, write_texts
from support import annotator, in_process

from annotator.corpus.checking.verify import verify
from annotator.corpus.reader import Corpus


def addresses(processes):
    found = set()
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            found |= {end.ip for link in process.net_connections() for end in (link.laddr, link.raddr) if end}
    return {ipaddress.ip_address(address.removeprefix("::ffff:")) for address in found}


def test_a_job_survives_its_worker_its_driver_and_ctrl_c(tmp_path, short_folder):
    holds = [Hold(tmp_path / name) for name in ("first", "second", "third")]
    source = write_texts(tmp_path / "a.jsonl", 8, {2: holds[0].id, 3: holds[1].id, 4: holds[2].id})
    out, home = tmp_path / "out", tmp_path / "home"
    home.mkdir()
    arguments = (source, "--output", out, "--gpus", 0, *ONE_A_SHARD)

    with Job(
        tmp_path, *arguments, "--workers", 2, env={"HOME": str(home), "TMPDIR": str(short_folder)}
    ) as job:
        victim, other = holds[0].worker(job), holds[1].worker(job)
        assert not any("torch" in mapping.path for mapping in victim.memory_maps())
        seen = addresses([job, *job.family()])
        assert seen
        assert all(address.is_loopback for address in seen)

        def status():
            found = json.loads(in_process("status", out, "--json").stdout)
            return found if found["seconds_left"] is not None else None

        running = wait_for(status, job)
        assert (running["state"], running["shards"], running["planned_shards"]) == ("running", 2, 8)
        rival = annotator("run", *arguments, "--workers", 1)
        assert rival.returncode == 1
        assert "another job is writing" in rival.stderr

        victim.kill()
        assert holds[0].worker(job) not in (victim, other)
        holds[0].release()
        holds[2].worker(job)
        done = commits(out)
        job.family()
        job.kill()
    assert list(done) == [0, 1, 2]
    assert list(home.iterdir()) == []

    holds[1].release()
    with Job(tmp_path, *arguments, "--workers", 2) as job:
        wait_for(lambda: len(commits(out)) == 7, job)
        family = job.family()
        os.killpg(job.pid, signal.SIGINT)
        job.finish(130)
        wait_for(lambda: all(map(is_gone, family)))

    assert annotator("run", *arguments).returncode == 0
    assert done.items() < commits(out).items()
    command("run", source, "--output", tmp_path / "calm", *ONE_A_SHARD)
    assert contents(out) == contents(tmp_path / "calm")


def test_an_encoder_on_a_logical_gpu_serves_two_workers_and_is_replaced(tmp_path):
    hold = Hold(tmp_path / "hold")
    source, out = write_texts(tmp_path / "a.jsonl", 6, {3: hold.id}), tmp_path / "out"
    with Job(tmp_path, source, "--output", out, "--gpus", 1, "--workers", 2, *ONE_A_SHARD) as job:
        worker = hold.worker(job)
        assert not any("torch" in mapping.path for mapping in worker.memory_maps())
        (encoder,) = [
            process for process in job.family() if not is_gone(process) and "ray::Encoder" in process.name()
        ]
        encoder.kill()
        wait_for(lambda: is_gone(encoder))
        hold.release()
        job.finish()
    assert "the encoder died" in job.log
    corpus = Corpus.open(out)
    assert verify(corpus) == []
    assert rows(out, "rejected") == []
    assert {shard.record.engine for shard in corpus.shards} == {"torch"}
    stages = json.loads(in_process("status", out, "--json").stdout)["run"]["stages"]
    assert min(stages["encode"]["busy"], stages["decode"]["waiting"]) > 0
