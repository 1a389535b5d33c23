"""Web archives: WARC, and Common Crawl's WET."""

import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from warcio.statusandheaders import StatusAndHeaders, StatusAndHeadersParser

from annotator.errors import InputError
from annotator.extraction.result import MAX_PAGE_BYTES, Extracted
from annotator.inputs.entries import Unparsed
from annotator.inputs.file import InputFile
from annotator.inputs.formats.documents import extract, filled
from annotator.inputs.records import Item
from annotator.plumbing.unpacking.member import exactly
from annotator.plumbing.unpacking.streams import BLOCK

_DOCUMENT_TYPES = ("response", "resource", "conversion")
_BOOKKEEPING = re.compile(r"^(metadata|dns|urn):|/robots\.txt$")  # The crawler's own files.
_VERSIONS = ["WARC/1.0", "WARC/1.1", "WARC/0.17", "WARC/0.18"]
_STARTS = {version.encode() for version in _VERSIONS}
_MAX_HEADER_LINES = 200


class _Capture(NamedTuple):
    """A record that may hold a document. `number` counts all the file's records."""

    number: int
    headers: StatusAndHeaders
    block: bytes | InputError


def read(file: InputFile) -> Iterator[Item | Unparsed]:
    """A record for each page. Those that need extracting are left unparsed."""
    for capture in _captures(file):
        if isinstance(capture.block, InputError) or _is_wet(capture):
            yield from _parse(file, capture)
        else:
            place = (capture.number, file.n_records)
            yield Unparsed(file.name, file.options, *place, len(capture.block), _parse, (capture,))
            file.count_record()


def _extracted(file: InputFile, capture: _Capture) -> Extracted:
    if isinstance(capture.block, InputError):
        raise capture.block
    content_type = capture.headers.get_header("Content-Type", "")
    if _is_wet(capture):
        text = capture.block.decode(errors="surrogateescape")
        file.check(text)
        return Extracted(text)
    return extract(file, "web_response", capture.block, content_type, file.options.encoding)


def _is_wet(capture: _Capture) -> bool:
    header = capture.headers.get_header
    return header("WARC-Type") == "conversion" and header("Content-Type", "").startswith("text/plain")


def _parse(file: InputFile, capture: _Capture) -> list[Item]:
    return [_item(file, capture)]


def _item(file: InputFile, capture: _Capture) -> Item:
    header = capture.headers.get_header
    doc_id, url = (header(name, "").strip("<>") for name in ("WARC-Record-ID", "WARC-Target-URI"))
    try:
        found = _extracted(file, capture)
    except InputError as fault:
        message = f"{fault} ({url})" if url else str(fault)
        return file.reject(capture.number, InputError(fault.reason, message), doc_id=doc_id or None)
    crawl = {
        "url": url,
        "crawled": header("WARC-Date"),
        "cut_off": header("WARC-Truncated"),
        "crawl_languages": header("WARC-Identified-Content-Language"),
    }
    return file.record(
        capture.number,
        found.text,
        doc_id=doc_id,
        metadata=filled(found.metadata) | filled(crawl),
        lines="paragraphs" if _is_wet(capture) else "auto",
    )


def _captures(file: InputFile) -> Iterator[_Capture]:
    """warcio's own iterator reads lines of any length, and ends at damage or a cut without a word."""
    content, is_lost = file.content, False
    file.position = 1
    while line := content.readline(BLOCK):
        file.advance(len(line), 1)
        if line.rstrip() in _STARTS:
            is_lost = False
            headers = _headers(content, line)
            length = headers.get_header("Content-Length", "")
            if length.isdecimal() and len(length) < 20:
                block = _block(file, int(length))
                is_log = _BOOKKEEPING.search(headers.get_header("WARC-Target-URI", "").strip("<>"))
                if headers.get_header("WARC-Type") in _DOCUMENT_TYPES and not is_log:
                    yield _Capture(file.position, headers, block)
            else:
                is_lost = True
                yield _Capture(file.position, headers, InputError("corrupt", "the record states no length"))
            file.position += 1
        elif line.strip() and not is_lost:
            is_lost = True
            fault = InputError("corrupt", "bytes that belong to no WARC record stand before this one")
            yield _Capture(file.position, StatusAndHeaders("", []), fault)


def _headers(content: io.BufferedReader, first_line: bytes) -> StatusAndHeaders:
    lines = [first_line]
    while lines[-1].strip() and len(lines) < _MAX_HEADER_LINES:
        lines.append(content.readline(BLOCK))
    if not lines[-1]:
        raise InputError("truncated", "the archive is cut off inside this record")
    return StatusAndHeadersParser(_VERSIONS).parse(io.BytesIO(b"".join(lines)))


def _block(file: InputFile, length: int) -> bytes | InputError:
    blocks = exactly(file.content, length)
    if length <= MAX_PAGE_BYTES:
        return b"".join(blocks)
    all(blocks)
    return InputError("too_large", f"a record of over {MAX_PAGE_BYTES >> 20} MiB")
