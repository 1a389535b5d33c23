"""One pass of a model over shards: loading each, and dealing with what comes back from its worker."""

import time
from collections import deque
from collections.abc import Callable, Collection
from functools import partial

from annotator.corpus.feed import InputChanged
from annotator.corpus.records import ShardRecord
from annotator.corpus.shard_input import ShardInput
from annotator.errors import UserError
from annotator.plumbing.progress import Display
from annotator.runtime.dispatcher import Dispatcher, Order
from annotator.runtime.meter import Meter
from annotator.runtime.pool import Member
from annotator.runtime.task import ShardFailed, Task
from annotator.runtime.worker import Blame, Fault, Outcome


class Scheduler:
    """Holds the text of the shards in flight and of one more, whatever the size of the job."""

    needs_model = True

    def __init__(
        self,
        load: Callable[[int], ShardInput],
        may_reject: Callable[[int, str | None], bool],
        dispatcher: Dispatcher,
        meter: Meter,
        display: Display,
    ) -> None:
        self._load, self._may_reject = load, may_reject
        self._dispatcher, self._meter, self._display = dispatcher, meter, display
        self._unloaded: deque[int] = deque()
        self._ready: deque[Task] = deque()
        self._flying: set[Task] = set()
        self._failures: dict[str, None] = {}
        self._is_loading = self._is_shown = False
        self.annotated: set[int] = set()
        self.rewritten: set[int] = set()
        """The committed shards that proved to need no annotating."""

    def add(self, shards: Collection[int]) -> None:
        """They are handed out from the dispatcher's next turn on."""
        self._unloaded += sorted(shards)
        self._meter.expect(shards)

    def finish(self) -> list[str]:
        """Do every shard that can be done. Returns why any others could not."""
        self._is_shown = True
        while self.n_wanted:
            self._dispatcher.turn()
        return list(self._failures)

    @property
    def n_wanted(self) -> int:
        return len(self._unloaded) + self._is_loading + len(self._ready) + len(self._flying)

    def prepare(self) -> None:
        self._meter.tick(self._dispatcher.n_workers, self._dispatcher.n_encoders)
        while self._unloaded and not (self._ready or self._is_loading):
            self._is_loading, start = True, time.perf_counter()
            try:
                self._ready.append(Task(self._load(self._unloaded.popleft())))
            except InputChanged as error:
                self._failures[str(error)] = None
            self._is_loading = False
            self._meter.has_read(time.perf_counter() - start)

    def show_progress(self) -> None:
        if self._is_shown:
            self._meter.show(self._display)

    def take(self, worker: Member) -> Order | None:
        if not self._ready or any(task.must_run_alone for task in self._flying):
            return None
        task = next((task for task in self._ready if task.must_run_alone), None)
        if task and self._flying:
            return None
        task = task or self._ready[0]
        self._ready.remove(task)
        self._flying.add(task)
        return task.request(), partial(self._receive, task)

    def _receive(self, task: Task, outcome: Outcome) -> None:
        self._flying.remove(task)
        if isinstance(outcome, ShardRecord):
            self._meter.has_committed(outcome)
            (self.rewritten if task.shard.layers == [] else self.annotated).add(outcome.shard)
            return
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
