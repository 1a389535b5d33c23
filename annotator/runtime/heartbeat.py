"""How the driver tells a slow process from one that has stopped making progress.

A process gives each step of its work a generous time limit, and beats while it is within it. The driver
replaces a process that has not beaten for a minute: one that is frozen, or stuck in a step.
"""

import math
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")

SILENCE_SECONDS = 60.0
BEAT_SECONDS = 2.0
START_SECONDS = 600.0
"""For a new process to import its libraries and beat for the first time."""
STEP_SECONDS = 300.0
"""For a block of text to be prepared, decoded, or run through the small encoder. Each takes seconds."""
LONG_STEP_SECONDS = 3600.0
"""For a block on a pretrained encoder, and for any wait on another process or on storage."""
READING_CPU_SECONDS = 300.0
"""For a record to be read, or the next block of a file. A small file takes seconds."""

NO_PROGRESS = "made no progress"


class Steps:
    """The process's side."""

    def __init__(self) -> None:
        self._deadline = math.inf

    def is_on_time(self) -> bool:
        return time.monotonic() < self._deadline

    @contextmanager
    def step(self, seconds: float) -> Iterator[None]:
        """While a step lasts, the clock of the one around it stands still."""
        outer_seconds_left = self._deadline - time.monotonic()
        self._deadline = time.monotonic() + seconds
        try:
            yield
        finally:
            self._deadline = time.monotonic() + outer_seconds_left

    def renew(self, seconds: float) -> None:
        """The step under way has made progress."""
        self._deadline = time.monotonic() + seconds

    def each(self, items: Iterable[Item], seconds: float) -> Iterator[Item]:
        """Making each item is a step. No item may be None."""
        remaining = iter(items)
        while True:
            with self.step(seconds):
                item = next(remaining, None)
            if item is None:
                return
            yield item


class Listener:
    """The driver's side. Time in which the driver itself was busy or suspended does not count."""

    def __init__(self, first_beat_within: float) -> None:
        self._seconds_left = first_beat_within
        self._listened_at = time.monotonic()

    @property
    def is_due(self) -> bool:
        """Whether to ask for a beat. Asking costs the driver time, so it lets a tenth of the silence pass."""
        return not 0.9 * SILENCE_SECONDS < self._seconds_left <= SILENCE_SECONDS

    def hear(self) -> None:
        self._seconds_left = SILENCE_SECONDS

    def is_silent(self, *, has_beaten: bool) -> bool:
        before, self._listened_at = self._listened_at, time.monotonic()
        self._seconds_left -= min(self._listened_at - before, BEAT_SECONDS)
        if has_beaten:
            self.hear()
        return self._seconds_left < 0
