"""Training's progress: a bar on a terminal, and a line a minute in a log."""

from contextlib import AbstractContextManager
from time import monotonic

from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from annotator.console import ProgressConsole

LOG_SECONDS = 60


class Display(AbstractContextManager):
    def __init__(self) -> None:
        self._console = ProgressConsole()
        columns = (TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
        self._bar = Progress(
            *columns, console=self._console, transient=True, disable=not self._console.is_terminal
        )
        self._task = self._bar.add_task("Preparing", total=1.0)
        self._first: tuple[float, int] | None = None
        self._logged_at = monotonic()
        self._loss = 0.0
        self._bar.start()

    def __exit__(self, *exception: object) -> None:
        self._bar.stop()

    def say(self, message: str) -> None:
        self._console.print(message, soft_wrap=True)

    def advance(self, progress: float, epoch: int, n_segments: int, loss: float) -> None:
        now = monotonic()
        self._loss = 0.98 * self._loss + 0.02 * loss if self._first else loss
        self._first = self._first or (now, n_segments)
        speed = (n_segments - self._first[1]) / max(now - self._first[0], 1e-6)
        description = f"Epoch {epoch}, loss {self._loss:.3f}, {speed:,.0f} segments/s"
        self._bar.update(self._task, completed=progress, description=description)
        if self._bar.disable and now - self._logged_at > LOG_SECONDS:
            self._logged_at = now
            self.say(f"{description}, {progress:.1%} done")
