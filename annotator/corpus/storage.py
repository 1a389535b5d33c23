"""Local and S3 locations behind one small interface, through `pyarrow.fs`."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar

import pyarrow as pa
from pyarrow import fs

from annotator.plumbing.locations import S3Access, resolve

T = TypeVar("T")
R = TypeVar("R")

# An object store answers in tens of milliseconds, and a corpus has tens of thousands of small files.
_REMOTE_THREADS = 64


class Storage:
    """The files under one folder, by relative name. It can be sent to another process or machine."""

    def __init__(self, filesystem: fs.FileSystem, root: str) -> None:
        self.filesystem = filesystem
        self.root = root
        self.is_local = filesystem.type_name != "s3"

    @classmethod
    def at(cls, location: str | os.PathLike[str]) -> "Storage":
        return cls(*resolve(location))

    def __reduce__(self) -> tuple[Any, ...]:
        if self.is_local:
            return Storage, (self.filesystem, self.root)
        return _reconnect, (S3Access.from_environment(), self.root)

    def __str__(self) -> str:
        return self.root if self.is_local else f"s3://{self.root}"

    def path(self, name: str) -> str:
        return f"{self.root}/{name}" if name else self.root

    def info(self, name: str) -> fs.FileInfo:
        return self.filesystem.get_file_info(self.path(name))

    def exists(self, name: str) -> bool:
        return bool(self.info(name).type != fs.FileType.NotFound)

    def entries(self, folder: str) -> dict[str, fs.FileInfo]:
        """What a folder holds, in name order; nothing if there is no such folder."""
        selector = fs.FileSelector(self.path(folder), allow_not_found=True)
        try:
            found = self.filesystem.get_file_info(selector)
        except FileNotFoundError:  # Arrow raises this if another job makes the folder just then.
            found = self.filesystem.get_file_info(selector)
        return dict(sorted(((info.base_name, info) for info in found), key=lambda entry: entry[0]))

    def open(self, name: str) -> pa.NativeFile:
        return self.filesystem.open_input_file(self.path(name))

    def read(self, name: str) -> bytes:
        with self.open(name) as file:
            return bytes(file.read())

    def create(self, name: str) -> pa.NativeFile:
        return self.filesystem.open_output_stream(self.path(name), compression=None)

    def write(self, name: str, content: bytes) -> None:
        with self.create(name) as file:
            file.write(content)

    def make_folder(self, name: str) -> None:
        if self.is_local:
            self.filesystem.create_dir(self.path(name))

    def move(self, name: str, new_name: str) -> None:
        self.filesystem.move(self.path(name), self.path(new_name))

    def delete(self, name: str) -> None:
        with suppress(FileNotFoundError):
            self.filesystem.delete_file(self.path(name))

    def sync(self, name: str) -> None:
        """Make a file, or a folder's entries, survive a power cut. An upload is durable once it ends."""
        if self.is_local:
            descriptor = os.open(self.path(name), os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Like `map`, for a function that mostly waits for this storage."""
        if self.is_local:
            yield from map(function, items)
            return
        remaining = iter(items)
        with ThreadPoolExecutor(_REMOTE_THREADS) as pool:
            while chunk := list(islice(remaining, 16 * _REMOTE_THREADS)):
                yield from pool.map(function, chunk)


def _reconnect(access: S3Access, root: str) -> Storage:
    return Storage(access.connect(), root)
