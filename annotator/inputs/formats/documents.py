"""Formats in which a file is one document, whose text a library extracts."""

from collections.abc import Iterator, Mapping
from typing import Any

from annotator.errors import InputError
from annotator.extraction import isolation
from annotator.extraction.result import MAX_PAGE_BYTES, Extracted
from annotator.inputs.file import InputFile
from annotator.inputs.formats.text import whole_text
from annotator.inputs.records import Item
from annotator.plumbing.unpacking.streams import blocks_of, limited
from annotator.text.document import Lines

MAX_FILE_BYTES = 1 << 28


def read_html(file: InputFile) -> Iterator[Item]:
    return _read(file, "web_page", limited(blocks_of(file.content), MAX_PAGE_BYTES), file.options.encoding)


def read_pdf(file: InputFile) -> Iterator[Item]:
    return _read(file, "pdf", limited(blocks_of(file.content), MAX_FILE_BYTES))


def read_office(file: InputFile) -> Iterator[Item]:
    return _read(file, "office", limited(blocks_of(file.content), MAX_FILE_BYTES))


def read_epub(file: InputFile) -> Iterator[Item]:
    return _read(file, "epub", limited(blocks_of(file.content), MAX_FILE_BYTES))


def read_markdown(file: InputFile) -> Iterator[Item]:
    return _read(file, "markdown", whole_text(file))


def read_subtitles(file: InputFile) -> Iterator[Item]:
    return _read(file, "subtitles", whole_text(file), lines="wrapped")


def _read(
    file: InputFile, extractor: str, content: bytes | str, *more: str, lines: Lines = "auto"
) -> Iterator[Item]:
    if content and not content.isspace():
        found = extract(file, extractor, content, *more)
        yield file.record(
            1, found.text, metadata=filled(found.metadata), speakers=found.speakers, lines=lines
        )


def extract(file: InputFile, extractor: str, *arguments: object) -> Extracted:
    """What a module of `annotator.extraction` finds, if that is some text."""
    module = f"annotator.extraction.{extractor}"
    found = isolation.extract(module, *arguments, max_chars=file.options.max_document_chars)
    if not found.text.strip():
        raise InputError("no_text", "it holds no text")
    return found


def filled(metadata: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in metadata.items() if value not in (None, "")}
