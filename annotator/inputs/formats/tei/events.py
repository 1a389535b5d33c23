"""Builds TEI documents from the events of an XML parser."""

import re
from collections.abc import Mapping
from typing import Any

from lxml import etree

from annotator.errors import InputError
from annotator.extraction.result import turns
from annotator.inputs.file import ENCODING_ADVICE, InputFile
from annotator.inputs.formats.tei import header, segments
from annotator.inputs.formats.tei.paragraphs import Paragraphs
from annotator.inputs.records import Item
from annotator.treebanks.formats.markup import SAFE, XML_ID

_DOCUMENTS = ("TEI", "TEI.2")
_MAX_HEADER_NODES = 500_000
_MAX_ATTRIBUTES = 200


class Events:
    """Receives the parser's events and turns each finished document into an item."""

    def __init__(self, file: InputFile) -> None:
        self.file = file
        self.items: list[Item] = []
        self.n_parts = 0  # The work since it was last collected. An element costs as much as three lines.
        self.doc_id: str | None = None
        self.position = file.position
        self._open: list[str] = []
        self._metadata: dict[str, Any] | None = None
        self._header: etree.TreeBuilder | None = None
        self._header_size = 0
        self._paragraphs: Paragraphs | None = None
        self._text_depth = 0

    @property
    def is_reading(self) -> bool:
        """Whether the parser is inside a document's header or text."""
        return bool(self._text_depth or self._header)

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self.n_parts += 3 + len(attributes) // 8
        name = tag.rpartition("}")[2]
        if len(attributes) > _MAX_ATTRIBUTES:
            raise etree.XMLSyntaxError(f"<{name}> has over {_MAX_ATTRIBUTES} attributes", 0, 0, 0)
        if not self._open and name not in (*_DOCUMENTS, "teiCorpus"):
            reason = "not_a_document" if name == "teiHeader" else "bad_xml"
            raise InputError(reason, f"XML whose root is <{name}>, not <TEI> or <teiCorpus>")
        if name in _DOCUMENTS and self.is_reading:
            raise etree.XMLSyntaxError("the document is not closed", 0, 0, 0)
        self._open.append(name)
        if self._text_depth and self._paragraphs:
            self._paragraphs.start(name, attributes)
        elif self._header:
            self._grow_header(1 + len(attributes))
            _build(self._header, name, attributes)
        elif name in _DOCUMENTS:
            if self._paragraphs and self._paragraphs.marked()[0] != "":  # TEI may nest, after the outer text.
                self._finish(self._paragraphs)
            self.doc_id, self.position = attributes.get(XML_ID), self.file.position
            self._metadata, self._paragraphs = None, Paragraphs(self.file.options.max_document_chars)
        elif name == "teiHeader" and self._paragraphs:
            self._header, self._header_size = etree.TreeBuilder(), 0
            _build(self._header, name, attributes)
        elif name == "text" and self._paragraphs:
            self._text_depth = len(self._open)

    def data(self, text: str) -> None:
        self.n_parts += 1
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
                self._metadata, self._header = header.metadata(element), None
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
        file, (marked, speakers) = self.file, paragraphs.marked()
        text, sentences, unsegmented = segments.unmarked(marked or "")
        if marked is None:
            self.items.append(file.reject(self.position, file.too_large(), doc_id=self.doc_id))
        elif not text and paragraphs.has_features:
            fault = InputError("not_a_document", "stand-off annotation with no text of its own")
            self.items.append(file.reject(self.position, fault))
        else:
            try:
                metadata = self._metadata if self._metadata is not None else _header_beside(file)
            except InputError as fault:
                self.items.append(file.reject(self.position, fault, doc_id=self.doc_id))
            else:
                item = file.record(
                    self.position,
                    text,
                    doc_id=self.doc_id,
                    metadata=metadata,
                    sentences=sentences or None,
                    unsegmented=tuple(unsegmented),
                    was_annotated=paragraphs.was_annotated,
                    speakers=tuple(turns(text.split("\n\n"), speakers)) if any(speakers) else (),
                    lines="wrapped",
                )
                self.items.append(item)


def _build(tree: etree.TreeBuilder, name: str, attributes: Mapping[str, str]) -> None:
    try:
        tree.start(name, attributes)
    except ValueError as error:  # The parser lets through names such as `title:`, and a tree does not.
        raise etree.XMLSyntaxError(str(error), 0, 0, 0) from error


def syntax_fault(error: etree.XMLSyntaxError) -> InputError:
    """A parser's error in our words, without its line, which a restarted parser counts differently."""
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
            content.lstrip(), etree.XMLParser(remove_comments=True, remove_pis=True, **SAFE)
        )
    except etree.XMLSyntaxError as error:
        raise InputError("bad_header", f"header.xml, line {error.lineno}: {syntax_fault(error)}") from error
    return header.metadata(root)
