"""CSV and TSV with a header row."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice

from annotator.errors import InputError
from annotator.inputs import fields
from annotator.inputs.file import InputFile
from annotator.inputs.formats import quoting
from annotator.inputs.records import Item

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_MAX_TITLE_ROWS = 20
_MAX_HEADER_CHARS = 5_000_000
# A row of empty quotes, or a repeated header, costs as much as this many lines.
_EMPTY_ROW_PARTS = 4
_EXCEL_HINT = re.compile(r"sep=.\s*", re.IGNORECASE)


def read(file: InputFile) -> Iterator[Item]:
    """A record for each row. All its other cells are metadata, as strings."""
    csv.field_size_limit(2**31 - 1)  # Rows are bounded as they are read.
    lines = file.lines()
    titles: list[tuple[int, str]] = []
    for line in lines:
        if not line.strip(_SEPARATORS + ' "\r\n'):
            continue
        if len(line) > _MAX_HEADER_CHARS:
            raise InputError("too_large", f"a header of over {_MAX_HEADER_CHARS:,} characters")
        if _EXCEL_HINT.fullmatch(line):
            continue
        header = _header(line, file)
        # A title is narrower than the header. Without that rule, a cell that says "text" would make one.
        if header and all(_width(title, header[1]) < _width(line, header[1]) for _, title in titles):
            break
        header = None
        titles.append((file.position, line[:10_000]))
        if len(titles) > _MAX_TITLE_ROWS:
            break
    else:
        header = None
    if header is None:
        if titles:
            file.position, line = titles[0]
            file.check(line)
            names = re.split(f"[{_SEPARATORS}]", line.strip())
            fault = fields.missing("text", file.options.text_field, names)
            raise InputError(fault.reason, f"{fault}, and the columns' separator with --separator")
        return
    file.check(line)
    for position, title in titles:
        fault = InputError("bad_row", f"a row above the header: {title.strip()[:40]!r}")
        yield file.reject(position, fault, n_records=0)
    yield from _Rows(file, lines, line, *header).items()


def _width(line: str, separator: str) -> int:
    return sum(bool(cell.strip()) for cell in line.split(separator))


def _header(line: str, file: InputFile) -> tuple[list[str], str, bool] | None:
    """The names, the separator and whether a space follows it, if `line` has the text's column."""
    for separator in file.options.separator or _NO_SEPARATOR + _SEPARATORS:
        try:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        except csv.Error:
            continue
        names = [cell.strip() for cell in cells]
        if separator == _NO_SEPARATOR and len(line.strip()) > len(file.options.text_field) + 2:
            continue
        if fields.find(names, file.options.text_field):
            return names, separator, separator + " " in line
    return None


