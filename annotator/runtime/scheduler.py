"""The driver's loop: read shards, hand them to free workers, and deal with what comes back."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from annotator.corpus.feed import InputChanged
from annotator.corpus.records import ShardRecord
from annotator.corpus.shard_input import ShardInput
from annotator.errors import UserError
from annotator.plumbing.progress import Display
from annotator.runtime.meter import Meter
from annotator.runtime.pool import Pool
from annotator.runtime.task import ShardFailed, Task
from annotator.runtime.worker import Blame, Fault

_POLL_SECONDS = 0.1


class Scheduler:
    """Holds the text of the shards in flight and of one more, whatever the size of the job."""

    def __init__(
        self,
        shards: list[int],
        load: Callable[[int], ShardInput],
        may_reject: Callable[[int, str | None], bool],
        pool: Pool,
        meter: Meter,
        display: Display,
    ) -> None:
        self._unread = deque(shards)
        self._load, self._may_reject = load, may_reject
        self._pool, self._meter, self._display = pool, meter, display
        self._ready: deque[Task] = deque()
        self._flying: dict[Future[Any], Task] = {}
        self._failures: dict[str, None] = {}

    def run(self) -> list[str]:
        """Do every shard that can be done. Returns why any others could not."""
        while n_left := len(self._unread) + len(self._ready) + len(self._flying):
            n_free = self._pool.resize(n_left)
            self._meter.tick(self._pool.n_workers, self._pool.n_encoders)
            if n_free and (task := self._next_task()):
                self._flying[self._pool.submit(task.request())] = task
                self._collect(0)
            elif self._unread and not self._ready:
                self._read_one()
            else:
                self._collect(_POLL_SECONDS)
            self._meter.show(self._display)
        return list(self._failures)

    def _next_task(self) -> Task | None:
        if any(task.must_run_alone for task in self._flying.values()):
            return None
        task = next((task for task in self._ready if task.must_run_alone), None)
        if not self._ready or (task and self._flying):
            return None
        task = task or self._ready[0]
        self._ready.remove(task)
        return task

    def _read_one(self) -> None:
        start = time.perf_counter()
        try:
            self._ready.append(Task(self._load(self._unread.popleft())))
        except InputChanged as error:
            self._failures[str(error)] = None
        self._meter.has_read(time.perf_counter() - start)

    def _collect(self, timeout: float) -> None:
        if not self._flying:
            time.sleep(timeout)
        for future in wait(self._flying, timeout, FIRST_COMPLETED).done:
            task, outcome = self._flying.pop(future), self._pool.outcome(future)
            if isinstance(outcome, ShardRecord):
                self._meter.has_committed(outcome)
                continue
            try:
                self._advance(task, outcome)
                self._ready.appendleft(task)
            except ShardFailed as error:
                self._failures[str(error)] = None

    def _advance(self, task: Task, fault: Fault | None) -> None:
        if fault is None:
            if reject := task.passed():
                if not self._may_reject(task.shard.number, reject.doc_id):
                    raise ShardFailed(
                        f"shard {task.shard.number} is left as it was: its finished document {reject.doc_id} "
                        f"now crashes workers ({reject.message}). Add --allow-loss to reject that document"
                    )
                self._display.say(
                    f"Rejected the record at {reject.source}:{reject.position}, which crashes workers."
                )
        elif fault.blame is Blame.JOB:
            raise UserError(fault.message)
        else:
            task.failed(fault)
            self._display.say(f"Shard {task.shard.number} is tried again: {fault.message}")
