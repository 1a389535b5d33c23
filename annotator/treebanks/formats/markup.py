"""Text inside XML, and reading a treebank's XML."""

import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from annotator.treebanks.files import File

# Entities that the file defines are expanded. Nothing is ever loaded from outside it.
SAFE: dict[str, Any] = {"resolve_entities": "internal", "load_dtd": False, "no_network": True}
XML_ID = "{http://www.w3.org/XML/1998/namespace}id"

_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# A parser turns a raw tab or line break in an attribute into a space, and a raw CR anywhere into LF.
_REFERENCES = {
    "&": "&amp;",
    "<": "&lt;",
    ">": "&gt;",
    '"': "&quot;",
    "\t": "&#9;",
    "\n": "&#10;",
    "\r": "&#13;",
}
_SPECIAL = re.compile(f"[{''.join(_REFERENCES)}]")

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
REPLACED = "control characters that XML cannot hold were replaced by U+FFFD"


def escape(value: str) -> str:
    """For content and attributes alike. Parsed back, it has the same length, so offsets hold."""
    return _SPECIAL.sub(lambda match: _REFERENCES[match[0]], _UNWRITABLE.sub("\ufffd", value))


def count_unwritable(value: str) -> int:
    return len(_UNWRITABLE.findall(value))


def elements(file: File, name: str) -> Iterator[etree._Element]:
    """Each element of that name, in any namespace. It is emptied once the next is asked for."""
    with file.open() as stream:
        try:
            for _, element in etree.iterparse(stream, tag=f"{{*}}{name}", **SAFE):
                yield element
                element.clear()
        except etree.XMLSyntaxError as error:
            raise file.error(f"broken XML, so nothing after this is read: {error.msg}") from error


def root_name(file: File) -> str:
    with file.open() as stream:
        try:
            return str(etree.QName(next(etree.iterparse(stream, ["start"], **SAFE))[1]).localname)
        except etree.XMLSyntaxError as error:
            raise file.error(f"broken XML: {error.msg}") from error


def required(element: etree._Element, attribute: str) -> str:
    if not (value := element.get(attribute)):
        raise ValueError(
            f"<{etree.QName(element).localname}> on line {element.sourceline} has no {attribute}"
        )
    return str(value)
