"""Entries on their way between a worker and the driver, which need not open them to pass them on."""

import pickle
from dataclasses import dataclass

import zstandard

from annotator.inputs import Record, Reject
from annotator.inputs.entries import Entry, Unparsed

PACKET_WEIGHT = 1 << 20
"""About a second of parsing or of annotating. It counts bytes or characters, and `ENTRY_WEIGHT` for each."""
ENTRY_WEIGHT = 1 << 10

Numbered = tuple[int, Entry]
"""An entry, after the number of its source in their batch."""


@dataclass(frozen=True)
class Packet:
    content: bytes
    first_source: int
    last_source: int
    n_items: int  # At least: what is unparsed counts as one.
    is_parsed: bool

    @classmethod
    def of(cls, entries: list[Numbered]) -> "Packet":
        return cls(
            zstandard.compress(pickle.dumps(entries, pickle.HIGHEST_PROTOCOL), 1),
            entries[0][0],
            entries[-1][0],
            sum(isinstance(entry, (Record, Reject, Unparsed)) for _, entry in entries),
            not any(isinstance(entry, Unparsed) for _, entry in entries),
        )


def entries_in(content: bytes) -> list[Numbered]:
    entries: list[Numbered] = pickle.loads(zstandard.decompress(content))
    return entries


def weight_of(entry: Entry) -> int:
    if isinstance(entry, Record):
        return ENTRY_WEIGHT + len(entry.document.text) + len(entry.metadata)
    return ENTRY_WEIGHT + (entry.size if isinstance(entry, Unparsed) else 0)
