"""The digests by which a corpus knows a record wherever it lies. No text can be read back from them."""

import hashlib
import re
import struct
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from annotator.inputs import Record, Reject
from annotator.inputs.names import unpacked

ID_BYTES = 16
NO_ID = bytes(ID_BYTES)  # Stands for a record that could not be read.

DIGESTS = np.dtype(
    [
        ("text", "<u8"),  # 0 for a reject, and where it is not known.
        ("content", "<u8"),  # Of the text, the metadata and the record's own id.
        ("file", "<u8"),  # Of `source`, which tells an archive's members apart.
        ("name", "<u4"),  # Of the file's last name, without the suffix of a compression.
        ("own_id", "<u4"),  # 0 for a record that is named after its place.
        ("is_segmented", "?"),
    ]
)
_PACKED = struct.Struct("<QQQII?")
# In UTF-8, the white space beyond ASCII, and the spaces of no width.
_WIDE_SPACE = re.compile(
    rb"\xc2[\x85\xa0]|\xe1\x9a\x80|\xe2\x80[\x80-\x8b\xa8\xa9\xaf]|\xe2\x81\x9f|\xe3\x80\x80|\xef\xbb\xbf"
)
_NUMBER = re.compile(r"#\d+")


def id_digest(doc_id: str) -> bytes:
    return hashlib.blake2b(doc_id.encode(errors="surrogatepass"), digest_size=ID_BYTES).digest()


def id_key(doc_id: str) -> int:
    """The first half of `id_digest`, as a number."""
    return int.from_bytes(id_digest(doc_id)[:8], "little")


def text_digest(text: str) -> int:
    """Leaves out white space, which a change of format or editor may alter."""
    content = text.encode(errors="surrogatepass").translate(None, b" \t\r\n\v\f")
    return _digest(_WIDE_SPACE.sub(b"", content))


def pairs_digest(pairs: Iterable[tuple[int, int]]) -> str:
    """The same for any order of the pairs, and empty for none."""
    content = np.array(sorted(pairs), "<u8").tobytes()
    return f"{_digest(content):016x}" if content else ""


@lru_cache(maxsize=256)
def file_digests(source: str) -> tuple[int, int]:
    """The fields `file` and `name`."""
    return _digest(source.encode()), name_digest(source)


def name_digest(source: str) -> int:
    return _digest(unpacked(source).rpartition("/")[2].encode()) >> 32


def own_id(doc_id: str, source: str) -> str | None:
    """The id that the input gave a record, if it gave one."""
    if doc_id.startswith(source) and _NUMBER.fullmatch(doc_id, len(source)):
        return None
    return doc_id.removeprefix(f"{source}:")


def digests_of(item: Record | Reject) -> bytes:
    """One row of `DIGESTS`."""
    if isinstance(item, Reject):
        return _PACKED.pack(0, 0, *file_digests(item.source), 0, False)
    document = item.document
    text, given = item.text_digest or text_digest(document.text), own_id(document.id, item.source)
    content = _digest(f"{text} {given!r} {item.metadata}".encode(errors="surrogatepass"))
    own = 0 if given is None else id_key(given) >> 32 | 1
    is_segmented = document.sentences is not None or bool(document.unsegmented)
    return _PACKED.pack(text, content, *file_digests(item.source), own, is_segmented)


def is_among(digests: np.ndarray, ascending: np.ndarray) -> np.ndarray:
    """Like `np.isin`, in time that hardly grows with the second array."""
    if not len(ascending):
        return np.zeros(len(digests), bool)
    return np.asarray(ascending[np.searchsorted(ascending, digests) % len(ascending)] == digests)


def _digest(content: bytes) -> int:
    return int.from_bytes(hashlib.sha256(content).digest()[:8], "little")


BLANK = text_digest("")
