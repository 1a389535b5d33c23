"""Fetching small files ahead of their reader, as a store answers each request late but takes many at once."""

import io
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from pyarrow.fs import FileSystem

from annotator.inputs.names import is_archive, tei_header_of
from annotator.inputs.options import ReadOptions
from annotator.inputs.source import InputSource, Progress, open_stored
from annotator.plumbing.store import N_CONNECTIONS
from annotator.plumbing.unpacking.streams import BLOCK

SMALL_BYTES = 1 << 21
_FILE_BYTES = 1 << 12  # What a file costs besides its content.

Batch = list[tuple[InputSource, ReadOptions]]


def bytes_to_read(source: InputSource, options: ReadOptions) -> int:
    return source.size if _is_read(source, options) else 0


def cost_of(source: InputSource, options: ReadOptions) -> int:
    return bytes_to_read(source, options) + _FILE_BYTES


def batches_of(sources: Iterable[tuple[InputSource, ReadOptions]]) -> Iterator[Batch]:
    """Consecutive sources that are small even together, or one that is large."""
    batch: Batch = []
    weight = 0
    for source, options in sources:
        if (weight := weight + (own := cost_of(source, options))) > SMALL_BYTES and batch:
            yield batch
            batch, weight = [], own
        batch.append((source, options))
    if batch:
        yield batch


class Fetcher:
    """Holds a batch's small files in memory, and their headers."""

    def __init__(self, batch: Batch) -> None:
        self._threads = ThreadPoolExecutor(N_CONNECTIONS)
        self._files: dict[tuple[str, str], Future[bytes | None]] = {}
        for source, options in batch:
            if bytes_to_read(source, options) <= SMALL_BYTES:
                self._fetch(source.filesystem, source.path, _is_read(source, options))
                if header := tei_header_of(source.path):
                    self._fetch(source.filesystem, header, True)

    def open(self, filesystem: FileSystem, path: str, progress: Progress | None) -> io.BufferedReader:
        """Stands in for `open_stored`."""
        future = self._files.get((filesystem.type_name, path))
        if future is None or (content := future.result()) is None:
            return open_stored(filesystem, path, progress)
        if progress:
            progress(len(content))
        return io.BufferedReader(io.BytesIO(content), BLOCK)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _fetch(self, filesystem: FileSystem, path: str, is_read: bool) -> None:
        self._files[filesystem.type_name, path] = self._threads.submit(_content, filesystem, path, is_read)


def _is_read(source: InputSource, options: ReadOptions) -> bool:
    """A file of no known format is only opened."""
    return is_archive(source.name) or options.format_for(source.name) is not None


def _content(filesystem: FileSystem, path: str, is_read: bool) -> bytes | None:
    """None if the file is not small after all."""
    with open_stored(filesystem, path) as stored:
        if not is_read:
            return b""
        content = stored.read(SMALL_BYTES + 1)
    return content if len(content) <= SMALL_BYTES else None
