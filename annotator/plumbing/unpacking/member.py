"""A file in an archive."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from annotator.errors import InputError
from annotator.plumbing.unpacking.streams import BLOCK


class Member(NamedTuple):
    """`blocks` raises InputError at damage, and is good only until the next member is asked for.

    A link has no blocks of its own. `link` is the path in the archive that it leads to.
    """

    name: str
    blocks: Iterator[bytes]
    link: str | None = None


def exactly(stream: Any, size: int) -> Iterator[bytes]:
    """The next `size` bytes of `stream`, which must have that many."""
    while size > 0:
        block = stream.read(min(size, BLOCK))
        if not block:
            raise InputError("truncated", "the archive is cut off inside this file")
        size -= len(block)
        yield block


def failing(reason: str, message: str) -> Iterator[bytes]:
    """The blocks of a member that can't be read."""
    raise InputError(reason, message)
    yield
