"""An export's progress: a bar on a terminal, and a line now and then in a log."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.progress import Progress as Bar

from annotator.console import ProgressConsole
from annotator.exports.job import Progress

_LOG_SECONDS = 10


@contextmanager
def shown(unit: str = "segments") -> Iterator[Progress]:
    console = ProgressConsole()
    logged = time.monotonic()
    with Bar(console=console, transient=True, disable=not console.is_terminal) as bar:
        tasks = {}

        def update(stage: str, done: int, total: int) -> None:
            nonlocal logged
            if stage not in tasks:
                tasks[stage] = bar.add_task(stage, total=total)
            bar.update(tasks[stage], completed=done)
            is_due = time.monotonic() - logged >= _LOG_SECONDS or (stage == "Writing" and done == total)
            if is_due and not console.is_terminal:
                logged = time.monotonic()
                console.print(f"{stage}: {done:,} of {total:,} {unit}")

        yield update
