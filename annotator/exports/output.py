"""An export grows in a hidden folder beside its final name, and takes that name only once it is whole."""

import fcntl
import json
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from annotator.errors import UserError

MANIFEST = "export.json"
COMPRESSIONS = {".gz": "gzip", ".zst": "zstd"}


@contextmanager
def create(path: Path, compression: str | None = None, *, durable: bool = True) -> Iterator[pa.NativeFile]:
    with pa.output_stream(path, compression=compression) as file:
        yield file
    if durable:
        sync(path)


def write_text(path: Path, text: str, *, executable: bool = False) -> None:
    with create(path) as file:
        file.write(text.encode())
    if executable:
        mode = path.stat().st_mode
        path.chmod(mode | (mode & 0o444) >> 2)


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def check_target(target: Path, is_folder: bool) -> None:
    """A file may be replaced. A folder only if it is empty, or an export that nothing was added to."""
    if not target.exists():
        return
    if not is_folder:
        if not target.is_file():
            raise UserError(f"{target} is not a regular file, and this format is written to one file")
    elif not target.is_dir():
        raise UserError(f"{target} is a file, and this format is written to a folder")
    elif target.is_mount() or target == Path.cwd():
        raise UserError(f"{target} cannot be replaced by the export: name a new folder inside it")
    elif any(target.iterdir()) and _entries(target) != _entries_at_export(target):
        raise UserError(f"{target} holds files that no export wrote: choose a new folder, or delete this one")


def _entries(folder: Path) -> int:
    """A checksum of the names in a folder, which may be millions."""
    return sum(zlib.crc32(os.fsencode(path.name)) for path in folder.iterdir() if path.name != MANIFEST)


def _entries_at_export(folder: Path) -> int | None:
    try:
        return int(json.loads((folder / MANIFEST).read_bytes())["annotator_export"]["entries"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def write_manifest(folder: Path, content: dict[str, object]) -> None:
    mark = {"version": 1, "entries": _entries(folder)}
    write_text(folder / MANIFEST, json.dumps({"annotator_export": mark, **content}, indent=2) + "\n")


@contextmanager
def staging(target: Path) -> Iterator[Path]:
    """An empty folder to work in, gone afterwards. What a killed export left there is cleared first."""
    outer = target.with_name(f".{target.name}.partial")
    outer.mkdir(parents=True, exist_ok=True)
    with (outer / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise UserError(f"another export is writing {target}") from error
        try:
            for leftover in ("new", "old"):
                shutil.rmtree(outer / leftover, ignore_errors=True)
            (outer / "new").mkdir()
            yield outer / "new"
        finally:
            shutil.rmtree(outer, ignore_errors=True)


def publish(result: Path, target: Path) -> None:
    """Give a staged file or folder its final name."""
    check_target(target, result.is_dir())
    sync(result)
    if target.is_dir():
        target.rename(result.with_name("old"))
    result.replace(target)
    sync(target.parent)
