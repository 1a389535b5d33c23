"""The text layer of a PDF, in its lines, without running heads and page numbers."""

import re
from collections import defaultdict
from contextlib import closing

import pypdfium2
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

from annotator.errors import InputError
from annotator.extraction.result import Extracted

_FIELDS = {"Title": "title", "Author": "author", "Subject": "subject", "Keywords": "keywords"}
_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)?(\d\d)?")
# PDFium puts one of these in place of a hyphen and the line break after it.
_BROKEN_WORD = re.compile("[\x02\ufffe]")
_UNMAPPED = re.compile("[\0-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_PAGE_NUMBER = re.compile(
    r"(?i)[-–—\[( ]*(?:strona|str\.|s\.|page)? ?(\d{1,4})(?: ?(?:/|z|of) ?\d{1,4})?[-–—\]) ]*"
)
_NUMBER = re.compile(r"\d{1,4}")
_SENTENCE_END = re.compile(r"(\w{3}|\d)[.!?]$")
_OWN_NUMBER = ("", 0)
_EDGE_LINES, _FULL_PAGE_LINES = 3, 15


def extract(content: bytes) -> Extracted:
    try:
        document = pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
            raise InputError("encrypted", "the PDF needs a password; save a copy without one") from error
        raise
    with closing(document):
        pages = [_lines(page) for page in document]
        given = document.get_metadata_dict()
    n_empty = pages.count([])
    text = "\n".join(line for page in _without_furniture(pages) for line in page)
    if not text or 2 * len(_UNMAPPED.findall(text)) > len(text):
        raise InputError("no_text", "the PDF has no text layer that can be read; a scan needs OCR first")
    date = _DATE.match(given["CreationDate"])
    metadata = {name: given[key].strip() for key, name in _FIELDS.items()} | {
        "date": date and "-".join(filter(None, date.groups())),
        "pages": len(pages),
        "pages_without_text": n_empty or None,
    }
    return Extracted(text, metadata)


def _lines(page: pypdfium2.PdfPage) -> list[str]:
    with closing(page), closing(page.get_textpage()) as layer:
        text = _BROKEN_WORD.sub("-\n", layer.get_text_range())
    return [line.strip() for line in text.splitlines() if line.strip()]


def _without_furniture(pages: list[list[str]]) -> list[list[str]]:
    """Peels off the first and last lines that recur on nearby pages, but for a number that counts those."""
    for _ in range(_EDGE_LINES):
        for edge in (0, -1):
            places = defaultdict(list)
            for number, page in enumerate(pages, 1):
                for pattern in _patterns(page, edge, number):
                    places[pattern].append(number)
            running = {number for numbers in places.values() for number in _runs(numbers, len(pages))}
            for number in running.union(places[_OWN_NUMBER] if edge else ()):
                del pages[number - 1][edge]
    return pages


def _patterns(page: list[str], edge: int, page_number: int) -> set[tuple[str, int | None]]:
    """A line itself, and the line with its first or last numbers as distances from the page's."""
    if not page or (len(page) < _FULL_PAGE_LINES and _SENTENCE_END.search(page[edge])):
        return set()
    line = page[edge]
    if bare := _PAGE_NUMBER.fullmatch(line):
        return {("", int(bare[1]) - page_number)}
    numbers = list(_NUMBER.finditer(line))
    return {(line, None)} | {
        ((line[: number.start()] + line[number.end() :]).strip(), int(number[0]) - page_number)
        for number in numbers[:1] + numbers[-2:]
    }


def _runs(numbers: list[int], n_pages: int) -> list[int]:
    """The pages that lie in a run of three, on every page or every other. A short file needs only two."""
    if n_pages <= 3 and len(numbers) == 2:
        return numbers
    triples = zip(numbers, numbers[1:], numbers[2:], strict=False)
    return [number for triple in triples if triple[2] - triple[0] <= 4 for number in triple]
