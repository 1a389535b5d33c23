"""The metadata in a TEI header, as flat fields that a corpus can be filtered by."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from annotator.treebanks.formats.markup import XML_ID

# ELTeC describes several editions. The earliest tells when the text was written.
_EDITIONS = ("firstEdition", "printSource")

_FIELDS = {
    "title": "title",
    "author": "author",
    "editor": "editor",
    "publisher": "publisher",
    "pubPlace": "place",
    "date": "date",
}


def metadata(header: etree._Element) -> dict[str, Any]:
    """The header's fields. Several values of one field are joined, so a field is always a string."""
    for element in header.iter(etree.Element):
        element.tag = element.tag.rpartition("}")[2]
    editions = header.xpath("fileDesc/sourceDesc/*[self::bibl or self::biblStruct or self::biblFull]")
    editions.sort(key=lambda edition: (*_EDITIONS, edition.get("type")).index(edition.get("type")))
    result: dict[str, Any] = {}
    # The source's own description comes first: `titleStmt` describes the digital edition.
    descriptions = map(_described, editions + header.findall("fileDesc/titleStmt"))
    for pairs in (*descriptions, _classified(header)):
        values: dict[str, dict[str, None]] = {}
        for name, value in pairs:
            if value and name not in result:
                values.setdefault(name, {})[value] = None
        result |= {name: "; ".join(each) for name, each in values.items()}
    return result


def _described(description: etree._Element) -> Iterator[tuple[str, str]]:
    for element in description.iter(*_FIELDS, "idno", "note", "ref"):
        kind, value = element.get("type"), _text(element)
        if element.tag == "date":
            yield (f"date_{kind}" if kind not in (None, "published") else "date"), element.get("when", value)
        elif element.tag == "title" and element.get("level") in ("j", "s"):
            yield "published_in", value
        elif element.tag in _FIELDS:
            yield _FIELDS[element.tag], value
        elif element.tag == "note" and kind:
            yield kind, value
        else:
            yield f"{element.tag}_{kind}" if kind else element.tag, element.get("target", value)


def _classified(header: etree._Element) -> Iterator[tuple[str, str]]:
    yield "header_id", header.get(XML_ID, "")
    for licence in header.iterfind("fileDesc/publicationStmt/availability/licence"):
        yield "licence", licence.get("target") or _text(licence)
    for language in header.iterfind("profileDesc/langUsage/language"):
        yield "language", language.get("ident") or _text(language)
    for element in header.iterfind("profileDesc/textClass//*"):
        # NKJP's scheme "#taxonomy-NKJP-type" gives the field "type".
        scheme = element.get("scheme", "").rpartition("#")[2].removeprefix("taxonomy-").removeprefix("NKJP-")
        if element.tag == "catRef":
            yield from (
                (scheme or "category", target.lstrip("#")) for target in element.get("target", "").split()
            )
        elif element.tag == "classCode":
            yield scheme or "class", _text(element)
        elif element.tag in ("term", "item"):
            yield "keywords", _text(element)
    for element in header.iterfind("profileDesc/textDesc/*"):
        yield element.tag, element.get("key") or element.get("type") or _text(element)


def _text(element: etree._Element) -> str:
    # The parts of a name are often written with nothing between them.
    return " ".join((" " if element.tag in ("author", "editor") else "").join(element.itertext()).split())
