"""Local files that several processes may look at."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from annotator.errors import UserError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A place to write a file, which then takes the name `path`. So it is never seen half-written."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def locked(folder: Path, refusal: str) -> Iterator[None]:
    """Makes the folder, and keeps other processes out of it. They get a UserError with the `refusal`."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / "lock").acquire(blocking=False)
    except Timeout as error:
        raise UserError(refusal) from error
    with held:
        yield
