"""What an extractor gives."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

MAX_PAGE_BYTES = 1 << 24

Turn = tuple[int, int, str]
"""The start and end of a stretch of text, and who speaks it."""

_EMPTY_LINES = re.compile(r"\n{3,}")


@dataclass(frozen=True)
class Extracted:
    """Metadata that are None or empty are not kept."""

    text: str
    metadata: dict[str, Any] = field(default_factory=dict)
    speakers: tuple[Turn, ...] = ()


def joined(paragraphs: Iterable[str]) -> str:
    """The paragraphs with one blank line between them, and their lines without idle spaces."""
    lines = "\n\n".join(paragraphs).replace("\t", " ").split("\n")
    tidy = "\n".join(" ".join(filter(None, line.strip().split(" "))) for line in lines)
    return _EMPTY_LINES.sub("\n\n", tidy).strip()


def turns(paragraphs: Iterable[str], speakers: Iterable[str | None]) -> Iterator[Turn]:
    """Where each speaker talks, in the text that has these paragraphs with blank lines between them."""
    start = end = -2
    last = None
    for paragraph, speaker in zip(paragraphs, speakers, strict=True):
        if speaker != last:
            if last:
                yield start, end, last
            start, last = end + 2, speaker
        end += 2 + len(paragraph)
    if last:
        yield start, end, last
