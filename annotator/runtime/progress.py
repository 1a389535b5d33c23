"""Progress on standard error: a live bar on a terminal, and dated lines in a log."""

import sys
import time

from rich.progress import BarColumn, Progress, TextColumn

from annotator.console import ProgressConsole
from annotator.runtime.meter import Meter
from annotator.runtime.wording import counted, duration, size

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

    def reading(self, n_bytes: int, total: int) -> None:
        self.show(f"Reading the inputs: {size(min(n_bytes, total))} of {size(total)}", n_bytes, total)

    def annotating(self, meter: Meter) -> None:
        done = meter.characters - meter.characters_left
        parts = [f"{done * 100 // max(meter.characters, 1)}%", f"{meter.n_done:,}/{meter.n_shards:,} shards"]
        if meter.seconds_left is not None:
            parts += [f"{meter.segments_a_second:,.0f} segments/s", f"{duration(meter.seconds_left)} left"]
        parts.append(counted(meter.n_workers, "worker") if meter.n_workers else "waiting for workers")
        if meter.n_encoders:
            parts.append(counted(meter.n_encoders, "GPU"))
        self.show(", ".join(parts), done, meter.characters)

    def show(self, line: str, done: int, total: int) -> None:
        if self._is_live:
            self._bar.update(self._task, description=line, completed=done, total=max(total, 1))
        elif time.monotonic() - self._logged >= self._interval:
            self._logged, self._interval = time.monotonic(), min(_LAST_INTERVAL, self._interval * 1.25)
            self.say(line)
