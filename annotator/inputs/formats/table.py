"""CSV and TSV with a header row."""

import csv
import re
from collections import deque
from collections.abc import Iterator

from annotator.errors import InputError
from annotator.inputs import fields
from annotator.inputs.file import InputFile
from annotator.inputs.records import Item

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_MAX_TITLE_ROWS = 20
_EXCEL_HINT = re.compile(r"sep=.\s*", re.IGNORECASE)


def read(file: InputFile) -> Iterator[Item]:
    """A record for each row. All its other cells are metadata, as strings."""
    csv.field_size_limit(2**31 - 1)  # Rows are bounded as they are read.
    lines = file.lines()
    titles: list[tuple[int, str]] = []
    for line in lines:
        header = _header(line, file)
        # A title is narrower than the header. Without that rule, a cell that says "text" would make one.
        if header and all(_width(title, header[1]) < _width(line, header[1]) for _, title in titles):
            break
        header = None
        if line.strip(_SEPARATORS + ' "\r\n') and not _EXCEL_HINT.fullmatch(line):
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
    yield from _Rows(file, lines, *header).items()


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
        self, file: InputFile, lines: Iterator[str], names: list[str], separator: str, is_padded: bool
    ) -> None:
        self._file, self._lines, self._header = file, lines, names
        self._separator, self._is_padded = separator, is_padded
        self._names: list[str] = []
        for number, name in enumerate(names, 1):
            self._names.append(name if name and name not in names[: number - 1] else f"{name}_{number}")
        self._again: deque[tuple[int, str]] = deque()
        self._used: list[tuple[int, str]] = []

    def items(self) -> Iterator[Item]:
        while True:
            self._used = []
            try:
                cells = self._parse(self._feed())
            except csv.Error as error:
                yield self._misquoted(str(error))
                continue
            except InputError:
                # Damage is reported where the unfinished row began.
                self._file.position = self._used[0][0] if self._used else self._file.position
                raise
            if not self._used:
                return
            if any(map(str.strip, cells)) and cells != self._header:
                yield self._item(cells)

    def _parse(self, lines: Iterator[str], *, strict: bool = True) -> list[str]:
        rows = csv.reader(lines, delimiter=self._separator, skipinitialspace=self._is_padded, strict=strict)
        return next(rows, [])

    def _feed(self) -> Iterator[str]:
        length = 0
        while True:
            if self._again:
                self._used.append(self._again.popleft())
            elif (line := next(self._lines, None)) is not None:
                self._used.append((self._file.position, line))
            else:
                return
            length += len(self._used[-1][1])
            if length > self._file.options.max_record_chars:
                raise csv.Error("the row has no end")
            yield self._used[-1][1]

    def _misquoted(self, detail: str) -> Item:
        (_, first), *swallowed = self._used
        literal = first.rstrip("\r\n").split(self._separator)
        # Lines that an open quote ran over are rows if they look like rows. Else they are the cell's text.
        widths = [len(self._parse(iter([line]), strict=False)) for _, line in swallowed if line.strip()]
        if widths and all(width == len(self._names) for width in widths[:-1] or widths):
            self._again.extendleft(reversed(swallowed))
            del self._used[1:]
        # Most TSV is written with no quoting at all, and a text may well start with a quotation.
        if self._separator == "\t" and len(self._used) == 1 and len(literal) == len(self._names):
            return self._item(literal)
        return self._item(InputError("bad_row", f"a quote is out of place or never closed ({detail})"))

    def _item(self, cells: list[str] | InputError) -> Item:
        (position, _), (last, _) = self._used[0], self._used[-1]
        raw, width = "".join(line for _, line in self._used), len(self._names)
        try:
            self._file.check(raw)
            if isinstance(cells, InputError):
                raise cells
            if any(map(str.strip, cells[width:])) or any(self._header[len(cells) :]):
                raise InputError("bad_row", f"the row has {len(cells)} cells and the header {width}")
        except InputError as fault:
            span = f"; lines {position} to {last}" if last > position else ""
            return self._file.reject(position, InputError(fault.reason, f"{fault}{span}"))
        columns = zip(self._names, self._header, cells, strict=False)
        row = {name: cell for name, given, cell in columns if given or cell}
        if (name := fields.find(row, self._file.options.id_field)) is not None:
            row[name] = row[name].strip()
        return self._file.record_from_fields(position, row)
