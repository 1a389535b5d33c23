"""Work on several cores, with results in order."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from annotator.errors import UserError

R = TypeVar("R")


class Processes:
    """With one worker, everything runs in this process."""

    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._executor = None
        if workers > 1:
            # Arrow has threads, which a forked process would inherit half alive.
            self._executor = ProcessPoolExecutor(
                workers, multiprocessing.get_context("spawn"), die_with_parent
            )

    def close(self) -> None:
        if self._executor:
            self._executor.shutdown(cancel_futures=True)

    def map(self, function: Callable[..., R], calls: Iterable[tuple[Any, ...]], *shared: Any) -> Iterator[R]:
        """Each call's arguments are followed by the `shared` ones."""
        if (executor := self._executor) is None:
            yield from (function(*arguments, *shared) for arguments in calls)
            return
        try:
            futures = (executor.submit(function, *arguments, *shared) for arguments in calls)
            yield from in_order(futures, lambda: self._workers)
        except BrokenProcessPool as error:
            raise UserError("a worker was killed, perhaps for lack of memory: try fewer --workers") from error


class RayProcesses(Processes):
    """The same on the Ray that this process has joined. `shared` arguments travel to each node once."""

    def __init__(self) -> None:
        super().__init__(1)

    def map(self, function: Callable[..., R], calls: Iterable[tuple[Any, ...]], *shared: Any) -> Iterator[R]:
        import ray

        task, stored = ray.remote(function), list(map(ray.put, shared))
        try:
            futures = (task.remote(*arguments, *stored).future() for arguments in calls)
            yield from in_order(futures, lambda: max(1, ray.cluster_resources().get("CPU", 1)))
        except ray.exceptions.RayError as error:
            cause = getattr(error, "cause", None)
            if isinstance(cause, UserError):
                raise cause from None
            raise UserError(f"a worker failed: {cause or error}") from None


def in_order(futures: Iterable[Future[R]], n_workers: Callable[[], int]) -> Iterator[R]:
    """Starts work only a little ahead of the caller, so that finished results don't pile up."""
    pending: deque[Future[R]] = deque()
    for future in futures:
        pending.append(future)
        while len(pending) > 2 * n_workers():
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def die_with_parent() -> None:
    """For a child process: leave Ctrl-C to the parent, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def count_cores() -> int:
    """Heeds the limits of SLURM and of containers, which `os.cpu_count` does not."""
    import loky  # It is slow to import, and workers need no count.

    return int(loky.cpu_count())
