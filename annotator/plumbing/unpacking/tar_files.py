"""Tar archives, as a stream. Left alone, `tarfile` takes a cut or a bad header for the archive's end."""

import io
import posixpath
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from annotator.errors import InputError
from annotator.plumbing.unpacking.member import Member, exactly, failing
from annotator.plumbing.unpacking.streams import blocks_of, stream_of

# Padding, damage and headers between two files. They are searched 512 bytes at a time.
MAX_GAP_BYTES = 1 << 27

# Long names and extended attributes are read into memory whole.
_MAX_HEADER_BYTES = 1 << 24
_EXTENSIONS = (b"L", b"K", b"x", b"g", b"X")


@dataclass
class _Watch:
    """What `tarfile` met and kept to itself."""

    stream_fault: InputError | None = None
    n_bad_blocks: int = 0
    at_end_marker: bool = False
    n_read: int = 0
    last_file_end: int = 0

    def blocks(self, content: io.BufferedReader) -> Iterator[bytes]:
        # A fault is held back, since `tarfile` would drop the sound bytes that it has buffered.
        try:
            for block in blocks_of(content):
                self.n_read += len(block)
                if self.n_read > self.last_file_end + MAX_GAP_BYTES:
                    message = f"no file in {MAX_GAP_BYTES >> 20} MiB of the archive; the rest is not read"
                    raise InputError("too_large", message)
                yield block
        except InputError as fault:
            self.stream_fault = fault

    def header_class(self) -> type[tarfile.TarInfo]:
        watch = self

        class Header(tarfile.TarInfo):
            @classmethod
            def fromtarfile(cls, archive: tarfile.TarFile) -> Any:
                try:
                    header = super().fromtarfile(archive)
                except tarfile.HeaderError as error:
                    kind = type(error).__name__
                    if kind == "InvalidHeaderError":
                        watch.n_bad_blocks += 1
                    if kind != "EmptyHeaderError":
                        watch.at_end_marker = kind == "EOFHeaderError"
                    raise
                watch.at_end_marker = False
                return header

            def _proc_member(self, archive: tarfile.TarFile) -> Any:
                if self.size < 0 or (self.type in _EXTENSIONS and self.size > _MAX_HEADER_BYTES):
                    raise tarfile.ReadError("a header of impossible size")
                return super()._proc_member(archive)  # type: ignore[misc]

        return Header


def members(content: io.BufferedReader) -> Iterator[Member | InputError]:
    """The files in order. After a damaged header, reading goes on at the next sound one."""
    watch, place = _Watch(), "at the start"
    try:
        with tarfile.open(
            fileobj=stream_of(watch.blocks(content)),
            mode="r|",
            tarinfo=watch.header_class(),
            ignore_zeros=True,
            encoding="utf-8",
        ) as archive:
            while True:
                header = archive.next()
                archive.members.clear()  # type: ignore[attr-defined]
                if watch.n_bad_blocks:
                    size, watch.n_bad_blocks = watch.n_bad_blocks * tarfile.BLOCKSIZE, 0
                    yield InputError("corrupt", f"{size:,} bytes {place} are not part of a sound tar archive")
                if header is None:
                    break
                if header.isdir():
                    continue
                place = f"after {header.name}"
                if not header.isfile() or header.issparse():
                    message = "a link, a sparse file or a device; unpack the archive to read it"
                    yield Member(header.name, failing("not_a_file", message), _link(header))
                    continue
                watch.last_file_end = header.offset_data + header.size
                yield Member(header.name, exactly(archive.fileobj, header.size))
                # `tarfile` would skip the rest itself, but it reads on and on past the stream's end.
                all(exactly(archive.fileobj, watch.last_file_end - archive.fileobj.tell()))
    except (InputError, tarfile.TarError, ValueError, IndexError, RecursionError):
        watch.at_end_marker = False
    fault = watch.stream_fault
    if fault is not None:
        raise InputError(fault.reason, f"{place}: {fault}")
    if not watch.at_end_marker:
        raise InputError("truncated", f"the archive is cut off or damaged {place}; whatever followed is lost")


def _link(header: tarfile.TarInfo) -> str | None:
    if header.issym():
        return posixpath.join(posixpath.dirname(header.name), header.linkname)
    return header.linkname if header.islnk() else None
