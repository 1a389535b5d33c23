"""Keeps what a command prints as text, whatever escape codes a file's name or content holds."""

import re
import sys
from typing import Any, TextIO

# What a terminal would obey, what would turn the line around, and what no encoding can write.
_NOT_TEXT = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def as_plain_text(text: str) -> str:
    r"""With each control character spelt as in JSON, `\u001b`, so that printed JSON means the same."""
    return _NOT_TEXT.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


class _PlainStream:
    def __init__(self, stream: TextIO) -> None:
        self.unguarded = stream

    def write(self, text: str) -> int:
        self.unguarded.write(as_plain_text(text))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.unguarded, name)


def guard_output() -> None:
    """From now on, standard output and standard error take only text."""
    sys.stdout, sys.stderr = (stream and _PlainStream(stream) for stream in (sys.stdout, sys.stderr))


def unguarded(stream: TextIO) -> TextIO:
    """The stream that takes our own colours."""
    return getattr(stream, "unguarded", stream)
