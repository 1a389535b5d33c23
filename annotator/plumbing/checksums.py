"""What an export wrote, so that the next one can tell whether anything was edited since."""

import json
import os
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from heapq import merge
from itertools import groupby, islice
from pathlib import Path

Entry = tuple[list[str], str]
"""The parts of a file's path within the export, and its size and CRC-32."""

_IN_A_FOLDER = ".checksums"
_N_THREADS, _FILES_AT_A_TIME = 16, 4096


def place_of(export: Path) -> Path:
    """Where an export's checksums are kept: in a folder, or beside a file."""
    return export / _IN_A_FOLDER if export.is_dir() else export.with_name(f".{export.name}{_IN_A_FOLDER}")


def seal(export: Path) -> None:
    """Record the checksums of a file or a folder, and flush all that it holds to the disk."""
    with place_of(export).open("w") as file:
        file.writelines(json.dumps(entry) + "\n" for entry in _entries(export, flush=True))
    sync(place_of(export))


def changes(export: Path) -> tuple[int, str] | None:
    """How many files were edited, added or deleted, and the first one. None if no checksums tell."""
    count, first = 0, ""
    try:
        with place_of(export).open() as file:
            recorded = ((parts, checksum) for parts, checksum in map(json.loads, file))
            # Both are in order of name, and a folder may hold millions.
            for parts, group in groupby(merge(recorded, _entries(export)), key=lambda entry: entry[0]):
                checksums = [checksum for _, checksum in group]
                if len(checksums) != 2 or checksums[0] != checksums[1]:
                    count, first = count + 1, first or "/".join(parts) or export.name
    except (FileNotFoundError, ValueError, TypeError):
        return None
    return count, first


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _entries(export: Path, *, flush: bool = False) -> Iterator[Entry]:
    def checksum(parts: list[str]) -> str | None:
        path = export.joinpath(*parts)
        if path.is_symlink() or not (path.is_file() or path.is_dir()):
            return "not a file"
        if flush:
            sync(path)
        return _checksum(path) if path.is_file() else None

    paths = (parts for parts in _walk(export, []) if parts != [_IN_A_FOLDER])
    # Flushes that wait together share one commit of the file system's journal.
    with ThreadPoolExecutor(_N_THREADS) as threads:
        while some := list(islice(paths, _FILES_AT_A_TIME)):
            pairs = zip(some, threads.map(checksum, some), strict=True)
            yield from ((parts, found) for parts, found in pairs if found)


def _walk(path: Path, parts: list[str]) -> Iterator[list[str]]:
    yield parts
    if path.is_dir() and not path.is_symlink():
        for name in sorted(child.name for child in path.iterdir()):
            yield from _walk(path / name, [*parts, name])


def _checksum(path: Path) -> str:
    crc = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            crc = zlib.crc32(block, crc)
        return f"{file.tell()}:{crc:08x}"
