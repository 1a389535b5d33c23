"""Decompression that hands over every sound byte and then says if the stream was damaged."""

import bz2
import gzip
import io
import lzma
import posixpath
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any

import zstandard

from annotator.errors import InputError

BLOCK = 1 << 16
MAX_SPOOLED_BYTES = 4 << 30


class _Blocks(io.RawIOBase):
    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._blocks = filter(None, blocks)
        self._rest = memoryview(b"")
        self._fault: InputError | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        # A generator that has raised looks finished, which a second read would take for a clean end.
        if self._fault:
            raise self._fault
        if not self._rest:
            try:
                self._rest = memoryview(next(self._blocks, b""))
            except InputError as fault:
                self._fault = fault
                raise
        count = min(len(buffer), len(self._rest))
        buffer[:count], self._rest = self._rest[:count], self._rest[count:]
        return count


def stream_of(blocks: Iterable[bytes]) -> io.BufferedReader:
    """A file object over blocks of bytes."""
    return io.BufferedReader(_Blocks(blocks), BLOCK)


def blocks_of(stream: Any) -> Iterator[bytes]:
    """A buffered stream's bytes. `read` would drop what it had gathered when it met damage; `read1` can't."""
    return iter(partial(stream.read1, BLOCK), b"")


def checked(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """`blocks`, with each decompressor's own errors turned into ours."""
    try:
        yield from blocks
    except EOFError as error:
        raise InputError("truncated", "the file is cut off; whatever followed is lost") from error
    except (OSError, zlib.error, lzma.LZMAError, zstandard.ZstdError) as error:
        raise InputError(
            "corrupt",
            f"the compressed data is damaged ({error}); whatever follows is lost, "
            "and earlier records may be garbled",
        ) from error


def _zstandard(stored: io.BufferedReader) -> Iterator[bytes]:
    # The library's stream reader takes a cut-off frame for a finished one, so frames are followed here.
    decompressor = zstandard.ZstdDecompressor(max_window_size=1 << 31)
    frame = None
    # Four bytes can expand to 128 KiB, so small feeds are what bounds memory.
    while feed := stored.read1(512):
        while feed:
            frame = frame or decompressor.decompressobj()
            yield frame.decompress(feed)
            feed, frame = (frame.unused_data, None) if frame.eof else (b"", frame)
    if frame is not None:
        raise EOFError


COMPRESSIONS: dict[str, Callable[[io.BufferedReader], Iterator[bytes]]] = {
    ".gz": lambda stored: blocks_of(gzip.GzipFile(fileobj=stored)),
    ".bz2": lambda stored: blocks_of(bz2.BZ2File(stored)),
    ".xz": lambda stored: blocks_of(lzma.LZMAFile(stored)),  # noqa: SIM115
    ".zst": _zstandard,
    ".zstd": _zstandard,
}
_SHORT_FORMS = {".tgz": ".gz", ".tbz2": ".bz2", ".txz": ".xz", ".tzst": ".zst"}


def suffixes(name: str) -> tuple[str, str | None]:
    """The suffix of the content and that of the compression: `.jsonl` and `.gz` for `a.JSONL.gz`."""
    # A job asks a dozen times about each of millions of files, and pathlib takes ten times as long.
    stem, last = posixpath.splitext(name.lower())
    if last in _SHORT_FORMS:
        return ".tar", _SHORT_FORMS[last]
    return (posixpath.splitext(stem)[1], last) if last in COMPRESSIONS else (last, None)


def decompressed(stored: io.BufferedReader, name: str) -> io.BufferedReader:
    """The content of a file, which its name may show to be compressed."""
    if (compression := suffixes(name)[1]) is None:
        return stored
    if not stored.peek(1):
        raise InputError("truncated", "the file has no bytes, not even a compression header")
    return stream_of(checked(COMPRESSIONS[compression](stored)))


def spool(stream: io.BufferedReader, copy: IO[bytes]) -> None:
    """Fill the temporary file `copy` and rewind it, for a reader that can't work from a stream."""
    for block in blocks_of(stream):
        copy.write(block)
        if copy.tell() > MAX_SPOOLED_BYTES:
            raise InputError(
                "too_large", f"a packed file of over {MAX_SPOOLED_BYTES >> 30} GiB: unpack it first"
            )
    copy.seek(0)


@contextmanager
def seekable(stream: io.BufferedReader) -> Iterator[IO[bytes]]:
    """The same bytes with random access, through a temporary file if need be."""
    if stream.seekable():
        yield stream
        return
    with tempfile.TemporaryFile() as copy:
        spool(stream, copy)
        yield copy


def limited(blocks: Iterable[bytes], limit: int = 1 << 26) -> bytes:
    """All the bytes of a file that ought to be small."""
    content = bytearray()
    for block in blocks:
        content += block
        if len(content) > limit:
            raise InputError("too_large", f"over {limit >> 20} MiB")
    return bytes(content)
