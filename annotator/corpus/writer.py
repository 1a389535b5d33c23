"""Writing into a corpus, fenced so that a writer that has been replaced can change nothing.

A writer has a marker file. It writes under temporary names, checks that its marker is still there, and
only then renames. To revoke it, delete its marker and then its temporary files. Whatever it wrote before
its check is then gone, so the rename fails; whatever it writes later fails the check. This needs no lock
and no conditional write, so it holds on S3 as on a disk.
"""

import itertools
import uuid
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from annotator.corpus import layout
from annotator.corpus.storage import Storage
from annotator.errors import UserError

MARKER = ".open"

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
        self.storage.write(marker_file(self.name), content)

    def for_worker(self, worker: str = "") -> "Writer":
        """A writer that can be revoked alone, and is revoked with its run. By default its name is new."""
        writer = Writer(self.storage, self.run, worker or f"w{next(_worker_numbers)}")
        self.publish({marker_file(writer.name): b""})
        return writer

    def is_open(self) -> bool:
        return all(self.storage.exists(marker_file(name)) for name in {self.run, self.name})

    def require_open(self) -> None:
        if not self.is_open():
            raise Revoked(f"another job has taken over {self.storage}, so this one stops")

    def revoke(self) -> None:
        revoke(self.storage, [self.name])

    def publish(self, *groups: Mapping[str, bytes]) -> None:
        """Put files in place, each at one stroke. A group is durable before the next one appears."""
        staged: list[dict[str, str]] = [{} for _ in groups]
        try:
            for temporaries, group in zip(staged, groups, strict=True):
                for name, content in group.items():
                    temporaries[name] = temporary = f"{layout.WRITERS}/{self.name}.{uuid.uuid4().hex}.tmp"
                    self.storage.write(temporary, content)
                    self.storage.sync(temporary)
            self.require_open()
            for temporaries in staged:
                for name, temporary in temporaries.items():
                    self.storage.move(temporary, name)
                for folder in {name.rpartition("/")[0] for name in temporaries}:
                    self.storage.sync(folder)
        except (OSError, Revoked) as error:
            with suppress(OSError):
                for temporaries in staged:
                    for temporary in temporaries.values():
                        self.storage.delete(temporary)
                self.require_open()
            raise WriteFailed(
                f"cannot write to {self.storage}: {error}. Once that is mended, repeat the command to go on"
            ) from error


def marker_file(name: str) -> str:
    return f"{layout.WRITERS}/{name}{MARKER}"


def revoke(storage: Storage, names: Iterable[str]) -> None:
    """Revoke writers, and the workers of those that are runs."""
    prefixes = tuple(f"{name}." for name in names)
    for suffix in (MARKER, ".tmp"):  # Listed afresh each time: the order is the fence.
        for name in storage.entries(layout.WRITERS):
            if name.startswith(prefixes) and name.endswith(suffix):
                storage.delete(f"{layout.WRITERS}/{name}")
