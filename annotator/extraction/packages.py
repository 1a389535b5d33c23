"""The zip archives that DOCX, ODT and EPUB are: their soundness and their metadata."""

import io
import re
import zipfile
from collections import defaultdict

from lxml import etree

from annotator.errors import InputError

MAX_UNPACKED_BYTES, MAX_PART_BYTES = 1 << 29, 1 << 27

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


def opened(content: bytes) -> zipfile.ZipFile:
    """The package, if it is whole and within the limits."""
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise encrypted()
        raise InputError("corrupt", "a file of Word 97, whatever its name says; save it as DOCX")
    package = zipfile.ZipFile(io.BytesIO(content))
    entries = package.infolist()
    sizes = [entry.file_size for entry in entries]
    if sum(sizes) > MAX_UNPACKED_BYTES or max(sizes) > MAX_PART_BYTES:
        limits = f"{MAX_UNPACKED_BYTES >> 20} MiB, or a part of it to over {MAX_PART_BYTES >> 20}"
        raise InputError("too_large", f"it unpacks to over {limits}")
    if any(entry.flag_bits & 1 for entry in entries):
        raise encrypted()
    if damaged := package.testzip():
        raise ValueError(f"{damaged} has a wrong checksum")
    return package


def part(package: zipfile.ZipFile, name: str, target: object = None) -> etree._Element:
    """An XML file in the package. A `target` gets the parser's events in place of a tree."""
    parser = etree.XMLParser(target=target, resolve_entities=False, load_dtd=False, no_network=True)
    try:
        return etree.fromstring(package.read(name).lstrip(), parser)
    except etree.XMLSyntaxError as error:
        if "depth" in error.msg:
            raise InputError("too_deep", f"the elements of {name} are nested too deeply") from error
        raise ValueError(f"{name}: {error.msg}") from error


def metadata(root: etree._Element | None) -> dict[str, str]:
    """The fields of Dublin Core, which all three formats use, and of its kin."""
    values = defaultdict(list)
    for element in () if root is None else root.iter(etree.Element):
        if value := " ".join((element.text or "").split()):
            values[etree.QName(element).localname].append(value)
    fields: dict[str, str] = {}
    for tag, name in _FIELDS.items():
        if values[tag]:
            value = re.sub(r"T\d.*", "", values[tag][0]) if name == "date" else "; ".join(values[tag])
            fields.setdefault(name, value)
    return fields
