"""Where parsed records wait on the driver's disk, from their reading until their shard is handed out."""

import os
import shutil
import sqlite3

from annotator.errors import UserError


class Spool:
    """A nameless file, so that not even a kill leaves text behind. It may take half of the free space."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("", isolation_level=None)
        self._database.executescript("pragma journal_mode = off; create table packets (content)")
        self._size, self._limit = 0, free_bytes() // 2

    @property
    def is_crowded(self) -> bool:
        """Whether to keep only what has yet to be looked at."""
        return self._size >= self._limit // 2

    @property
    def is_full(self) -> bool:
        """Whether to read only what is waited for."""
        return self._size >= self._limit

    def put(self, content: bytes) -> int:
        """Returns its key."""
        try:
            key = self._database.execute("insert into packets values (?)", [content]).lastrowid
        except sqlite3.OperationalError as error:
            raise UserError(
                f"cannot write a temporary file in {_folder()} ({error}): make room, or set TMPDIR"
            ) from error
        assert key
        self._size += len(content)
        return key

    def get(self, key: int) -> bytes:
        content: bytes
        (content,) = self._database.execute("select content from packets where rowid = ?", [key]).fetchone()
        return content

    def drop(self, key: int) -> None:
        execute = self._database.execute
        self._size -= execute("select length(content) from packets where rowid = ?", [key]).fetchone()[0]
        execute("delete from packets where rowid = ?", [key])

    def close(self) -> None:
        self._database.close()


def free_bytes() -> int:
    return shutil.disk_usage(_folder()).free


def _folder() -> str:
    """The one that SQLite chooses. Unlike /tmp, its default is seldom in memory."""
    folders = [os.environ.get("SQLITE_TMPDIR"), os.environ.get("TMPDIR"), "/var/tmp", "/usr/tmp", "/tmp"]
    return next((folder for folder in folders if folder and os.access(folder, os.W_OK)), ".")
