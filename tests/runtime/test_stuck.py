"""Nothing waits for ever."""

import signal
from concurrent.futures import Future

import pytest
from corpus_support import rows
from runtime_support import ONE_A_SHARD, Hold, Job, is_gone, wait_for, write_texts

from annotator.runtime import heartbeat


@pytest.mark.parametrize("n_workers", [1, 2], ids=["child process", "Ray"])
def test_a_frozen_worker_is_replaced(tmp_path, n_workers):
    holds, out = [Hold(tmp_path / f"hold{number}") for number in range(n_workers)], tmp_path / "out"
    source = write_texts(tmp_path / "a.jsonl", 2, {number: hold.id for number, hold in enumerate(holds)})
    arguments = (source, "--output", out, "--gpus", 0, "--workers", n_workers, *ONE_A_SHARD)
    with Job(tmp_path, *arguments, env={"IMPATIENT": "SILENCE_SECONDS=5 BEAT_SECONDS=1"}) as job:
        frozen = holds[-1].worker(job)
        assert frozen.name().startswith("ray::") == (n_workers == 2)
        frozen.suspend()
        for hold in holds:
            hold.release()
        job.finish()
        wait_for(lambda: is_gone(frozen))
    assert "the worker made no progress" in job.log
    assert (len(rows(out, "documents")), rows(out, "rejected")) == (2, [])


def test_a_record_that_never_ends_is_rejected(tmp_path):
    source, out = write_texts(tmp_path / "a.jsonl", 3, {1: "loop"}), tmp_path / "out"
    limits = "SILENCE_SECONDS=2 BEAT_SECONDS=0.2 STEP_SECONDS=0.2"
    with Job(tmp_path, source, "--output", out, "--gpus", 0, env={"IMPATIENT": limits}) as job:
        job.finish()
    (reject,) = rows(out, "rejected")
    assert reject["reason"] == "crashed" and "made no progress" in str(reject)
    assert len(rows(out, "documents")) == 2


def test_sigterm_while_ray_starts_leaves_nothing(tmp_path, short_folder):
    source = write_texts(tmp_path / "a.jsonl", 4, {0: Hold(tmp_path / "hold").id})
    arguments = (source, "--output", tmp_path / "out", "--gpus", 0, "--workers", 2, *ONE_A_SHARD)
    before = set(short_folder.iterdir())
    with Job(tmp_path, *arguments, env={"TMPDIR": str(short_folder)}) as job:
        wait_for(lambda: any(not is_gone(one) and one.name() == "gcs_server" for one in job.family()), job)
        job.send_signal(signal.SIGTERM)
        wait_for(lambda: job.family() and job.poll() is not None)
        job.finish(130)
        wait_for(lambda: all(map(is_gone, job.family())))
    assert set(short_folder.iterdir()) == before


def test_a_step_within_a_step_has_its_own_limit_and_a_suspended_driver_blames_nobody(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(heartbeat, "time", type("Clock", (), {"monotonic": lambda: now[0]}))
    steps, listener = heartbeat.Steps(), heartbeat.Listener(60)
    with steps.step(10):
        with steps.step(1000):
            now[0] += 900
            assert steps.is_on_time()
        assert steps.is_on_time()
        now[0] += 11
        assert not steps.is_on_time()
    assert steps.is_on_time()
    assert not listener.is_silent(has_beaten=False)


def test_an_actor_that_freezes_between_its_start_and_its_first_beat_falls_silent(monkeypatch):
    from annotator.runtime.actors import Started
    from annotator.runtime.ray_pool import PoolActor, RayPool

    now, started = [0.0], Future()
    monkeypatch.setattr(heartbeat, "time", type("Clock", (), {"monotonic": lambda: now[0]}))
    started.set_result(Started("node"))
    member = PoolActor(None, started)

    def is_silent_after_two_minutes():
        for _ in range(120):
            now[0] += 1
            is_silent = member.listener.is_silent(has_beaten=False)
        return is_silent

    assert not is_silent_after_two_minutes()  # Ray may still be looking for a node.
    object.__new__(RayPool)._finish_start(member, [member])
    assert is_silent_after_two_minutes()
