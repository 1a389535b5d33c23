"""Work on this machine's cores, with results in order."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from pathlib import Path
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

    def map(self, function: Callable[..., R], calls: Iterable[tuple[Any, ...]]) -> Iterator[R]:
        """Runs only a little ahead of the caller, so that finished parts don't pile up on the disk."""
        if self._executor is None:
            yield from (function(*arguments) for arguments in calls)
            return
        pending: deque[Future[R]] = deque()
        try:
            for arguments in calls:
                pending.append(self._executor.submit(function, *arguments))
                if len(pending) > 2 * self._workers:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except BrokenProcessPool as error:
            raise UserError("a worker was killed, perhaps for lack of memory: try fewer --workers") from error


def die_with_parent() -> None:
    """For a child process: leave Ctrl-C to the parent, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def count_cores() -> int:
    """Heeds the limits of SLURM (affinity) and of containers (quota), which `cpu_count` does not."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        cores = min(cores, max(1, quota // period))
    return cores
