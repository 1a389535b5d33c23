"""The driver's loop. It keeps as many workers as the work can use, and hands each free one a request.

The first worker is a child process, which is at work while Ray starts. On a cluster or with GPUs it only
reads. All others are Ray actors.
"""

import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor
from concurrent.futures import wait as wait_for
from contextlib import ExitStack
from typing import Any, Protocol

from annotator.corpus.writer import Writer
from annotator.model.folder import ModelFolder
from annotator.plumbing import ray_session
from annotator.runtime.machine import count_gpus, count_workers
from annotator.runtime.pool import Member, OneProcess, Pool
from annotator.runtime.reading.worker import Read
from annotator.runtime.settings import AnnotationJob
from annotator.runtime.worker import Blame, Fault, Request

_POLL_SECONDS = 1.0

Order = tuple[Request | Read, Callable[[Any], None]]
"""A request, and what takes its outcome."""


class Work(Protocol):
    needs_model: bool

    @property
    def n_wanted(self) -> int:
        """How many workers it could use."""
        ...

    def prepare(self) -> None:
        """Called as each turn begins. It may take turns itself."""
        ...

    def take(self, worker: Member) -> Order | None: ...

    def show_progress(self) -> None: ...


class Dispatcher:
    """`works` are served in their order. A Ray that it starts lives until it is closed."""

    def __init__(self, writer: Writer, job: AnnotationJob, n_gpus: int, say: Callable[[str], None]) -> None:
        self._writer, self._job, self._n_gpus, self._say = writer, job, n_gpus, say
        # For the workers, as Parquet's writer heeds only this. A second allocator would cost each 25 MB.
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        self.works: list[Work] = []
        self.has_idle_worker = False
        """Whether one that could annotate got nothing to do in the last turn."""
        self._folder: ModelFolder | None = None
        self._n_shards: int | None = None
        self._child: Pool | None = None
        self._child_annotates = False
        self._actors: Pool | None = None
        self._n_most_actors: int | None = None
        self._flying: dict[Future[Any], tuple[Pool, Callable[[Any], None]]] = {}
        self._ray: Future[None] | None = None
        self._n_ray_cores = 0
        self._ray_stack = ExitStack()

    @property
    def n_workers(self) -> int:
        """Those that can annotate."""
        return bool(self._child and self._child_annotates) + (self._actors.n_workers if self._actors else 0)

    @property
    def n_encoders(self) -> int:
        return self._actors.n_encoders if self._actors else 0

    def use(self, folder: ModelFolder, n_shards: int | None = None) -> None:
        """Give the workers a model. `n_shards` are left in all passes, if that is known."""
        if self._folder and self._folder.hash != folder.hash:
            self.stop_workers()
        self._folder, self._n_shards = folder, n_shards
        is_alone_on_gpu = n_shards == 1 and self._n_gpus and not self._ray and count_gpus()
        self._child_annotates = not self._job.address and bool(not self._n_gpus or is_alone_on_gpu)

    def turn(self, *, wait: bool = True) -> None:
        """Hand out what can be, and deal with what has come back. If nothing could, `wait` a moment."""
        for work in self.works:
            work.prepare()
        self.has_idle_worker = False
        for pool, worker in self._free_workers():
            works = (work for work in self.works if self._can_do(worker, work))
            if order := next(filter(None, (work.take(worker) for work in works)), None):
                self._flying[pool.submit(worker, order[0])] = pool, order[1]
                wait = False
            elif self._child_annotates or not worker.is_local:
                self.has_idle_worker = True
        for work in self.works:
            work.show_progress()
        awaited = [*self._flying, *self._starting()]
        if wait and not awaited:
            time.sleep(_POLL_SECONDS)
        for future in (
            wait_for(awaited, _POLL_SECONDS if wait else 0, FIRST_COMPLETED).done & self._flying.keys()
        ):
            pool, receive = self._flying.pop(future)
            receive(pool.outcome(future))

    def stop_workers(self) -> None:
        """Any that are needed later start afresh."""
        self._close_pools()
        while self._flying:
            _, (_, receive) = self._flying.popitem()
            receive(Fault(Blame.NODE, "its worker was stopped"))

    def close(self) -> None:
        with self._ray_stack:
            try:
                self._close_pools()
            finally:
                wait_for([self._ray] if self._ray else [])  # One that is half started can't be stopped.

    def _starting(self) -> Sequence[Future[Any]]:
        if self._actors:
            return self._actors.starting
        return [self._ray] if self._ray and not self._ray.done() else []

    def _close_pools(self) -> None:
        for pool in filter(None, (self._child, self._actors)):
            pool.close()
        self._child = self._actors = self._n_most_actors = None

    def _can_do(self, worker: Member, work: Work) -> bool:
        return not (worker.is_local and work.needs_model) or self._child_annotates

    def _free_workers(self) -> list[tuple[Pool, Member]]:
        assert self._folder
        if not self._child:
            self._child = OneProcess(self._writer, self._folder, "cuda:0" if self._n_gpus else "cpu")
        free = [(self._child, worker) for worker in self._child.resize(1)]
        n_actors = max(work.n_wanted - (self._child_annotates or not work.needs_model) for work in self.works)
        if not self._actors and n_actors > 0:
            self._actors = self._start_actors(self._folder)
        if self._actors:
            free += [(self._actors, worker) for worker in self._actors.resize(max(0, n_actors))]
        return free

    def _start_actors(self, folder: ModelFolder) -> Pool | None:
        """None while Ray starts, and where the child is all that the job may have."""
        job = self._job
        n_workers, n_gpus = job.workers, job.gpus
        if not job.address:
            if self._n_most_actors is None:
                n_most = job.workers or count_workers(folder.card, self._n_gpus)
                self._n_most_actors = min(n_most, self._n_shards or n_most) - self._child_annotates
            if not (self._n_most_actors and self._has_ray(self._n_most_actors)):
                return None
            n_workers, n_gpus = min(self._n_most_actors, self._n_ray_cores), self._n_gpus
        from annotator.runtime.ray_pool import RayPool  # Only now: Ray reads its settings as it is imported.

        return RayPool(self._writer, folder, n_workers, n_gpus, self._say)

    def _has_ray(self, n_cores: int) -> bool:
        if not self._ray:
            self._n_ray_cores, thread = n_cores, ThreadPoolExecutor(1)
            self._ray = thread.submit(
                self._ray_stack.enter_context, ray_session.own_ray(n_cores, self._n_gpus)
            )
            thread.shutdown(wait=False)
        if self._ray.done():
            self._ray.result()
        return self._ray.done()
