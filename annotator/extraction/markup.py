"""HTML as a tree, and a tree as paragraphs."""

import re
from collections.abc import Iterator

from lxml import etree, html

from annotator.errors import InputError
from annotator.extraction.result import joined

# fmt: off
_BLOCKS = {
    "address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div", "dl", "dt",
    "figcaption", "figure", "footer", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "legend", "li",
    "main", "ol", "p", "pre", "section", "summary", "table", "td", "th", "tr", "ul",
    "cell", "head", "item", "list", "quote", "row",  # Trafilatura's names for them.
}
_NOT_TEXT = (
    "audio", "button", "canvas", "datalist", "iframe", "math", "noframes", "noscript", "object", "rp", "rt",
    "script", "select", "style", "svg", "template", "textarea", "title", "video",
)
# fmt: on
_HIDDEN = "body//*[@hidden != 'until-found' or contains(translate(@style, ' ', ''), 'display:none')]"
NOTE_MARKS = "//sup[a[starts-with(@href, '#')]] | //a[starts-with(@href, '#')][sup][not(text())]"
_CONTROL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_SPACES = re.compile(r"[ \t\r\n]+")


def parse(page: str) -> html.HtmlElement:
    """The page's tree. Nothing that it refers to is loaded."""
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # The parser would drop what follows a stray end of the page, which browsers show.
    page = re.sub(r"(?i)</(body|html)\s*>", "", _CONTROL.sub(" ", page))
    tree = etree.fromstring(page.encode(), parser)
    if any("depth" in entry.message for entry in parser.error_log.filter_from_fatals()):
        raise InputError("too_deep", "its elements are nested too deeply")
    return html.Element("html") if tree is None else tree


def drop_unread(tree: html.HtmlElement) -> None:
    """Take out scripts, controls, hidden elements and the marks of footnotes."""
    etree.strip_elements(tree, *_NOT_TEXT, with_tail=False)
    for element in tree.xpath(f"{_HIDDEN} | {NOTE_MARKS}"):
        element.drop_tree()


def text_of(tree: etree._Element) -> str:
    """Each block as a paragraph, with the line breaks that a browser would show."""
    return joined(["".join(_parts(tree))])


def _parts(tree: etree._Element) -> Iterator[str]:
    n_preformatted = 0
    for event, element in etree.iterwalk(tree, events=("start", "end")):
        is_start = event == "start"
        if "pre" in (element.tag, element.get("rend")):
            n_preformatted += 1 if is_start else -1
        if element.tag in _BLOCKS:
            yield "\n\n"
        elif element.tag in ("br", "lb") and is_start:
            yield "\n"
        if text := element.text if is_start else element is not tree and element.tail:
            yield text if n_preformatted else _SPACES.sub(" ", text)
