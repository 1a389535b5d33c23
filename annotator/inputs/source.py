"""One physical input file."""

import io
import stat
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pyarrow.fs import FileSystem, LocalFileSystem

from annotator.errors import InputError, UserError
from annotator.inputs.records import storable

Progress = Callable[[int], object]
OpenStored = Callable[[FileSystem, str, Progress | None], io.BufferedReader]


@dataclass(frozen=True)
class InputSource:
    """A file to read; an archive is one source.

    `location` is its absolute path or URI, and `name` its path relative to the input, unique in a job.
    `fingerprint` changes whenever reading the file might give something else. `inode` is the same for
    all links to a local file. `is_named` says that it was given by itself, not by a folder or a glob.
    `folder` is the last name of the folder that the input gave, if it gave one.
    """

    location: str
    name: str
    size: int
    fingerprint: str
    path: str
    filesystem: FileSystem = field(compare=False, repr=False)
    inode: tuple[int, int] | None = None
    is_named: bool = False
    folder: str = field(default="", compare=False)


def open_stored(filesystem: FileSystem, path: str, progress: Progress | None = None) -> io.BufferedReader:
    """A seekable stream of a file's bytes as they are stored."""
    try:
        # Arrow cannot open a local file whose name is not UTF-8.
        if isinstance(filesystem, LocalFileSystem):
            if not stat.S_ISREG(Path(path).stat().st_mode):  # Opening a pipe would wait for ever.
                raise InputError("unreadable", "not a regular file, or a folder that you may not open")
            return io.BufferedReader(_Stored(Path(path).open("rb", buffering=0), path, progress), 1 << 16)
        return io.BufferedReader(_Stored(filesystem.open_input_file(path), path, progress), 1 << 22)
    except (FileNotFoundError, PermissionError) as error:
        raise InputError("unreadable", f"cannot open it: {error.strerror or error}") from error
    except OSError as error:
        raise UserError(storable(f"cannot read {path}: {error}")) from error


class _Stored(io.RawIOBase):
    """Tells failing storage from damaged data: an outage must stop the job, not reject good documents."""

    def __init__(self, file: Any, path: str, progress: Progress | None) -> None:
        self._file, self._path, self._progress = file, path, progress

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        return int(self._file.seek(offset, whence))

    def readinto(self, buffer: Any) -> int:
        try:
            count = int(self._file.readinto(buffer))
        except OSError as error:
            raise UserError(storable(f"cannot read {self._path}: {error}")) from error
        if self._progress:
            self._progress(count)
        return count

    def close(self) -> None:
        self._file.close()
        super().close()
