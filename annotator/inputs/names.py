"""What a file's name says about it."""

import re
from collections.abc import Callable

from annotator.plumbing.unpacking.archives import ARCHIVES
from annotator.plumbing.unpacking.streams import COMPRESSIONS, suffixes

# An NKJP-style document is a folder: one of these texts, its header, and layers of stand-off annotation.
TEI_TEXTS = ("text.xml", "text_structure.xml")
TEI_HEADER = "header.xml"
_TEI_LAYER = re.compile(r"ann_\w+\.xml(\.gz)?")


def is_archive(name: str) -> bool:
    return suffixes(name)[0] in ARCHIVES


def unpacked(name: str) -> str:
    """The name without the suffix of its compression: `a.jsonl` for `a.jsonl.gz`."""
    stem, _, suffix = name.rpartition(".")
    return stem if f".{suffix.lower()}" in COMPRESSIONS else name


def is_hidden(name: str) -> bool:
    """Whether a path is a tool's own bookkeeping: `.git/config`, `._notes.txt`, Spark's `_SUCCESS`."""
    return any(
        part in ("__MACOSX", "_SUCCESS") or (part.startswith(".") and part not in (".", ".."))
        for part in name.split("/")
    )


def is_tei_part(name: str, exists: Callable[[str], bool]) -> bool:
    """Whether a path is the header or an annotation layer of a text that lies beside it."""
    base = name.rpartition("/")[2]
    if base != TEI_HEADER and not _TEI_LAYER.fullmatch(base):
        return False
    return any(exists(beside(name, text + packed)) for text in TEI_TEXTS for packed in ("", *COMPRESSIONS))


def beside(path: str, name: str) -> str:
    """The path of the file called `name` in the folder of `path`."""
    folder, slash, _ = path.rpartition("/")
    return folder + slash + name


def tei_header_of(path: str) -> str | None:
    """Where the header of an NKJP-style text would be; None for any other file."""
    base = path.rpartition("/")[2].removesuffix(suffixes(path)[1] or "")
    return beside(path, TEI_HEADER) if base in TEI_TEXTS else None
