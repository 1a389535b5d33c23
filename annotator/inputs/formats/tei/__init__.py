"""TEI: a record for each `TEI` element, read as a stream."""

import codecs
import re
from collections import deque
from collections.abc import Iterator
from itertools import pairwise

from lxml import etree

from annotator.inputs.file import InputFile
from annotator.inputs.formats.tei.events import Events, syntax_fault
from annotator.inputs.records import Item
from annotator.plumbing.unpacking.streams import blocks_of
from annotator.treebanks.formats.markup import SAFE

_DOCUMENT_START = re.compile(rb"<TEI[\s>]")
_DECLARES_ENCODING = re.compile(rb"\xef\xbb\xbf|\xff\xfe|\xfe\xff|\s*<\?xml[^>]*encoding")
_MAX_KEPT_BYTES = 1 << 25
# The parser holds a tag or a comment until it ends, and only then applies its own limit of 10 MB.
_MAX_HELD_BYTES = 1 << 24


class _Parser:
    """Parses from the file's `prolog` and then from the line that the file has reached."""

    def __init__(self, file: InputFile, prolog: bytes) -> None:
        self.events = Events(file)
        self.has_failed = False
        self._file, self._prolog = file, prolog
        self._lines_left_out = file.position - 1 - prolog.count(b"\n")
        self._parser = etree.XMLParser(target=self.events, **SAFE)
        self._n_held = 0

    def feed(self, block: bytes) -> list[Item]:
        """The items that `block` completes. An empty block ends the file."""
        try:
            if block:
                self._parser.feed(self._prolog + block)
                self._prolog = b""
                self._n_held = 0 if self.events.n_parts else self._n_held + len(block)
                if self._n_held > _MAX_HELD_BYTES:
                    raise etree.XMLSyntaxError("a tag, a comment or an entity has no end", 0, 0, 0)
            else:
                self._parser.close()
            # An entity that an unread DTD may define is only logged, and would leave a hole in the text.
            for entry in self._parser.feed_error_log:
                if entry.type == etree.ErrorTypes.WAR_UNDECLARED_ENTITY:
                    raise etree.XMLSyntaxError(entry.message, entry.type, entry.line, entry.column)
        except etree.XMLSyntaxError as error:
            self.has_failed = True
            if error.code == etree.ErrorTypes.WAR_UNDECLARED_ENTITY:
                self._file.n_records -= len(self.events.items)
                self.events.items.clear()
            line = error.lineno + self._lines_left_out if error.lineno else self.events.position
            self.events.items.append(self._file.reject(line, syntax_fault(error), doc_id=self.events.doc_id))
        items, self.events.items = self.events.items, []
        return items


def read(file: InputFile) -> Iterator[Item]:
    """The documents in order. After a syntax error, a new parser starts at the next `<TEI>`."""
    file.position = 1
    parser, blocks = _Parser(file, b""), _blocks(file)
    prolog, has_started = bytearray(), False
    # A bare & or a missing end tag shows only after later documents have gone in. They are fed again.
    doubtful: list[bytes] = []
    again: deque[bytes] = deque()
    n_doubtful_bytes = 0
    while (block := again.popleft() if again else next(blocks, None)) is not None:
        file.advance(len(block), 0)
        is_start = bool(_DOCUMENT_START.match(block))
        has_started |= is_start
        if not has_started and len(prolog) < _MAX_KEPT_BYTES:
            prolog += block
        if parser.has_failed and is_start:
            parser = _Parser(file, bytes(prolog))
        if not parser.has_failed:
            if not parser.events.is_reading or n_doubtful_bytes > _MAX_KEPT_BYTES:
                doubtful, n_doubtful_bytes = [], 0
            elif is_start or doubtful:
                doubtful.append(block)
                n_doubtful_bytes += len(block)
            yield from parser.feed(block)
            file.advance(0, parser.events.n_parts)
            parser.events.n_parts = 0
        file.position += block.count(b"\n")
        if parser.has_failed:
            if not has_started:
                return
            file.position -= sum(block.count(b"\n") for block in doubtful)
            again.extendleft(reversed(doubtful))
            doubtful.clear()


def _blocks(file: InputFile) -> Iterator[bytes]:
    """The file in blocks, cut before each `<TEI>`, and last an empty one."""
    content = file.content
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
        cuts = [0, *(start.start() for start in _DOCUMENT_START.finditer(block)), len(block)]
        yield from (block[start:end] for start, end in pairwise(cuts) if end > start)
    if held:
        yield held
    yield b""
