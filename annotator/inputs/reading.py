"""Reads a source, and the archives in it, so that no fault in the data escapes as an exception."""

import io
import tempfile
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from itertools import chain

from pyarrow.fs import LocalFileSystem

from annotator.errors import InputError
from annotator.inputs.entries import Closing, Entry, Note, Opening, Unparsed, items_of
from annotator.inputs.file import InputFile
from annotator.inputs.formats import UNKNOWN_FORMAT, InputFormat, format_of
from annotator.inputs.names import tei_header_of
from annotator.inputs.options import ReadOptions
from annotator.inputs.passed_over import PassedOver
from annotator.inputs.records import Item, Reject, storable
from annotator.inputs.source import InputSource, OpenStored, Progress, open_stored
from annotator.inputs.tei_index import TeiIndex
from annotator.plumbing.unpacking.archives import ARCHIVES
from annotator.plumbing.unpacking.member import Member, failing
from annotator.plumbing.unpacking.streams import blocks_of, limited, spool, stream_of, suffixes

MAX_ARCHIVE_DEPTH = 3
MAX_MALFORMED_IN_A_ROW = 50_000
MAX_UNPARSED_BYTES = 1 << 24

_NEW_FORMAT = "this input was planned by a version that could not read its format; --redo reads it"

Open = Callable[[], io.BufferedReader]


def read(
    source: InputSource, options: ReadOptions | None = None, progress: Progress | None = None
) -> Iterator[Item]:
    """Every record of `source` in order, and at least one item.

    `progress` is called with each count of stored bytes read. A failure of the storage raises UserError.
    """
    return items_of(unpack(source, options or ReadOptions(), progress))


def unpack(
    source: InputSource,
    options: ReadOptions,
    progress: Progress | None = None,
    open_stored: OpenStored = open_stored,
) -> Generator[Entry, None, None]:
    """The part of reading that must go in order. An InputError that is thrown in ends the innermost file."""
    try:
        stored = open_stored(source.filesystem, source.path, progress)
    except InputError as fault:
        yield from (
            Opening(source.name),
            Reject(source.name, 0, fault.reason, storable(str(fault))),
            Closing(),
        )
        return
    with stored:
        file = InputFile(source.name, stored, options, partial(_tei_header, source, open_stored))
        yield from _entries(file, partial(open_stored, source.filesystem, source.path, None), 0)


def _tei_header(source: InputSource, open_stored: OpenStored) -> bytes | None:
    if (path := tei_header_of(source.path)) is None:
        return None
    try:
        with open_stored(source.filesystem, path, None) as header:
            return limited(blocks_of(header))
    except InputError as fault:
        if isinstance(fault.__cause__, FileNotFoundError):
            return None
        raise InputError("bad_header", f"header.xml: {fault}") from fault


def _entries(file: InputFile, reopen: Open | None, depth: int) -> Iterator[Entry]:
    yield from _with_fault(file, _opened(file, reopen, depth))
    yield Closing()


def _with_fault(file: InputFile, entries: Iterator[Entry]) -> Iterator[Entry]:
    """The entries, and a reject for the fault that ends them, if one does."""
    try:
        yield from entries
    except InputError as fault:
        yield file.reject(file.position, fault)
    except UnicodeError as error:  # A codec that refuses the whole stream, as utf-16 does without its mark.
        message = f"not {file.options.encoding}: {error}; see --encoding (utf-16-le, utf-16-be, utf-8)"
        yield file.reject(file.position, InputError("bad_encoding", message))


def _opened(file: InputFile, reopen: Open | None, depth: int) -> Iterator[Entry]:
    yield Opening(file.name)
    if suffixes(file.name)[0] not in ARCHIVES:
        format_ = file.options.format_for(file.name)
        if format_ is None:
            is_new = format_of(file.name, None) is not None
            raise InputError("unknown_format", _NEW_FORMAT if is_new else UNKNOWN_FORMAT)
        if format_.is_costly and (unparsed := _set_aside(file, format_)):
            yield unparsed
        else:
            yield from _until_hopeless(file, format_)
    elif reopen:
        yield from _archive(file, reopen, depth)
    elif depth < MAX_ARCHIVE_DEPTH:
        with tempfile.NamedTemporaryFile() as copy:
            spool(file.stored, copy)
            reopen = partial(open_stored, LocalFileSystem(), copy.name)
            with reopen() as stored:
                yield from _archive(replace(file, stored=stored), reopen, depth)
    else:
        raise InputError("too_deep", f"archives are nested more than {MAX_ARCHIVE_DEPTH} deep")


def _set_aside(file: InputFile, format_: InputFormat) -> Unparsed | None:
    """A file that is small and sound. Any other is left as if none of it had been read."""
    blocks, size = list[bytes](), 0
    try:
        for block in (rest := blocks_of(file.content)):
            blocks.append(block)
            if (size := size + len(block)) > MAX_UNPARSED_BYTES:
                break
    except InputError as fault:
        rest = failing(fault.reason, str(fault))
    else:
        with suppress(InputError):  # A bad header matters only if the parser asks for it.
            if size <= MAX_UNPARSED_BYTES:
                header = file.tei_header()
                size += len(header or b"")
                return Unparsed(file.name, file.options, 0, 0, size, _parse, (format_, blocks, header))
    file.content = stream_of(chain(blocks, rest))
    return None


def _parse(
    file: InputFile, format_: InputFormat, blocks: list[bytes], header: bytes | None
) -> Iterator[Entry]:
    file.content, file.tei_header = stream_of(blocks), lambda: header
    return _with_fault(file, _until_hopeless(file, format_))


def _until_hopeless(file: InputFile, format_: InputFormat) -> Iterator[Item | Unparsed]:
    """Gives up a file that has stopped being in its format, which would make a reject of every line."""
    n_malformed = 0
    for item in format_.read(file):
        yield item
        n_malformed = n_malformed + 1 if isinstance(item, Reject) and item.reason.startswith("bad_") else 0
        if n_malformed == MAX_MALFORMED_IN_A_ROW:
            raise InputError("too_large", f"{n_malformed:,} malformed records in a row; the rest is not read")


def _members(file: InputFile) -> Iterator[Member | InputError]:
    for member in ARCHIVES[suffixes(file.name)[0]](file.content):
        if isinstance(member, Member):
            member = member._replace(name=storable(member.name).removeprefix("./").lstrip("/"))
        yield member


def _archive(file: InputFile, reopen: Open, depth: int) -> Iterator[Entry]:
    def second_pass() -> Iterator[Member]:
        with reopen() as stored:
            members = _members(replace(file, stored=stored))
            yield from (member for member in members if isinstance(member, Member))

    with closing(TeiIndex(second_pass)) as index:
        passed_over = PassedOver(index.has_text)
        try:
            for member in _members(file):
                if isinstance(member, InputError):
                    yield file.reject(0, member)
                elif not passed_over.takes(member.name):
                    name, header = f"{file.name}/{member.name}", partial(index.header_of, member.name)
                    inner = InputFile(name, stream_of(member.blocks), file.options, header)
                    yield from _entries(inner, None, depth + 1)
        except InputError as fault:
            yield file.reject(0, fault)
        yield from map(Note, passed_over.warnings(file.name))
