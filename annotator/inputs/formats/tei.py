"""TEI: a record for each `TEI` element, read as a stream."""

import codecs
import re
from collections.abc import Iterator, Mapping
from typing import Any

from lxml import etree

from annotator.inputs.file import ENCODING_ADVICE, InputFile
from annotator.inputs.formats import tei_header
from annotator.inputs.formats.tei_text import Paragraphs
from annotator.inputs.records import InputError, Item
from annotator.inputs.streams import blocks_of

_DOCUMENTS = ("TEI", "TEI.2")
_DOCUMENT_START = re.compile(rb"(?=<TEI[\s>])")
_DECLARES_ENCODING = re.compile(rb"\xef\xbb\xbf|\xff\xfe|\xfe\xff|\s*<\?xml[^>]*encoding")
_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_MAX_PROLOG_BYTES = 1 << 24
_MAX_HEADER_NODES = 1_000_000

# Entities that the file defines are expanded. Nothing is ever loaded from outside it.
_SAFE: dict[str, Any] = {"resolve_entities": "internal", "load_dtd": False, "no_network": True}


class _Target:
    """Receives the parser's events and turns each finished document into an item."""

    def __init__(self, file: InputFile) -> None:
        self.file = file
        self.items: list[Item] = []
        self.doc_id: str | None = None
        self.position = file.position
        self._open: list[str] = []
        self._metadata: dict[str, Any] | None = None
        self._header: etree.TreeBuilder | None = None
        self._header_size = 0
        self._paragraphs: Paragraphs | None = None
        self._text_depth = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name = tag.rpartition("}")[2]
        if not self._open and name not in (*_DOCUMENTS, "teiCorpus"):
            reason = "not_a_document" if name == "teiHeader" else "unknown_format"
            raise InputError(reason, f"XML whose root is <{name}>, not <TEI> or <teiCorpus>")
        self._open.append(name)
        if self._text_depth and self._paragraphs:
            self._paragraphs.start(name, attributes)
        elif self._header:
            self._grow_header(1)
            self._header.start(name, attributes)
        elif name in _DOCUMENTS:
            self.doc_id, self.position = attributes.get(_XML_ID), self.file.position
            self._metadata, self._paragraphs = None, Paragraphs(self.file.options.max_document_chars)
        elif name == "teiHeader" and self._paragraphs:
            self._header, self._header_size = etree.TreeBuilder(), 0
            self._header.start(name, attributes)
        elif name == "text" and self._paragraphs:
            self._text_depth = len(self._open)

    def data(self, text: str) -> None:
        if self._text_depth and self._paragraphs:
            self._paragraphs.data(text)
        elif self._header:
            self._grow_header(len(text) // 64)
            self._header.data(text)

    def end(self, tag: str) -> None:
        name = self._open.pop()
        if len(self._open) < self._text_depth:
            self._text_depth = 0
        elif self._text_depth and self._paragraphs:
            self._paragraphs.end(name)
        elif self._header:
            element = self._header.end(name)
            if element.getparent() is None:
                self._metadata, self._header = tei_header.metadata(element), None
        elif name in _DOCUMENTS and self._paragraphs:
            self._finish(self._paragraphs)
            self._paragraphs = self.doc_id = None

    def close(self) -> None:
        pass

    def _grow_header(self, size: int) -> None:
        self._header_size += size
        if self._header_size > _MAX_HEADER_NODES:
            raise InputError("too_large", "the header is too large")

    def _finish(self, paragraphs: Paragraphs) -> None:
        file, text = self.file, paragraphs.text()
        if text is None:
            self.items.append(file.reject(self.position, file.too_large(), doc_id=self.doc_id))
        elif not text and paragraphs.has_features:
            fault = InputError("not_a_document", "stand-off annotation with no text of its own")
            self.items.append(file.reject(self.position, fault))
        else:
            try:
                metadata = self._metadata if self._metadata is not None else _header_beside(file)
            except InputError as fault:
                self.items.append(file.reject(self.position, fault, doc_id=self.doc_id, raw=text))
            else:
                self.items.append(file.record(self.position, text, doc_id=self.doc_id, metadata=metadata))


def read(file: InputFile) -> Iterator[Item]:
    """The documents in order. After a syntax error, a new parser starts at the next `<TEI>`."""
    file.position = 1
    prolog, n_started = b"", 0
    target = _Target(file)
    parser: etree.XMLParser | None = etree.XMLParser(target=target, **_SAFE)
    lines_lost = 0
    for piece in _pieces(file):
        is_start = bool(_DOCUMENT_START.match(piece))
        n_started += is_start
        if not n_started and len(prolog) < _MAX_PROLOG_BYTES:
            prolog += piece
        try:
            if parser is None and is_start:
                target = _Target(file)
                parser = etree.XMLParser(target=target, **_SAFE)
                lines_lost = file.position - 1 - prolog.count(b"\n")
                parser.feed(prolog)
            if parser is not None and piece:
                parser.feed(piece)
                _raise_logged(parser)
            elif parser is not None:
                parser.close()
        except etree.XMLSyntaxError as error:
            position = max((error.lineno or 0) + lines_lost, 1)
            target.items.append(file.reject(position, _fault(error), doc_id=target.doc_id))
            parser = None
        yield from target.items
        target.items.clear()
        if parser is None and not n_started:
            return
        file.position += piece.count(b"\n")


def _raise_logged(parser: etree.XMLParser) -> None:
    """The parser only logs an entity that an unread DTD may define, and would leave a hole in the text."""
    for entry in parser.feed_error_log:
        if "UNDECLARED_ENTITY" in entry.type_name:
            raise etree.XMLSyntaxError(entry.message, entry.type, entry.line, entry.column)


def _pieces(file: InputFile) -> Iterator[bytes]:
    """The file in pieces, cut before each `<TEI>`, and last an empty one."""
    content = file.content()
    blocks = blocks_of(content)
    if file.options.encoding != "utf-8" and not _DECLARES_ENCODING.match(content.peek(256)):
        decoded = codecs.iterdecode(blocks, file.options.encoding, "annotator.mark")
        blocks = (text.encode(errors="surrogatepass") for text in decoded)
    held, is_first = b"", True
    for block in blocks:
        block, is_first = held + (block.lstrip() if is_first else block), False
        # A start tag that straddles two blocks must still be seen.
        cut = block.find(b"<", max(len(block) - 4, 0))
        block, held = (block, b"") if cut < 0 else (block[:cut], block[cut:])
        yield from filter(None, _DOCUMENT_START.split(block))
    if held:
        yield held
    yield b""


def _fault(error: etree.XMLSyntaxError) -> InputError:
    message = re.sub(r",? line \d+(, column \d+)?", "", str(error.msg)).strip()
    if error.code == etree.ErrorTypes.ERR_INVALID_ENCODING:
        return InputError("bad_encoding", f"{message}; unless its first line declares one, {ENCODING_ADVICE}")
    if "not defined" in message:
        message += "; only entities that the file itself spells out are read"
    return InputError("bad_xml", f"not well-formed XML: {message}")


def _header_beside(file: InputFile) -> dict[str, Any]:
    """NKJP's header.xml is found by its name: an `xi:include` could point anywhere, so none is followed."""
    content = file.tei_header()
    if content is None:
        return {}
    try:
        root = etree.fromstring(
            content.lstrip(), etree.XMLParser(remove_comments=True, remove_pis=True, **_SAFE)
        )
    except etree.XMLSyntaxError as error:
        raise InputError("bad_header", f"header.xml, line {error.lineno}: {_fault(error)}") from error
    return tei_header.metadata(root)
