"""The main text of a web page, and what the page says about itself."""

import copy
import re
from typing import Any

import trafilatura
from lxml import html
from trafilatura.settings import Extractor

from annotator.errors import InputError
from annotator.extraction import markup
from annotator.extraction.charsets import checked, decoded, is_sound
from annotator.extraction.result import Extracted

_LANDMARKS = (
    ".//nav | .//aside | .//dialog | .//header[not(h1 or ancestor::article or ancestor::main)] | .//footer"
    " | .//*[@role='navigation' or @role='banner' or @role='contentinfo']"
)
# Links that lead off the page and stand in no running text.
_LOOSE_LINKS = (
    "descendant-or-self::*[a][not(text()[string-length(normalize-space()) > 3])]"
    "/a[@href][not(starts-with(@href, '#'))]"
)
_FURNITURE = re.compile(
    r"(?<![a-z])(ads?|advert\w*|banner|breadcrumbs?|comments?|cookies?|footer|komentarze|menu|nav|navbar"
    r"|navigation|newsletter|popup|reklama|related|share|sidebar|social|stopka)(?![a-z])"
)
_MAX_LINKS_OF_PLAIN_PAGE, _MAX_LINKS_IN_CONTENT, _SHORT_CHARS = 20, 2, 2000
# Left to itself, the library ends the range at today, so that a page would read differently tomorrow.
_DATES = {"original_date": True, "extensive_search": False, "max_date": "2100-01-01"}


def extract(content: bytes, encoding: str, sent_as: str | None = None) -> Extracted:
    """`encoding` is for a page that declares none, and `sent_as` is the one that its server named."""
    tree = markup.parse(decoded(content, encoding, sent_as))
    metadata = _metadata(tree)
    body = _plain_body(tree)
    if body is None:
        body = _main_body(tree)
    text = "" if body is None else markup.text_of(body)
    if not text:
        raise InputError("no_text", "the page has no text outside its menus and scripts")
    return Extracted(
        checked(text), {name: value for name, value in metadata.items() if is_sound(value or "")}
    )


def _plain_body(tree: html.HtmlElement) -> html.HtmlElement | None:
    """The content of a page that is short or has few links, and no menus but those that it marks as such.

    Trafilatura is made for the cluttered pages of sites. From plain ones it drops headings and short lines.
    """
    tree = copy.deepcopy(tree)
    markup.drop_unread(tree)
    body = tree.find("body")
    if body is None:
        return None
    if len(body.xpath(_LOOSE_LINKS)) > _MAX_LINKS_OF_PLAIN_PAGE and not _is_short(body):
        return None
    named = [
        element
        for element in body.iterdescendants()
        if _FURNITURE.search(f"{element.get('class')} {element.get('id')}".lower()) and _is_short(element)
    ]
    content = body.iter("main", "article")
    kept = {outer for inner in content for outer in (inner, *inner.iterancestors())}
    for element in {*body.xpath(_LANDMARKS), *named} - kept:
        element.drop_tree()
    main = next((main for main in body.iter("main") if main.text_content().strip()), body)
    return main if len(main.xpath(_LOOSE_LINKS)) <= _MAX_LINKS_IN_CONTENT else None


def _is_short(element: html.HtmlElement) -> bool:
    return bool(element.xpath("string-length(normalize-space())") <= _SHORT_CHARS)


def _main_body(tree: html.HtmlElement) -> html.HtmlElement | None:
    options = Extractor(comments=False, fast=True)
    for mark in tree.xpath(markup.NOTE_MARKS):
        mark.drop_tree()
    found: Any = trafilatura.bare_extraction(tree, options=options)
    return None if found is None else found.body


def _metadata(tree: html.HtmlElement) -> dict[str, Any]:
    def stated(path: str) -> str:
        return str(tree.xpath(f"normalize-space({path})"))

    found = trafilatura.extract_metadata(copy.deepcopy(tree), date_config=dict(_DATES))
    return {
        "title": stated("//meta[@property='og:title']/@content") or stated("head/title") or found.title,
        "author": found.author or stated("//meta[@name='author']/@content"),
        "date": found.date,
        "url": found.url,
        "site": found.sitename,
        "description": found.description,
        "keywords": "; ".join(found.tags or ()),
        "licence": found.license,
        "language": tree.get("lang") or tree.get("xml:lang"),
    }
