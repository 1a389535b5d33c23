"""What the dispatcher needs of a set of workers, and the pool of one process that needs no Ray."""

import multiprocessing
import signal
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from ctypes import c_bool
from dataclasses import dataclass
from functools import cache, partial
from multiprocessing.connection import Connection
from typing import Any, Protocol

from annotator.corpus.writer import Writer
from annotator.errors import UserError
from annotator.model.folder import ModelFolder
from annotator.plumbing.processes import die_with_parent
from annotator.runtime.heartbeat import BEAT_SECONDS, NO_PROGRESS, START_SECONDS, Listener, Steps
from annotator.runtime.reading.worker import Read, ReadingWorker, Stretch
from annotator.runtime.worker import (
    Blame,
    Fault,
    Outcome,
    Request,
    ShardWorker,
    dedicate_process,
    describe,
    restore_home,
)

_MOST_FAILED_STARTS = 3


@dataclass(eq=False, kw_only=True)
class Member:
    """One process of a pool. One that `is_local` is the driver's child, and sees the files that it sees."""

    is_local: bool = False
    is_gone: bool = False


class Pool(Protocol):
    @property
    def n_workers(self) -> int: ...

    @property
    def n_encoders(self) -> int: ...

    @property
    def starting(self) -> Sequence[Future[Any]]:
        """When one of these is done, `resize` may have more to give."""
        ...

    def resize(self, n_wanted: int) -> Sequence[Member]:
        """Start or stop workers, towards `n_wanted` at most. Returns those that can take a request now."""
        ...

    def submit(self, worker: Member, request: Request | Read) -> Future[Any]: ...

    def outcome(self, future: Future[Any]) -> Outcome | Stretch:
        """What came of a request that is done. A worker that died is revoked, for `resize` to replace."""
        ...

    def close(self) -> None: ...


class OneProcess:
    """One worker. It is a child process so that a record that crashes it leaves the job standing."""

    n_workers = 1
    n_encoders = 0
    starting = ()

    def __init__(self, writer: Writer, folder: ModelFolder, device: str) -> None:
        self._run, self._folder, self._device = writer, folder, device
        self._thread = ThreadPoolExecutor(1)
        self._busy = False
        self._n_failed_starts = 0
        self._start()

    def resize(self, n_wanted: int) -> list[Member]:
        has_beaten, self._beat.value = self._beat.value, False
        if self._listener.is_silent(has_beaten=has_beaten):
            self._is_stuck = True
            self._process.kill()
        return [] if self._busy else [self._member]

    def submit(self, worker: Member, request: Request | Read) -> Future[Any]:
        self._busy = True
        return self._thread.submit(self._call, request)

    def outcome(self, future: Future[Any]) -> Outcome | Stretch:
        self._busy = False
        try:
            outcome: Outcome | Stretch = future.result()
        except (EOFError, OSError):
            return self._replace()
        return outcome

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._thread.shutdown()
        self._member.is_gone = True

    def _replace(self) -> Fault:
        self._process.join()
        code = self._process.exitcode or 0
        cause = signal.strsignal(-code) if code < 0 else f"exit status {code}"
        message = f"the worker {NO_PROGRESS if self._is_stuck else f'died ({cause})'}"
        self._n_failed_starts = 0 if self._has_started else self._n_failed_starts + 1
        if self._n_failed_starts > _MOST_FAILED_STARTS:
            raise UserError(f"{message} as it started")
        self._member.is_gone = True
        self._writer.revoke()
        self._start()
        return Fault(Blame.NODE if self._n_failed_starts else Blame.WORKER, message)

    def _start(self) -> None:
        self._writer, self._member, self._has_started = self._run.for_worker(), Member(is_local=True), False
        context = multiprocessing.get_context("spawn")  # The driver has threads, so it can't fork.
        self._connection, theirs = context.Pipe()
        self._beat, self._listener, self._is_stuck = context.RawValue(c_bool), Listener(START_SECONDS), False
        self._process = context.Process(
            target=_serve, args=(theirs, self._beat, self._writer, self._folder, self._device)
        )
        # Inherited, so that a Ctrl-C while the child is still importing prints no traceback.
        on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            self._process.start()
        finally:
            signal.signal(signal.SIGINT, on_interrupt)
        theirs.close()

    def _call(self, request: Request | Read) -> Outcome | Stretch:
        self._has_started = self._has_started or self._connection.recv()
        self._connection.send(request)
        outcome: Outcome | Stretch = self._connection.recv()
        return outcome


def _keep_beating(beat: c_bool, steps: Steps) -> None:
    while True:
        beat.value = steps.is_on_time()
        time.sleep(BEAT_SECONDS)


def _serve(connection: Connection, beat: c_bool, writer: Writer, folder: ModelFolder, device: str) -> None:
    die_with_parent()
    dedicate_process()
    restore_home()  # Ray may have been starting.
    steps = Steps()
    threading.Thread(target=_keep_beating, args=(beat, steps), daemon=True).start()
    reading, load = ReadingWorker(steps, is_local=True), cache(partial(ShardWorker, folder, device, steps))

    def handle(request: Request | Read) -> Outcome | Stretch:
        if isinstance(request, Read):
            return reading.handle(request)
        try:
            worker = load()
        except Exception as error:
            return Fault(Blame.JOB, f"the worker can't start: {describe(error)}")
        return worker.handle(request, writer)

    try:
        connection.send(True)
        while True:
            connection.send(handle(connection.recv()))
    except (EOFError, ConnectionError):
        return  # The driver is gone.
