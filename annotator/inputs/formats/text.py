"""Plain text: a file is one document."""

from collections.abc import Iterator

from annotator.inputs.file import InputFile
from annotator.inputs.records import Item


def read(file: InputFile) -> Iterator[Item]:
    """The file's text as it is, line ends included."""
    yield file.record(1, whole_text(file))


def whole_text(file: InputFile) -> str:
    blocks, length = [], 0
    for block in file.text():
        blocks.append(block)
        length += len(block)
        if length > file.options.max_document_chars:
            raise file.too_large()
    text = "".join(blocks)
    file.position = 1
    file.check(text)
    return text
