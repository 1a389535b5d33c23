"""The zip archives that DOCX, ODT and EPUB are: their metadata, and damage that anydoc passes over."""

import io
import posixpath
import re
import zipfile
from collections import defaultdict
from typing import Literal
from urllib.parse import unquote

from lxml import etree

from annotator.errors import InputError

MAX_UNPACKED_BYTES, MAX_PART_BYTES = 1 << 29, 1 << 27

_SAFE = {"resolve_entities": False, "load_dtd": False, "no_network": True}
# Of two elements for one field, the first that the file has is taken.
_FIELDS = {
    "title": "title",
    "initial-creator": "author",
    "creator": "author",
    "created": "date",
    "creation-date": "date",
    "date": "date",
    "subject": "subject",
    "description": "description",
    "keywords": "keywords",
    "keyword": "keywords",
    "category": "category",
    "publisher": "publisher",
    "identifier": "identifier",
    "rights": "licence",
    "language": "language",
}


def encrypted() -> InputError:
    return InputError("encrypted", "the file has a password or DRM; save a copy without it")


def examine(content: bytes) -> tuple[Literal["docx", "odt", "epub"], dict[str, str]]:
    """The format of a sound package, and its metadata."""
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise encrypted()
        raise InputError("corrupt", "a file of Word 97, whatever its name says; save it as DOCX")
    package = zipfile.ZipFile(io.BytesIO(content))
    entries, names = package.infolist(), set(package.namelist())
    sizes = [entry.file_size for entry in entries]
    if sum(sizes) > MAX_UNPACKED_BYTES or max(sizes) > MAX_PART_BYTES:
        limits = f"{MAX_UNPACKED_BYTES >> 20} MiB, or a part of it to over {MAX_PART_BYTES >> 20}"
        raise InputError("too_large", f"it unpacks to over {limits}")
    if any(entry.flag_bits & 1 for entry in entries):
        raise encrypted()
    if damaged := package.testzip():
        raise ValueError(f"{damaged} has a wrong checksum")
    if "META-INF/container.xml" in names:
        return "epub", _metadata(_book(package, names).find("{*}metadata"))
    if "content.xml" in names:
        if "META-INF/manifest.xml" in names and b":encryption-data" in package.read("META-INF/manifest.xml"):
            raise encrypted()
        _check(package, "content.xml")
        return "odt", _metadata(_part(package, "meta.xml") if "meta.xml" in names else None)
    if "encrypted-package" in names:
        raise encrypted()
    if "word/document.xml" in names:
        _check(package, "word/document.xml")
    return "docx", _metadata(_part(package, "docProps/core.xml") if "docProps/core.xml" in names else None)


def _part(package: zipfile.ZipFile, name: str) -> etree._Element:
    return etree.fromstring(package.read(name).lstrip(), etree.XMLParser(**_SAFE))


class _NoTree:
    def close(self) -> None:
        pass


def _check(package: zipfile.ZipFile, name: str) -> None:
    """Raise unless a part is well-formed."""
    try:
        etree.fromstring(package.read(name).lstrip(), etree.XMLParser(target=_NoTree(), **_SAFE))
    except etree.XMLSyntaxError as error:
        if "depth" in error.msg:
            raise RecursionError from error
        raise ValueError(f"{name}: {error.msg}") from error


def _book(package: zipfile.ZipFile, names: set[str]) -> etree._Element:
    """The package document of a book whose chapters are all there to read."""
    path = _part(package, "META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    book = _part(package, path)
    files = {item.get("id"): unquote(item.get("href", "")) for item in book.iter("{*}item")}
    listed = (files.get(item.get("idref")) for item in book.iter("{*}itemref"))
    chapters = {posixpath.normpath(posixpath.join(posixpath.dirname(path), name)) for name in listed if name}
    if missing := chapters - names:
        raise ValueError(f"it lacks its chapter {min(missing)}")
    # Books with no DRM have this file too, for their fonts.
    if "META-INF/encryption.xml" in names:
        locked = _part(package, "META-INF/encryption.xml").iter("{*}CipherReference")
        if chapters & {unquote(reference.get("URI", "")) for reference in locked}:
            raise encrypted()
    return book


def _metadata(root: etree._Element | None) -> dict[str, str]:
    values = defaultdict(list)
    for element in () if root is None else root.iter(etree.Element):
        if value := " ".join((element.text or "").split()):
            values[etree.QName(element).localname].append(value)
    metadata: dict[str, str] = {}
    for tag, name in _FIELDS.items():
        if values[tag]:
            value = re.sub(r"T\d.*", "", values[tag][0]) if name == "date" else "; ".join(values[tag])
            metadata.setdefault(name, value)
    return metadata
