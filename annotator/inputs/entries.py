"""What unpacking a source gives. Entries can cross processes, and the costly ones be parsed anywhere.

They have no slots, which would make a frozen class several times as slow to pickle.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from annotator.inputs.file import InputFile
from annotator.inputs.names import is_archive
from annotator.inputs.options import ReadOptions
from annotator.inputs.records import Item, Record, Reject
from annotator.plumbing.unpacking.streams import stream_of

# A file with only these rejects had no documents to lose.
_HARMLESS = ("unknown_format", "not_a_document", "not_a_file", "empty")


@dataclass(frozen=True)
class Opening:
    """A file begins: the source itself, or a member of an archive."""

    name: str


@dataclass(frozen=True)
class Closing:
    """The file that began last has ended."""


@dataclass(frozen=True)
class Note:
    """A warning for the user."""

    message: str


@dataclass(frozen=True)
class Unparsed:
    """A small file, or a page of a web archive, as `size` bytes among the `arguments` of a function."""

    name: str
    options: ReadOptions
    position: int
    n_earlier: int  # The records before it in its file.
    size: int
    function: Callable[..., Iterable[Any]]
    arguments: tuple[Any, ...]

    def parse(self) -> Iterable[Item]:
        file = InputFile(
            self.name, stream_of(()), self.options, position=self.position, n_records=self.n_earlier
        )
        return self.function(file, *self.arguments)


Entry = Item | Opening | Closing | Note | Unparsed


def items_of(entries: Iterable[Entry]) -> Iterator[Item]:
    """A source's items, from its entries. Those that are still unparsed are parsed here."""
    return _items(iter(entries))


def _items(entries: Iterator[Entry]) -> Iterator[Item]:
    for entry in entries:
        if isinstance(entry, (Record, Reject)):
            yield entry
        elif isinstance(entry, Opening):
            yield from _judged(entry.name, _items(entries))
        elif isinstance(entry, Closing):
            return
        elif isinstance(entry, Unparsed):
            yield from entry.parse()
        else:
            logging.getLogger("annotator.inputs").warning(entry.message)


def _judged(name: str, items: Iterator[Item]) -> Iterator[Item]:
    """A file's items, with its last reject marked if the file gave no document."""
    held: Reject | None = None
    has_lost = False
    for item in items:
        if held:
            yield held
        if isinstance(item, Record):
            yield item
            yield from items
            return
        held = item
        has_lost |= item.reason not in _HARMLESS
    if held is None:
        yield Reject(name, 0, "empty", "the file holds no records")
    else:
        yield replace(held, unreadable=has_lost or is_archive(name))
