"""The cells of a metadata sheet: as text from CSV or XLSX, and then with the type that their column shows."""

import codecs
import csv
import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from annotator.errors import UserError

Grid = list[tuple[int, list[str]]]
"""The rows that are not empty, each with its number."""

MAX_SHEET_BYTES = 1 << 28

_MERGED = re.compile(rb"""mergeCell ref=["']([A-Z]+\d+:[A-Z]+\d+)""")
_DIGITS = re.compile(r"[\d.,]+")
# Not 007, which is a code, 1.234, which may be over a thousand, or 1.10, which may number a section.
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})((?![.,]\d{3}$)(\.00?|\.\d*[1-9]|,\d+))?|-?0[.,]\d+", re.ASCII)
_MISSING = re.compile(r"(?i)n/?a|nan|null|#[\w/]{3,10}[!?]?")
_DATE = re.compile(r"(\d{1,4}[-./]\d\d?[-./]\d{1,4})(?:[ T]0?0:00(?::00)?)?")
_DATE_FORMATS = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d-%m-%Y", "%d/%m/%Y", "%m/%d/%Y")


def grids(content: bytes, encoding: str) -> Iterator[Grid]:
    """The ways to read a file as a table: each worksheet of a workbook, or its text by each separator."""
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise UserError("an old or encrypted Excel file; save it as XLSX with no password")
    if content.startswith(b"PK\3\4"):
        yield from _worksheets(content)
        return
    text = _decoded(content, encoding)
    csv.field_size_limit(2**31 - 1)
    for separator in ",;\t|":
        try:
            yield _text_grid(text, separator, csv.QUOTE_MINIMAL)
        except UserError:
            if separator == "\t":  # Much TSV has no quoting.
                yield _text_grid(text, separator, csv.QUOTE_NONE)
            elif separator == max(",;\t|", key=text[:10_000].count):
                raise


def _decoded(content: bytes, encoding: str) -> str:
    """The run's encoding is that of its texts, and a sheet made for them is often UTF-8 all the same."""
    is_utf_16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for name in ("utf-16",) if is_utf_16 else ("utf-8-sig", encoding):
        with suppress(UnicodeError):
            if "\0" not in (text := content.decode(name)):
                return text
    raise UserError(f"its encoding is not {encoding}; save it as XLSX or as CSV UTF-8")


def _text_grid(text: str, separator: str, quoting: Any) -> Grid:
    lines = io.StringIO(text, newline="")
    rows = csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True)
    grid, line = [], 1
    try:
        for row in rows:
            if any(cells := [cell.strip() for cell in row]):
                grid.append((line, cells))
            line = rows.line_num + 1
    except csv.Error as error:
        raise UserError(f"row {line}: a quote is out of place or never closed") from error
    return grid


def _worksheets(content: bytes) -> Iterator[Grid]:
    import openpyxl

    try:
        if (
            sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(content)).infolist())
            > MAX_SHEET_BYTES
        ):
            raise ValueError(f"over {MAX_SHEET_BYTES >> 20} MiB unpacked")
        with warnings.catch_warnings(action="ignore"):  # They are about styles that would be lost on saving.
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            found = [_worksheet(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"]
    except Exception as error:  # The library passes on whatever its parsers raise.
        raise UserError(f"not a sound XLSX workbook ({error}); save it as XLSX or CSV") from error
    yield from found


def _worksheet(sheet: Any) -> Grid:
    from openpyxl.utils import range_boundaries

    sheet.reset_dimensions()  # Some programs state them wrongly.
    rows = ((number, list(map(_shown, row))) for number, row in enumerate(sheet.iter_rows(), 1))
    filled = {number: cells for number, cells in rows if any(cells)}
    # A cell merged downwards holds for each of its rows. The streaming reader does not list those.
    with sheet._get_source() as source:
        for merged in _MERGED.findall(source.read()):
            column, top, _, bottom = range_boundaries(merged.decode())
            for number in range(top + 1, bottom + 1):
                if value := filled.get(top, [])[column - 1 : column]:
                    cells = filled.get(number, [])
                    cells += [""] * (column - len(cells))
                    cells[column - 1 : column] = value
    return list(filled.items())


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, int | float):
        # The format 000 shows 7 as 007.
        width = 0 if cell.number_format.strip("0") else len(cell.number_format)
        return str(int(value)).zfill(width) if value == int(value) else f"{value:.15g}"
    return str(value).strip()


def typed(column: list[str]) -> dict[str, Any]:
    """The value of each cell. Where most are surely numbers, or dates, they become that; the rest stay text.

    Among those, a program's mark for a missing value becomes None.
    """
    cells = {cell for cell in column if not _MISSING.fullmatch(cell)}
    values = _numbers(cells) or _dates(cells)
    if 2 * sum(cell in values for cell in column) < sum(cell in cells for cell in column) or not values:
        return {cell: cell for cell in column}
    return {cell: values.get(cell, cell) if cell in cells else None for cell in column}


def _numbers(cells: set[str]) -> dict[str, Any]:
    numbers = {}
    for cell in cells:
        if _NUMBER.fullmatch(plain := cell.replace("\xa0", "")):  # Excel's mark of thousands.
            number = float(plain.replace(",", "."))
            numbers[cell] = int(number) if number.is_integer() else number
        elif _DIGITS.fullmatch(cell):
            return {}
    return numbers


def _dates(cells: set[str]) -> dict[str, Any]:
    """Nothing, unless one order of day and month fits them all."""
    dates = {cell: date[1] for cell in cells if (date := _DATE.fullmatch(cell))}
    readings = []
    for form in _DATE_FORMATS:
        with suppress(ValueError):
            parsed = {cell: datetime.datetime.strptime(date, form) for cell, date in dates.items()}
            readings.append({cell: date.date().isoformat() for cell, date in parsed.items()})
    return readings[0] if len(readings) == 1 else {}
