"""Zip archives. One that is cut off has lost its directory, so its members are found by their own headers."""

import bz2
import io
import struct
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from typing import IO

from annotator.errors import InputError
from annotator.plumbing.unpacking.member import Member, exactly
from annotator.plumbing.unpacking.streams import BLOCK, blocks_of, checked, seekable, stream_of

_SIGNATURE = b"PK\3\4"
_HEADER = struct.Struct("<4s2xHH4xIIIHH")
_ENCRYPTED, _SIZES_FOLLOW, _UTF_8 = 0x1, 0x8, 0x800
_FAULTS = (zipfile.BadZipFile, NotImplementedError, ValueError, OverflowError, OSError, struct.error)


def members(content: io.BufferedReader) -> Iterator[Member | InputError]:
    """The files in order."""
    with seekable(content) as stream:
        starts_with_member = stream.read(4) == _SIGNATURE
        try:
            archive = zipfile.ZipFile(stream)
            entries = archive.infolist()
            # After a cut, the directory nearest to the end may be that of a zip inside this one.
            if starts_with_member and not any(entry.header_offset == 0 for entry in entries):
                raise zipfile.BadZipFile
        except _FAULTS:
            yield from _salvage(stream)
        else:
            for entry in entries:
                if not entry.filename.endswith("/"):
                    yield Member(entry.filename, checked(_content(archive, stream, entry)))


def _content(archive: zipfile.ZipFile, stream: IO[bytes], entry: zipfile.ZipInfo) -> Iterator[bytes]:
    if entry.flag_bits & _ENCRYPTED:
        raise InputError("unreadable", "the file is encrypted; unpack the archive first")
    try:
        with archive.open(entry) as content:
            # `zipfile` bounds only deflate's output. Small reads bound LZMA's, but not that of bzip2.
            if entry.compress_type == zipfile.ZIP_BZIP2:
                yield from blocks_of(bz2.BZ2File(stream_of(exactly(stream, entry.compress_size))))
            else:
                size = 4096 if entry.compress_type == zipfile.ZIP_LZMA else BLOCK
                yield from iter(partial(content.read1, size), b"")  # type: ignore[attr-defined]
    except _FAULTS as error:
        raise InputError("corrupt", f"cannot unpack it: {error}") from error


def _salvage(stream: IO[bytes]) -> Iterator[Member]:
    place = "at the start"
    stream.seek(0)
    while len(header := stream.read(_HEADER.size)) == _HEADER.size and header.startswith(_SIGNATURE):
        _, flags, method, checksum, size, _, name_size, extra_size = _HEADER.unpack(header)
        name = stream.read(name_size).decode("utf-8" if flags & _UTF_8 else "cp437", "replace")
        stream.read(extra_size)
        if flags & _ENCRYPTED:
            break
        if method == zipfile.ZIP_DEFLATED:
            content = _inflate(stream)
        elif (
            method == zipfile.ZIP_STORED
            and size != 0xFFFFFFFF
            and (not flags & _SIZES_FOLLOW or name[-1:] == "/")
        ):
            content = exactly(stream, size)
        else:
            break  # Nothing says where this member ends.
        data = stream_of(checked(content if flags & _SIZES_FOLLOW else _verified(content, checksum)))
        if not name.endswith("/"):
            yield Member(name, blocks_of(data))
            place = f"after {name}"
        try:
            all(blocks_of(data))
        except InputError:
            break
        if flags & _SIZES_FOLLOW:
            # They take 12 to 24 bytes, by writer.
            start = stream.tell()
            stream.seek(start + max(stream.read(28).find(_SIGNATURE, 12), 0))
    raise InputError("truncated", f"the zip archive is cut off or damaged {place}; whatever followed is lost")


def _inflate(stream: IO[bytes]) -> Iterator[bytes]:
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    while not inflater.eof:
        if not (block := stream.read(4096)):
            raise EOFError
        yield inflater.decompress(block)
    stream.seek(-len(inflater.unused_data), 1)


def _verified(blocks: Iterator[bytes], checksum: int) -> Iterator[bytes]:
    found = 0
    for block in blocks:
        found = zlib.crc32(block, found)
        yield block
    if found != checksum:
        raise zlib.error("wrong checksum")
