"""Runs: who may write to a corpus now, and the log of each run's progress.

The lease only spares users a wasted run. Safety comes from the fence in `writer.py`, so a wrong guess
about whether a job is alive costs that job its turn and never harms the corpus.
"""

import os
import socket
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Literal

from pydantic import Field, ValidationError

from annotator.corpus import layout
from annotator.corpus.records import Stored
from annotator.corpus.storage import Storage
from annotator.corpus.tables import FORMAT_VERSION
from annotator.corpus.writer import MARKER, Writer, marker_file, revoke
from annotator.errors import UserError

HEARTBEAT_SECONDS = 2.0
LEASE_SECONDS = 30.0


class StageTime(Stored):
    """Seconds, summed over the processes that run a stage."""

    busy: float = 0
    waiting: float = 0


class RunRecord(Stored):
    """A run's progress, rewritten every few seconds while it lives."""

    format: int = FORMAT_VERSION
    command: str
    host: str
    pid: int
    started: float
    updated: float
    state: Literal["running", "finished", "interrupted", "failed"] = "running"
    error: str = ""
    workers: int = 0
    encoders: int = 0
    seconds: float = 0
    """Wall time from the first shard handed out to the last one committed."""
    characters: int = 0
    segments: int = 0
    stages: dict[str, StageTime] = Field(default_factory=dict)


@dataclass(frozen=True)
class Run:
    """The right to write to a corpus. Changes to `record` reach the folder with the next heartbeat."""

    writer: Writer
    record: RunRecord

    def save(self) -> None:
        self.record.updated = time.time()
        with suppress(UserError):  # A full disk or a takeover stops the job at its next commit.
            self.writer.publish({_run_file(self.writer.run): self.record.model_dump_json().encode()})


@contextmanager
def exclusive_run(storage: Storage, command: str, say: Callable[[str], None]) -> Iterator[Run]:
    """Become a corpus's only writer. Refuses if a job is at work; takes over from a dead one."""
    layout.make_corpus(storage)
    earlier = _open_runs(storage)
    for name in earlier:
        _wait_for_silence(storage, name, say)
    known = (*earlier, *run_names(storage))
    number = 1 + max((int(name.partition("-")[0]) for name in known), default=0)
    writer = Writer(storage, f"{number:08d}-{uuid.uuid4().hex[:8]}")
    now = time.time()
    run = Run(
        writer,
        RunRecord(command=command, host=socket.gethostname(), pid=os.getpid(), started=now, updated=now),
    )
    try:
        writer.open(run.record.model_dump_json().encode())
        # Of jobs that start together, at least one sees the other here. The greater name wins.
        others = {name.partition(".")[0] for name in storage.entries(layout.WRITERS)} - {writer.run}
        if any(name > writer.run for name in _open_runs(storage)):
            raise UserError(f"another job has just started on {storage}")
        revoke(storage, [name for name in others if name < writer.run])
        with _heartbeat(run):
            yield run
    finally:
        with suppress(OSError):
            writer.revoke()


@contextmanager
def _heartbeat(run: Run) -> Iterator[None]:
    stop = threading.Event()

    def beat() -> None:
        while not stop.wait(HEARTBEAT_SECONDS):
            run.save()

    run.save()
    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
        run.record.state = "finished"
    except Exception as error:
        run.record.state, run.record.error = "failed", str(error)
        raise
    except BaseException:
        run.record.state = "interrupted"
        raise
    finally:
        stop.set()
        thread.join()
        run.save()


def run_names(storage: Storage) -> list[str]:
    """Every run that has left a record, oldest first."""
    return [name.removesuffix(".json") for name in storage.entries(layout.RUNS) if name[:8].isdecimal()]


def read_run(storage: Storage, name: str) -> RunRecord | None:
    for file in (_run_file(name), marker_file(name)):  # The marker stands in until the first heartbeat.
        with suppress(FileNotFoundError, ValidationError):
            return RunRecord.model_validate_json(storage.read(file))
    return None


def seems_alive(record: RunRecord) -> bool:
    if record.state != "running" or time.time() - record.updated > LEASE_SECONDS:
        return False
    if record.host == socket.gethostname():
        try:
            os.kill(record.pid, 0)
        except ProcessLookupError:
            return False
        except PermissionError:
            pass  # Another user's job.
    return True


def _wait_for_silence(storage: Storage, name: str, say: Callable[[str], None]) -> None:
    """Return once a run is known to be dead, and refuse as soon as it shows life."""
    first = read_run(storage, name)
    start, told = time.monotonic(), False
    while first and (record := read_run(storage, name)) and seems_alive(record):
        if record.updated != first.updated:
            raise UserError(
                f"another job is writing to {storage} (process {record.pid} on {record.host}): "
                "wait for it, or stop it"
            )
        waited = time.monotonic() - start
        if waited > LEASE_SECONDS:  # Its clock was ahead of ours.
            return
        if waited > 2 * HEARTBEAT_SECONDS and not told:
            say(f"A job on {record.host} has gone quiet. Waiting up to {LEASE_SECONDS:.0f} s to take over.")
            told = True
        time.sleep(0.2)


def _open_runs(storage: Storage) -> list[str]:
    names = (name.removesuffix(MARKER) for name in storage.entries(layout.WRITERS))
    return [name for name in names if "." not in name and name[:8].isdecimal()]


def _run_file(name: str) -> str:
    return f"{layout.RUNS}/{name}.json"
