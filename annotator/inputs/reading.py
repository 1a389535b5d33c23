"""Reads a source, and the archives in it, so that no fault in the data escapes as an exception."""

import io
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial

from pyarrow.fs import LocalFileSystem

from annotator.errors import InputError
from annotator.inputs.file import InputFile
from annotator.inputs.formats import UNKNOWN_FORMAT, format_of
from annotator.inputs.names import tei_header_of
from annotator.inputs.options import ReadOptions
from annotator.inputs.passed_over import PassedOver
from annotator.inputs.records import Item, Record, Reject, storable
from annotator.inputs.source import InputSource, Progress, open_stored
from annotator.inputs.tei_index import TeiIndex
from annotator.plumbing.unpacking.archives import ARCHIVES
from annotator.plumbing.unpacking.member import Member
from annotator.plumbing.unpacking.streams import blocks_of, limited, spool, stream_of, suffixes

MAX_ARCHIVE_DEPTH = 3
MAX_MALFORMED_IN_A_ROW = 50_000

# A file with only these rejects had no documents to lose.
_HARMLESS = ("unknown_format", "not_a_document", "not_a_file", "empty")

_NEW_FORMAT = "this input was planned by a version that could not read its format; --redo reads it"

Open = Callable[[], io.BufferedReader]


def read(
    source: InputSource, options: ReadOptions | None = None, progress: Progress | None = None
) -> Iterator[Item]:
    """Every record of `source` in order, and at least one item.

    `progress` is called with each count of stored bytes read. A failure of the storage raises UserError.
    """
    options = options or ReadOptions()
    reopen = partial(open_stored, source.filesystem, source.path)
    try:
        stored = reopen(progress)
    except InputError as fault:
        yield Reject(source.name, 0, fault.reason, storable(str(fault)), unreadable=True)
        return
    with stored:
        yield from _judged(InputFile(source.name, stored, options, partial(_tei_header, source)), reopen, 0)


def _tei_header(source: InputSource) -> bytes | None:
    if (path := tei_header_of(source.path)) is None:
        return None
    try:
        with open_stored(source.filesystem, path) as header:
            return limited(blocks_of(header))
    except InputError as fault:
        if isinstance(fault.__cause__, FileNotFoundError):
            return None
        raise InputError("bad_header", f"header.xml: {fault}") from fault


def _judged(file: InputFile, reopen: Open | None, depth: int) -> Iterator[Item]:
    """A file's items, with its last reject marked if the file gave no document."""
    items = _items(file, reopen, depth)
    held: Reject | None = None
    has_lost = False
    for item in items:
        if held:
            yield held
        if isinstance(item, Record):
            yield item
            yield from items
            return
        held = item
        has_lost |= item.reason not in _HARMLESS
    if held is None:
        yield Reject(file.name, 0, "empty", "the file holds no records")
    else:
        yield replace(held, unreadable=has_lost or suffixes(file.name)[0] in ARCHIVES)


def _items(file: InputFile, reopen: Open | None, depth: int) -> Iterator[Item]:
    try:
        if suffixes(file.name)[0] not in ARCHIVES:
            format_ = file.options.format_for(file.name)
            if format_ is None:
                is_new = format_of(file.name, None) is not None
                raise InputError("unknown_format", _NEW_FORMAT if is_new else UNKNOWN_FORMAT)
            yield from _until_hopeless(format_.read(file))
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
    except InputError as fault:
        yield file.reject(file.position, fault)
    except UnicodeError as error:  # A codec that refuses the whole stream, as utf-16 does without its mark.
        message = f"not {file.options.encoding}: {error}; see --encoding (utf-16-le, utf-16-be, utf-8)"
        yield file.reject(file.position, InputError("bad_encoding", message))


def _until_hopeless(items: Iterator[Item]) -> Iterator[Item]:
    """Gives up a file that has stopped being in its format, which would make a reject of every line."""
    n_malformed = 0
    for item in items:
        yield item
        n_malformed = n_malformed + 1 if isinstance(item, Reject) and item.reason.startswith("bad_") else 0
        if n_malformed == MAX_MALFORMED_IN_A_ROW:
            raise InputError("too_large", f"{n_malformed:,} malformed records in a row; the rest is not read")


def _members(file: InputFile) -> Iterator[Member | InputError]:
    for member in ARCHIVES[suffixes(file.name)[0]](file.content):
        if isinstance(member, Member):
            member = member._replace(name=storable(member.name).removeprefix("./").lstrip("/"))
        yield member


def _archive(file: InputFile, reopen: Open, depth: int) -> Iterator[Item]:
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
                    yield from _judged(inner, None, depth + 1)
        except InputError as fault:
            yield file.reject(0, fault)
        passed_over.report(file.name)
