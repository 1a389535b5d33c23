"""A file as a format's reader sees it, whether it lies in a folder or in an archive."""

import codecs
import io
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from annotator.errors import InputError
from annotator.inputs import fields
from annotator.inputs.options import ReadOptions
from annotator.inputs.records import SURROGATE, Item, Record, Reject, Turn, storable
from annotator.plumbing.unpacking.streams import BLOCK, blocks_of, decompressed
from annotator.text.document import Document, Lines, Span

# An oversized record is skipped for this many times the limit. Past that it is taken to have no end.
MAX_SKIPPED = 4
# A file is given up after as much with no sound record, but no sooner for a lower limit on documents.
MIN_PASSED_CHARS = 400_000_000

ENCODING_ADVICE = "if the file has another encoding, name it with --encoding, such as windows-1250 or utf-16"

_UTF_16 = re.compile(rb"\xff\xfe|\xfe\xff|.{0,64}?(?:[^\0][\x00\x01]){4}", re.DOTALL)


def _mark_bytes(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return "".join(chr(0xDC00 + byte) for byte in error.object[error.start : error.end]), error.end


# Like surrogateescape, which fails in UTF-16: decoding goes on, and only the marked record is rejected.
codecs.register_error("annotator.mark", _mark_bytes)


@dataclass
class InputFile:
    """Gives a reader the content, and makes its records and rejects.

    `stored` holds the bytes before decompression. `tei_header` fetches the header that lies beside it.
    `position` is how far reading has come, which is where damage to the stream is reported.
    """

    name: str
    stored: io.BufferedReader
    options: ReadOptions
    tei_header: Callable[[], bytes | None] = lambda: None
    position: int = 0
    n_records: int = 0
    _n_chars: int = field(default=0, init=False)
    _n_parts: int = field(default=0, init=False)

    def __post_init__(self) -> None:
        self._max_chars = max(MAX_SKIPPED * self.options.max_record_chars, MIN_PASSED_CHARS)
        self._max_parts = self.options.max_record_parts

    @cached_property
    def content(self) -> io.BufferedReader:
        """The decompressed bytes."""
        return decompressed(self.stored, self.name)

    def _encoded_text(self) -> tuple[io.BufferedReader, str, str]:
        content, encoding = self.content, self.options.encoding
        # Without this, UTF-16 would pass for UTF-8 with a NUL after every letter.
        if not encoding.startswith(("utf-16", "utf-32")) and _UTF_16.match(content.peek(128)):
            raise InputError(
                "bad_encoding", f"not {encoding} but UTF-16 or binary data; for UTF-16 use --encoding utf-16"
            )
        if encoding == "utf-8":
            return content, "utf-8-sig", "surrogateescape"
        return content, encoding, "annotator.mark"

    def text(self) -> Iterator[str]:
        """The decoded content in blocks, without a byte order mark."""
        content, encoding, errors = self._encoded_text()
        blocks = codecs.iterdecode(blocks_of(content), encoding, errors)
        yield next(blocks, "").removeprefix("\ufeff")
        for block in blocks:
            self.advance(len(block), 0)
            yield block

    def lines(self) -> Iterator[str]:
        """The decoded lines with their ends. One past the record limit is cut there, to be rejected."""
        text = io.TextIOWrapper(*self._encoded_text(), newline="")
        limit = self.options.max_record_chars
        self.position = 1
        while line := text.readline(limit + 2):
            length = len(line)
            self._n_chars += length
            self._n_parts += 1
            if self._n_parts > self._max_parts or self._n_chars > self._max_chars:
                raise self._endless()
            # Files joined by `cat` have byte order marks in the middle.
            yield line.removeprefix("\ufeff")
            while length > limit and line and line[-1] not in "\r\n":
                line = text.readline(BLOCK)
                length += len(line)
                self.advance(len(line), 0)
                if length > MAX_SKIPPED * limit:
                    raise InputError("too_large", "the line has no end in sight; the rest is not read")
            self.position += 1

    def advance(self, n_chars: int, n_parts: int) -> None:
        """Count characters, and lines or other parts, towards the next record. Raise if it never comes."""
        self._n_chars += n_chars
        self._n_parts += n_parts
        if self._n_chars > self._max_chars or self._n_parts > self._max_parts:
            raise self._endless()

    def _endless(self) -> InputError:
        past = (
            f"{self._max_parts:,} lines, brackets or tags"
            if self._n_parts > self._max_parts
            else f"{self._max_chars:,} characters"
        )
        return InputError(
            "too_large", f"no sound record in {past} (see --max-document-chars); the rest is not read"
        )

    def check(self, raw: str) -> None:
        """Raise if a record, as the file spells it, is too long or holds bytes that could not be decoded."""
        if len(raw) > self.options.max_record_chars:
            raise self.too_large()
        if not raw.isascii() and (bad := SURROGATE.search(raw)):
            line = raw.count("\n", 0, bad.start()) + 1
            place = f" in line {line} of the record" if line > 1 else ""
            raise InputError(
                "bad_encoding",
                f"byte {storable(bad[0])}{place} is not valid {self.options.encoding}; {ENCODING_ADVICE}",
            )

    def check_parts(self, raw: str, marks: str) -> None:
        """Raise if a record has too many of the characters that begin a cell or a value."""
        if len(raw) > self._max_parts and sum(map(raw.count, marks)) > self._max_parts:
            message = f"over the limit of {self._max_parts:,} cells or values (see --max-document-chars)"
            raise InputError("too_large", message)

    def too_large(self) -> InputError:
        """The fault of a document past the limit."""
        limit = self.options.max_document_chars
        return InputError("too_large", f"over the limit of {limit:,} characters (--max-document-chars)")

    def record(
        self,
        position: int,
        text: str,
        *,
        doc_id: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        sentences: list[list[Span]] | None = None,
        unsegmented: tuple[Span, ...] = (),
        was_annotated: bool = False,
        speakers: tuple[Turn, ...] = (),
        lines: Lines = "auto",
    ) -> Item:
        """The file's next record as a document, or as a reject if a corpus can't hold it.

        `lines` is what the format's line breaks are. The user's word goes before it.
        """
        try:
            if len(text) > self.options.max_document_chars:
                raise self.too_large()
            as_json = fields.to_json(metadata or {})
            if len(as_json) > self.options.max_record_chars:
                raise self.too_large()
            for part, value in (("text", text), ("id", doc_id or ""), ("metadata", as_json)):
                if half := SURROGATE.search(value):
                    message = f"the {part} holds U+{ord(half[0]):X}, half of a surrogate pair"
                    raise InputError("bad_unicode", message)
        except InputError as fault:
            return self.reject(position, fault, doc_id=doc_id)
        self.count_record()
        if doc_id and self.options.prefix_ids:
            doc_id = f"{self.name}:{doc_id}"
        doc_id = doc_id or f"{self.name}#{self.n_records}"
        lines = lines if self.options.lines == "auto" else self.options.lines
        document = Document(doc_id, text, sentences, unsegmented, lines)
        return Record(document, self.name, position, as_json, was_annotated, speakers)

    def count_record(self) -> None:
        self.n_records += 1
        self._n_chars = self._n_parts = 0

    def record_from_fields(self, position: int, row: object) -> Item:
        """The next record of a format with named fields: the text, perhaps an id, and metadata."""
        doc_id = None
        try:
            if not isinstance(row, dict):
                raise InputError("no_text", "the record is not an object with named fields")
            doc_id = fields.take_id(row, self.options.id_field)
            text = fields.take_text(row, self.options.text_field)
        except InputError as fault:
            return self.reject(position, fault, doc_id=doc_id)
        return self.record(position, text, doc_id=doc_id, metadata=row)

    def reject(
        self,
        position: int,
        fault: InputError,
        *,
        doc_id: str | None = None,
        n_records: int = 1,
    ) -> Reject:
        """A reject for `n_records` records. They keep their numbers, so mending them moves no id."""
        self.n_records += n_records
        if fault.reason in ("no_text", "no_id"):  # The record itself is sound.
            self._n_chars = self._n_parts = 0
        return Reject(
            self.name, position, fault.reason, storable(str(fault)[:1000]), doc_id and storable(doc_id)
        )
