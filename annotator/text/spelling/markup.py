"""What is left of HTML in extracted text: tags are layout, and entities are characters."""

import re
from collections.abc import Iterator
from html import unescape
from html.entities import html5

from annotator.text.characters import GAP, VISIBLE
from annotator.text.spelling.edits import Respelling, blanking, replacing

_BLOCKS = (
    "address|article|aside|blockquote|body|caption|center|dd|div|dl|dt|figcaption|figure|footer|form|h[1-6]"
    "|head|header|hr|html|li|main|nav|ol|p|pre|section|table|tbody|tfoot|thead|title|tr|ul"
)
_SPACING = "button|iframe|img|input|label|link|meta|option|sup|td|th"
_INLINE = "a|abbr|b|big|cite|code|del|em|font|i|ins|mark|nobr|o:p|q|s|small|span|strike|strong|sub|tt|u|wbr"
_ATTRIBUTES = r"""(?:\s++[a-z][\w:-]*+\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s<>"']++))*+"""
_TAG = re.compile(
    rf"</?(?:(?P<line>br)|(?P<block>{_BLOCKS})|(?P<space>{_SPACING})|{_INLINE}){_ATTRIBUTES}\s*+/?>"
    r"(?(line)(?:[ \t]*+\r?\n)?)",
    re.IGNORECASE,
)
_GAPS = {"line": "\n", "block": "\u2029", "space": " ", None: ""}
# Text that was escaped twice has &amp;nbsp; for &nbsp;.
_ENTITY = re.compile(r"&(?:amp;)?(#\d{1,7};|#[xX][\da-fA-F]{1,6};|[A-Za-z][A-Za-z\d]{1,30};|nbsp)")


def tags(text: str) -> Iterator[Respelling]:
    for tag in _TAG.finditer(text):
        yield blanking(*tag.span(), _GAPS[tag.lastgroup])


def entities(text: str) -> Iterator[Respelling]:
    for entity in _ENTITY.finditer(text):
        if edit := _entity_edit(entity):
            yield edit


def first_shown(text: str, start: int, end: int) -> re.Match[str] | None:
    """The first visible character of a stretch that is not in a tag, nor in an entity for white space."""
    while first := VISIBLE.search(text, start, end):
        if tag := _TAG.match(text, first.start(), end):
            start = tag.end()
            continue
        entity = _ENTITY.match(text, first.start(), end)
        edit = _entity_edit(entity) if entity else None
        if edit is None or VISIBLE.match(edit.text):
            return first
        start = edit.end
    return None


def _entity_edit(entity: re.Match[str]) -> Respelling | None:
    name = entity[1]
    if name[0] != "#" and name not in html5:
        return replacing(entity.start(), entity.start(1), "&") if entity[0].startswith("&amp;") else None
    character = unescape("&" + name)
    if VISIBLE.match(character):
        return replacing(*entity.span(), character)
    return blanking(*entity.span(), character if GAP.match(character) else "")
