"""Local and S3 locations behind one small interface, through `pyarrow.fs`."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from typing import TypeVar

import pyarrow as pa
from pyarrow import fs

from annotator.plumbing.locations import resolve
from annotator.plumbing.store import N_CONNECTIONS

T = TypeVar("T")
R = TypeVar("R")


class Storage:
    """The files under one folder, by relative name. It can be sent to another process or machine."""

    def __init__(self, filesystem: fs.FileSystem, root: str) -> None:
        self.filesystem = filesystem
        self.root = root
        self.is_local = filesystem.type_name != "s3"

    @classmethod
    def at(cls, location: str | os.PathLike[str]) -> "Storage":
        return cls(*resolve(location))

    def __str__(self) -> str:
        return self.root if self.is_local else f"s3://{self.root}"

    def path(self, name: str) -> str:
        return f"{self.root}/{name}" if name else self.root

    def info(self, name: str) -> fs.FileInfo:
        return self.filesystem.get_file_info(self.path(name))

    def exists(self, name: str) -> bool:
        return bool(self.info(name).type != fs.FileType.NotFound)

    def has_file(self, name: str) -> bool:
        """One request to a store, where `exists` goes on to look for a folder."""
        try:
            self.open(name).close()
        except FileNotFoundError:
            return False
        return True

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

    def write(self, name: str, content: bytes) -> None:
        if self.is_local:
            with self.filesystem.open_output_stream(self.path(name), compression=None) as file:
                file.write(content)
        else:
            self.filesystem.write_file(self.path(name), content)

    def make_folder(self, name: str) -> None:
        if self.is_local:
            self.filesystem.create_dir(self.path(name))

    def copy(self, name: str, new_name: str) -> None:
        self.filesystem.copy_file(self.path(name), self.path(new_name))

    def move(self, name: str, new_name: str) -> None:
        self.filesystem.move(self.path(name), self.path(new_name))

    def move_in_turn(self, groups: Sequence[Mapping[str, str]]) -> None:
        """Give files new names. Each group is durable before the next one appears."""
        if self.is_local:
            for group in groups:
                for name, new_name in group.items():
                    self.move(name, new_name)
                for folder in {new_name.rpartition("/")[0] for new_name in group.values()}:
                    self.sync(folder)
            return
        # A store moves by copying and deleting, and the next group need only wait for the copies.
        for group in groups:
            self.each(lambda names: self.copy(*names), group.items())
        self.each(self.delete, [name for group in groups for name in group])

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
        with ThreadPoolExecutor(N_CONNECTIONS) as pool:
            while chunk := list(islice(remaining, 16 * N_CONNECTIONS)):
                yield from pool.map(function, chunk)

    def each(self, function: Callable[[T], object], items: Iterable[T]) -> None:
        """Like `map`, for no results. Even if one call fails, none is still under way afterwards."""
        deque(self.map(function, items), maxlen=0)
