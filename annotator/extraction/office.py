"""The text of DOCX and ODT."""

from collections.abc import Iterator

import anydoc

from annotator.errors import InputError
from annotator.extraction import packages
from annotator.extraction.result import Extracted, joined


class _NoTree:
    def close(self) -> None:
        pass


def extract(content: bytes) -> Extracted:
    """Headings, paragraphs, items and cells in order, and then the notes."""
    package = packages.opened(content)
    names, manifest = package.namelist(), "META-INF/manifest.xml"
    if "encrypted-package" in names or (manifest in names and b":encryption-data" in package.read(manifest)):
        raise packages.encrypted()
    is_odt = "content.xml" in names
    body, about = ("content.xml", "meta.xml") if is_odt else ("word/document.xml", "docProps/core.xml")
    if body in names:
        packages.part(package, body, _NoTree())  # The library reads broken XML as far as it can, silently.
    metadata = packages.metadata(packages.part(package, about) if about in names else None)
    try:
        document = anydoc.to_document(content, "odt" if is_odt else "docx")
    except anydoc.EncryptedError as error:
        raise packages.encrypted() from error
    except anydoc.ResourceLimitError as error:
        raise InputError("too_deep" if "depth" in error.limit else "too_large", str(error)) from error
    notes = [block for note in document.notes for block in note.blocks]
    return Extracted(joined(_paragraphs(document.blocks + notes)), metadata)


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
        else:
            yield from _runs(inline.content or [])
