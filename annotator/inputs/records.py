"""What reading gives: each record of an input ends as a document or as a reject."""

import re
from dataclasses import dataclass, field

from annotator.extraction.result import Turn
from annotator.text.document import Document

SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Record:
    """A document with its origin.

    `position` is the record's first line, or its row in Parquet. `metadata` is a JSON object.
    `was_annotated` says that the file gave it lemmas, tags, trees or entities, which are not kept.
    `speakers` are in text order and do not overlap. Text outside them has no speaker.
    `text_digest` is there if a worker has worked it out, to spare the driver that.
    """

    document: Document
    source: str
    position: int
    metadata: str = "{}"
    was_annotated: bool = False
    speakers: tuple[Turn, ...] = ()
    text_digest: int | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Reject:
    """Something that gave no document. Position 0 stands for the file as a whole.

    `unreadable` marks the last reject of a file that should have given documents and gave none.
    """

    source: str
    position: int
    reason: str
    message: str
    doc_id: str | None = None
    unreadable: bool = False


Item = Record | Reject


def storable(text: str) -> str:
    """`text` with undecodable bytes and lone surrogates spelled out, since Parquet holds only UTF-8."""

    def spell(match: re.Match[str]) -> str:
        code = ord(match[0])
        return f"\\x{code - 0xDC00:02x}" if code >> 8 == 0xDC else f"\\u{code:04x}"

    return SURROGATE.sub(spell, text)