class _Rows:
    """Parses the rows under a header, so that a stray quote costs one row and not all that follow."""

    def __init__(
        self,
        file: InputFile,
        lines: Iterator[str],
        header_line: str,
        names: list[str],
        separator: str,
        is_padded: bool,
    ) -> None:
        self._file, self._header = file, names
        self._max_chars, self._max_parts = file.options.max_record_chars, file.options.max_record_parts
        self._separator, self._is_padded = separator, is_padded
        self._names: list[str] = []
        seen: set[str] = set()
        for number, name in enumerate(names, 1):
            self._names.append(name if name and name not in seen else f"{name}_{number}")
            seen.add(name)
        self._n_required = max(number for number, name in enumerate(names, 1) if name)
        # The row being read, its first line's number, and the lines to read again after a stray quote.
        self._used: list[str] = []
        self._position = file.position + 1
        self._again: deque[str] = deque()
        self._lines = lines
        self._is_quoted: bool | None = True
        if separator in ("\t", _NO_SEPARATOR):
            sample, self._lines = quoting.look_ahead(lines)
            self._is_quoted = quoting.is_quoted(header_line, sample, separator)

    def items(self) -> Iterator[Item]:
        try:
            again, lines, blank = self._again, self._lines, self._separator + " \r\n"
            while (line := again.popleft() if again else next(lines, None)) is not None:
                if line.strip(blank) or len(line) > self._max_chars:
                    self._used = [line]
                    if item := self._row():
                        yield item
                    self._position += len(self._used) - 1
                self._position += 1
        except InputError:
            # Damage is reported where the unfinished row began.
            self._file.position = self._position
            raise

    def _row(self) -> Item | None:
        """What the row that begins with the line in `_used` gives, if it is not empty."""
        try:
            if len(self._used[0]) > self._max_chars:
                raise self._file.too_large()
            self._file.check_parts(self._used[0], self._separator)
        except InputError as fault:
            return self._item(fault)
        try:
            cells = self._cells()
        except csv.Error as error:
            detail = str(error)  # The error keeps the parser's buffer alive.
        else:
            if any(map(str.strip, cells)) and cells != self._header:
                return self._item(cells)
            self._file.advance(0, _EMPTY_ROW_PARTS + len(cells) // 4)
            return None
        return self._misquoted(detail)

    def _cells(self) -> list[str]:
        if self._is_quoted is False or ('"' not in self._used[0] and not self._is_padded):
            return self._split(self._used[0])
        cells = self._parse(self._feed())
        # In TSV, one row may open a quotation and a later one close it.
        if self._is_quoted is None and self._separator == "\t" and quoting.are_rows(self._used, self._header):
            self._give_back()
            return self._split(self._used[0])
        return cells

    def _split(self, line: str) -> list[str]:
        return line.rstrip("\r\n").split(self._separator)

    def _parse(self, lines: Iterator[str], *, strict: bool = True) -> list[str]:
        rows = csv.reader(lines, delimiter=self._separator, skipinitialspace=self._is_padded, strict=strict)
        return next(rows, [])

    def _feed(self) -> Iterator[str]:
        """The row's lines. Those given back looked like rows, so only the last of them may run on."""
        yield self._used[0]
        length, n_cells = len(self._used[0]), 0
        while not self._again and (line := next(self._lines, None)) is not None:
            self._used.append(line)
            length += len(line)
            n_cells += line.count(self._separator)
            if (
                length > self._max_chars
                or n_cells > self._max_parts
                or len(self._used) > self._max_parts // 5
            ):
                raise csv.Error("the row has no end")
            yield line

    def _give_back(self) -> None:
        self._again.extendleft(reversed(self._used[1:]))
        del self._used[1:]

    def _misquoted(self, detail: str) -> Item:
        # Lines that an open quote ran over are rows if they look like rows. Else they are the cell's text.
        swallowed = islice(filter(str.strip, islice(self._used, 1, None)), 1000)
        widths = [len(self._parse(iter([line[:1_000_000]]), strict=False)) for line in swallowed]
        widths = widths[:-1] or widths
        if 2 * widths.count(len(self._names)) > len(widths):
            self._give_back()
        # Most TSV is written with no quoting at all, and a text may well start with a quotation.
        literal = self._split(self._used[0])
        if self._separator == "\t" and len(self._used) == 1 and len(literal) == len(self._names):
            return self._item(literal)
        return self._item(InputError("bad_row", f"a quote is out of place or never closed ({detail})"))

    def _item(self, cells: list[str] | InputError) -> Item:
        position, width = self._position, len(self._names)
        try:
            self._file.check("".join(self._used))
            if isinstance(cells, InputError):
                raise cells
            if any(map(str.strip, cells[width:])) or len(cells) < self._n_required:
                raise InputError("bad_row", f"the row has {len(cells)} cells and the header {width}")
        except InputError as fault:
            span = f"; lines {position} to {position + len(self._used) - 1}" if len(self._used) > 1 else ""
            return self._file.reject(position, InputError(fault.reason, f"{fault}{span}"))
        columns = zip(self._names, self._header, cells, strict=False)
        row = {name: cell for name, given, cell in columns if given or cell}
        if (name := fields.find(row, self._file.options.id_field)) is not None:
            row[name] = row[name].strip()
        return self._file.record_from_fields(position, row)
