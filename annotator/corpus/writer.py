"""Writing into a corpus, fenced so that a writer that has been replaced can change nothing.

A run is open while its marker file exists, and its workers with it, but for those that have a tombstone. A
writer writes under temporary names, checks that it is still open, and only then renames. To revoke it, close
it and then delete its temporary files. Whatever it wrote before its check is then gone, so the rename fails;
whatever it writes later fails the check. This needs no lock and no conditional write, so it holds on S3 as
on a disk.
"""

import itertools
import uuid
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from annotator.corpus import layout
from annotator.corpus.storage import Storage
from annotator.errors import UserError

MARKER = ".open"
_TOMBSTONE = ".revoked"
_TEMPORARY = ".tmp"

_worker_numbers = itertools.count(1)


class Revoked(UserError):
    """This writer has been replaced."""


class WriteFailed(UserError):
    """The storage refused a write. Nothing that was committed is harmed."""


@dataclass(frozen=True)
class Writer:
    """A run's driver, or one of its workers."""

    storage: Storage
    run: str
    worker: str = ""

    @property
    def name(self) -> str:
        return f"{self.run}.{self.worker}" if self.worker else self.run

    def open(self, content: bytes = b"") -> None:
        self.storage.write(marker_file(self.run), content)

    def for_worker(self, worker: str = "") -> "Writer":
        """A writer that can be revoked alone, and is revoked with its run. By default its name is new."""
        return Writer(self.storage, self.run, worker or f"w{next(_worker_numbers)}")

    def is_open(self) -> bool:
        signs = [marker_file(self.run), *([self._tombstone] if self.worker else [])]
        has_marker, *tombstones = self.storage.map(self.storage.has_file, signs)
        return has_marker and not any(tombstones)

    def require_open(self) -> None:
        if not self.is_open():
            raise Revoked(f"another job has taken over {self.storage}, so this one stops")

    def revoke(self) -> None:
        if self.worker:
            self.storage.write(self._tombstone, b"")
            _delete(self.storage, [self.name], _TEMPORARY)
        else:
            revoke(self.storage, [self.run])

    def publish(self, *groups: Mapping[str, bytes]) -> None:
        """Put files in place, each at one stroke. A group is durable before the next one appears."""
        renames = [{self._new_temporary(): name for name in group} for group in groups]
        contents = {
            temporary: group[name]
            for names, group in zip(renames, groups, strict=True)
            for temporary, name in names.items()
        }

        def stage(temporary: str) -> None:
            self.storage.write(temporary, contents[temporary])
            self.storage.sync(temporary)

        try:
            self.storage.each(stage, contents)
            self.require_open()
            self.storage.move_in_turn(renames)
        except (OSError, Revoked) as error:
            with suppress(OSError):
                self.storage.each(self.storage.delete, contents)
                self.require_open()
            raise WriteFailed(
                f"cannot write to {self.storage}: {error}. Once that is mended, repeat the command to go on"
            ) from error

    @property
    def _tombstone(self) -> str:
        return f"{layout.WRITERS}/{self.name}{_TOMBSTONE}"

    def _new_temporary(self) -> str:
        return f"{layout.WRITERS}/{self.name}.{uuid.uuid4().hex}{_TEMPORARY}"


def marker_file(run: str) -> str:
    return f"{layout.WRITERS}/{run}{MARKER}"


def revoke(storage: Storage, runs: Collection[str]) -> None:
    """Revoke runs and their workers.

    The order is the fence. A worker may have just seen the marker, so its tombstone outlasts its files.
    """
    for suffix in (MARKER, _TEMPORARY, _TOMBSTONE) if runs else ():
        _delete(storage, runs, suffix)


def _delete(storage: Storage, writers: Iterable[str], suffix: str) -> None:
    prefixes = tuple(f"{name}." for name in writers)
    names = (name for name in storage.entries(layout.WRITERS) if name.startswith(prefixes))
    storage.each(storage.delete, [f"{layout.WRITERS}/{name}" for name in names if name.endswith(suffix)])
