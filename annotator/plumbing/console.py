"""The console that progress bars are drawn on."""

import sys
from collections.abc import Iterable
from typing import Any

from rich.console import Console
from rich.segment import Segment

from annotator.plumbing.terminal import as_plain_text, unguarded


class ProgressConsole(Console):
    """Draws bars on standard error. Its own escape codes pass, and none in what it is given to print."""

    def __init__(self) -> None:
        super().__init__(file=unguarded(sys.stderr), markup=False, highlight=False, emoji=False)

    def render(self, *arguments: Any, **options: Any) -> Iterable[Segment]:
        for segment in super().render(*arguments, **options):
            yield segment if segment.control else segment._replace(text=as_plain_text(segment.text))
