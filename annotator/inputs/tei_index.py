"""Finds the parts of NKJP-style documents in an archive, where a header may come long after its text."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import suppress

from annotator.errors import InputError
from annotator.inputs.names import TEI_HEADER, tei_header_of
from annotator.plumbing.unpacking.member import Member
from annotator.plumbing.unpacking.streams import limited


class TeiIndex:
    """The texts' names and the headers' content, gathered on disk by a second pass when first asked for."""

    def __init__(self, members: Callable[[], Iterator[Member]]) -> None:
        self._members = members
        self._database: sqlite3.Connection | None = None

    def has_text(self, name: str) -> bool:
        """Whether the archive holds this text.xml or text_structure.xml."""
        return self._row(name) is not None

    def header_of(self, name: str) -> bytes | None:
        """The header beside a text, if the archive has one."""
        header = tei_header_of(name)
        row = self._row(header) if header else None
        if row and row[1]:
            raise InputError("bad_header", f"{TEI_HEADER}: {row[1]}")
        return row[0] if row else None

    def close(self) -> None:
        """Delete the index."""
        if self._database:
            self._database.close()

    def _row(self, name: str) -> tuple[bytes, str] | None:
        if self._database is None:
            self._database = sqlite3.connect("", check_same_thread=False)
            self._database.execute("CREATE TABLE parts (name PRIMARY KEY, content, fault)")
            with suppress(InputError):  # The main pass reports the archive's damage.
                self._database.executemany("REPLACE INTO parts VALUES (?, ?, ?)", self._parts())
        found = self._database.execute("SELECT content, fault FROM parts WHERE name = ?", (name,))
        return found.fetchone()

    def _parts(self) -> Iterator[tuple[str, bytes, str]]:
        for member in self._members():
            if tei_header_of(member.name):
                yield member.name, b"", ""
            elif member.name.rpartition("/")[2] == TEI_HEADER:
                try:
                    yield member.name, limited(member.blocks), ""
                except InputError as fault:
                    yield member.name, b"", str(fault)
