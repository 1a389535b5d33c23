"""Local and S3 locations behind one small interface, through `pyarrow.fs`."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa
from pyarrow import fs

from annotator.errors import UserError

T = TypeVar("T")
R = TypeVar("R")

# An object store answers in tens of milliseconds, and a corpus has tens of thousands of small files.
_REMOTE_THREADS = 64


@dataclass(frozen=True)
class S3Access:
    """How to reach S3. The driver reads it from its environment and hands it to the workers."""

    endpoint: str | None
    region: str | None
    access_key: str | None = field(repr=False)
    secret_key: str | None = field(repr=False)
    session_token: str | None = field(repr=False)

    @classmethod
    def from_environment(cls) -> "S3Access":
        def first(*names: str) -> str | None:
            return next((os.environ[name] for name in names if os.environ.get(name)), None)

        return cls(
            first("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"),
            first("AWS_REGION", "AWS_DEFAULT_REGION"),
            first("AWS_ACCESS_KEY_ID"),
            first("AWS_SECRET_ACCESS_KEY"),
            first("AWS_SESSION_TOKEN"),
        )

    def connect(self) -> fs.FileSystem:
        if bool(self.access_key) != bool(self.secret_key):
            raise UserError("set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither")
        if self.endpoint or self.access_key:
            # The AWS library would still ask the instance metadata service for whatever is left unsaid.
            os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")
        return fs.S3FileSystem(
            endpoint_override=self.endpoint,
            region=self.region or ("us-east-1" if self.endpoint else None),
            access_key=self.access_key,
            secret_key=self.secret_key,
            session_token=self.session_token,
        )


def resolve(location: str | os.PathLike[str]) -> tuple[fs.FileSystem, str]:
    """The file system of a local path or an `s3://bucket/key` address, and the path within it."""
    scheme, separator, path = os.fspath(location).partition("://")
    if not separator:
        # Links are not followed: a link's own name says what format it holds.
        return fs.LocalFileSystem(), os.path.abspath(Path(location).expanduser())  # noqa: PTH100
    if scheme.lower() == "file":
        return resolve(path)
    if scheme.lower() != "s3":
        raise UserError(f"cannot open {scheme}:// locations: give a local path or an s3:// address")
    bucket = path.partition("/")[0]
    if not bucket or "@" in bucket or ("?" in path and "=" in path.partition("?")[2]):
        raise UserError(
            "an S3 address is s3://BUCKET/PATH; give the rest in AWS_ENDPOINT_URL, AWS_REGION, "
            "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
        )
    return S3Access.from_environment().connect(), path.rstrip("/")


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
        found = self.filesystem.get_file_info(fs.FileSelector(self.path(folder), allow_not_found=True))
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
