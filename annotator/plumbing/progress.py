"""Progress on standard error: a live bar on a terminal, and dated lines in a log."""

import math
import sys
import time
from collections.abc import Callable

from rich.progress import BarColumn, Progress, TextColumn

from annotator.plumbing.console import ProgressConsole

OnProgress = Callable[[str, int, int], None]
"""Called with a stage, the amount done and its total."""

# A log gets lines often at first, when someone is watching, and then one a minute.
_FIRST_INTERVAL, _LAST_INTERVAL = 5.0, 60.0


class Display:
    def __init__(self) -> None:
        self._bar = Progress(
            BarColumn(bar_width=12),
            TextColumn("{task.description}", markup=False),
            console=ProgressConsole(),
            transient=True,
        )
        self._is_live = sys.stderr.isatty() and self._bar.console.is_interactive
        self._task = self._bar.add_task("Starting", total=None)
        self._interval = _FIRST_INTERVAL
        self._logged = time.monotonic()

    def __enter__(self) -> "Display":
        if self._is_live:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_live:
            self._bar.stop()

    def say(self, message: str) -> None:
        if self._is_live:
            self._bar.console.print(message, soft_wrap=True)
        else:
            print(time.strftime("%Y-%m-%d %H:%M:%S"), message, file=sys.stderr, flush=True)

    def show(self, line: str, done: float, total: float) -> None:
        if self._is_live:
            self._bar.update(self._task, description=line, completed=done, total=max(total, 1))
        elif time.monotonic() - self._logged >= self._interval:
            self._logged, self._interval = time.monotonic(), min(_LAST_INTERVAL, self._interval * 1.25)
            self.say(line)

    def counter(self, unit: str, *, last_stage: str = "") -> OnProgress:
        """A log always gets the line that ends the `last_stage`."""

        def update(stage: str, done: int, total: int) -> None:
            if stage == last_stage and done == total:
                self._logged = -math.inf
            self.show(f"{stage}: {done:,} of {total:,} {unit}", done, total)

        return update
