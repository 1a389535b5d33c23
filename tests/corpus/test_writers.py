"""One writer at a time, and the fence that stops all earlier ones."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from annotator.corpus import layout, runs
from annotator.corpus.reader import Corpus
from annotator.corpus.runs import RunRecord, exclusive_run
from annotator.corpus.storage import Storage
from annotator.corpus.writer import Revoked, Writer, revoke
from annotator.errors import UserError

FILE = "tokens/00000000.parquet"


def quiet_job(storage, *, updated):
    """What a job leaves when its machine is preempted."""
    layout.make_corpus(storage)
    writer = Writer(storage, "00000001-aaaaaaaa")
    record = RunRecord(command="run", host="elsewhere", pid=1, started=updated, updated=updated)
    writer.open(record.model_dump_json().encode())
    return writer


def test_a_second_job_is_refused_while_the_first_lives(tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "HEARTBEAT_SECONDS", 0.05)
    storage = Storage.at(tmp_path)
    with exclusive_run(storage, "run", print) as first:
        with pytest.raises(UserError, match="another job is writing"), exclusive_run(storage, "run", print):
            pass
        first.writer.publish({FILE: b"first"})
    with exclusive_run(storage, "run", print) as second:
        assert second.writer.run > first.writer.run


@pytest.mark.parametrize("clock_ahead", [0, 3600])
def test_a_quiet_job_on_another_machine_is_taken_over_after_its_lease(tmp_path, monkeypatch, clock_ahead):
    monkeypatch.setattr(runs, "LEASE_SECONDS", 0.3)
    storage = Storage.at(tmp_path)
    earlier = quiet_job(storage, updated=time.time() + clock_ahead)
    with exclusive_run(storage, "run", print), pytest.raises(Revoked):
        earlier.for_worker("w1").publish({FILE: b"orphan"})


@pytest.mark.parametrize("operation", ["write", "sync", "open", "move"])
def test_an_orphan_paused_at_any_step_cannot_replace_a_later_file(tmp_path, operation):
    storage = Storage.at(tmp_path)
    orphan = quiet_job(storage, updated=0).for_worker("w1")
    paused = Storage.at(tmp_path)

    def take_over_first(*arguments):
        delattr(paused, operation)
        with exclusive_run(storage, "run", print) as later:
            later.writer.publish({FILE: b"later"})
        return getattr(paused, operation)(*arguments)

    setattr(paused, operation, take_over_first)
    with pytest.raises(Revoked):
        Writer(paused, orphan.run, orphan.worker).publish({FILE: b"orphan"})
    assert storage.read(FILE) == b"later"
    assert storage.entries(layout.WRITERS) == {}


def test_a_worker_is_revoked_alone(tmp_path):
    with exclusive_run(Storage.at(tmp_path), "run", print) as run:
        lost, alive = run.writer.for_worker("w1"), run.writer.for_worker("w10")
        lost.revoke()
        alive.publish({FILE: b"alive"})
        with pytest.raises(Revoked):
            lost.publish({FILE: b"lost"})
    assert (tmp_path / FILE).read_bytes() == b"alive"


@pytest.mark.parametrize("n_steps_before", range(3))
def test_a_revoked_worker_stays_so_while_its_run_is_taken_over(tmp_path, n_steps_before):
    """It sees the marker, and looks for its tombstone and renames between two steps of the takeover."""
    storage, paused = Storage.at(tmp_path), Storage.at(tmp_path)
    run = quiet_job(storage, updated=0)
    run.for_worker("w1").revoke()
    run.for_worker("w2").publish({FILE: b"later"})

    def look_and_take_over(name):
        del paused.open
        answer, listings = paused.open(name), iter(range(n_steps_before + 1))
        taker = Storage.at(tmp_path)
        taker.entries = lambda folder: (next(listings), storage.entries(folder))[1]
        with suppress(StopIteration):
            revoke(taker, [run.run])
        return answer

    paused.open = look_and_take_over
    with pytest.raises(Revoked):
        Writer(paused, run.run, "w1").publish({FILE: b"lost"})
    assert storage.read(FILE) == b"later"


def test_of_jobs_that_start_together_exactly_one_may_write(tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "HEARTBEAT_SECONDS", 0.05)

    def contend(folder, start, settled):
        start.wait()
        try:
            with exclusive_run(Storage.at(folder), "run", print) as run:
                settled.wait()
                may_write = run.writer.is_open()
                settled.wait()
                return may_write
        except UserError:
            settled.wait()
            settled.wait()
            return False

    for attempt in range(10):
        barriers = threading.Barrier(3, timeout=60), threading.Barrier(3, timeout=60)
        with ThreadPoolExecutor(3) as pool:
            jobs = [pool.submit(contend, tmp_path / str(attempt), *barriers) for _ in range(3)]
        assert sum(job.result() for job in jobs) == 1


@pytest.mark.parametrize("name", ["thesis.txt", "tokens/0.parquet", "job/notes.txt"])
def test_a_folder_that_holds_something_else_is_refused_untouched(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(UserError, match="is not a corpus"), exclusive_run(Storage.at(tmp_path), "run", print):
        pass
    assert sorted(tmp_path.rglob("*")) == before


def test_a_later_format_is_refused(tmp_path):
    layout.make_corpus(Storage.at(tmp_path))
    (tmp_path / layout.format_file(2)).rename(tmp_path / layout.format_file(3))
    with pytest.raises(UserError, match="upgrade annotator"):
        Corpus.open(tmp_path)
