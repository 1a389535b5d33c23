"""The text of DOCX, ODT and EPUB."""

import re
from collections.abc import Iterator

import anydoc

from annotator.errors import InputError
from annotator.extraction import packages
from annotator.extraction.result import Extracted, joined

_NOTE_MARK = re.compile(r"\[\d+\]|\*+")


def extract(content: bytes) -> Extracted:
    """Headings, paragraphs, items and cells in order, and then the notes."""
    kind, metadata = packages.examine(content)
    try:
        document = anydoc.to_document(content, kind)
    except anydoc.EncryptedError as error:
        raise packages.encrypted() from error
    except anydoc.ResourceLimitError as error:
        raise InputError("too_deep" if "depth" in error.limit else "too_large", str(error)) from error
    blocks = document.blocks
    if kind == "epub" and " ".join("".join(_paragraphs(blocks[:1])).split()) in metadata.get("title", ""):
        blocks = blocks[1:]  # The library makes a heading of the title in the metadata.
    notes = [block for note in document.notes for block in note.blocks]
    return Extracted(joined(_paragraphs(blocks + notes)), metadata)


def _paragraphs(blocks: list[anydoc.Block]) -> Iterator[str]:
    for block in blocks:
        if block.content:
            yield "".join(_runs(block.content))
        elif block.kind == "code_block":
            yield block.text or ""
        elif block.list:
            for item in block.list.items:
                yield from _paragraphs(item.blocks)
        elif block.table:
            for cell in (slot.cell for row in block.table.grid for slot in row):
                yield from _paragraphs(cell.blocks if cell else [])
        else:
            yield from _paragraphs(block.blocks or [])


def _runs(inlines: list[anydoc.Inline]) -> Iterator[str]:
    for inline in inlines:
        if inline.kind == "text":
            yield inline.text or ""
        elif inline.kind == "line_break":
            yield "\n"
        elif inline.target:
            label = "".join(_runs(inline.content or []))
            if inline.target.kind == "external" or not _NOTE_MARK.fullmatch(label):
                yield label
