"""The CoNLL formats' runs of lines between blank ones."""

from collections.abc import Iterable, Iterator
from itertools import groupby


def blocks(lines: Iterable[str], first_line: int = 1) -> Iterator[list[tuple[int, str]]]:
    """Each block's lines, with their numbers."""
    for has_text, run in groupby(enumerate(lines, first_line), key=lambda pair: bool(pair[1].strip())):
        if has_text:
            yield list(run)
