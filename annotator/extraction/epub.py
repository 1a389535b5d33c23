"""The text of an EPUB, whose chapters are HTML."""

import posixpath
import re
import zipfile
from urllib.parse import unquote

from annotator.extraction import charsets, markup, packages
from annotator.extraction.result import Extracted

_LOCKS = "META-INF/encryption.xml"
_NOT_TEXT = (
    "//nav | //*[@*[name() = 'epub:type' or name() = 'role']"
    "[contains(., 'pagebreak') or contains(., 'noteref')]]"
)
_NOTE_MARK = re.compile(r"\[\d+\]|\*+")


def extract(content: bytes) -> Extracted:
    """The chapters in reading order."""
    package = packages.opened(content)
    path = packages.part(package, "META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    book = packages.part(package, path)
    files = {
        item.get("id"): item.get("href")
        for item in book.iter("{*}item")
        if "html" in item.get("media-type", "html")
    }
    listed = filter(None, (files.get(item.get("idref")) for item in book.iter("{*}itemref")))
    chapters = [posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(name))) for name in listed]
    # Books with no DRM have this file too, for their fonts.
    if _LOCKS in package.namelist():
        locked = packages.part(package, _LOCKS).iter("{*}CipherReference")
        if {unquote(reference.get("URI", "")) for reference in locked}.intersection(chapters):
            raise packages.encrypted()
    texts = (_chapter(package, name) for name in dict.fromkeys(chapters))
    return Extracted("\n\n".join(filter(None, texts)), packages.metadata(book.find("{*}metadata")))


def _chapter(package: zipfile.ZipFile, name: str) -> str:
    tree = markup.parse(charsets.decoded(package.read(name), "utf-8"))
    markup.drop_unread(tree)
    marks = [link for link in tree.iter("a") if _NOTE_MARK.fullmatch(link.text_content())]
    for element in {*tree.xpath(_NOT_TEXT), *marks}:
        element.drop_tree()
    return charsets.checked(markup.text_of(tree))
