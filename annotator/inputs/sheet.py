"""A table of metadata with a row for each file or document."""

import json
import logging
import posixpath
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from annotator.errors import InputError, UserError
from annotator.inputs.cells import MAX_SHEET_BYTES, Grid, grids, typed
from annotator.inputs.fields import find
from annotator.inputs.formats import format_of
from annotator.inputs.names import unpacked
from annotator.inputs.options import ReadOptions
from annotator.inputs.source import open_stored
from annotator.plumbing.locations import resolve
from annotator.plumbing.terminal import as_plain_text
from annotator.plumbing.unpacking.streams import blocks_of, decompressed, limited

# The names of key columns, without case, spaces or punctuation.
_FILE_COLUMNS = ("file", "filename", "filepath", "path", "plik", "nazwapliku", "ścieżka")
_ID_COLUMNS = ("docid", "documentid", "textid", "id", "identyfikator")
_MAX_TITLE_ROWS = 20


@dataclass(frozen=True)
class Sheet:
    """`rows` has each row's filled cells, as JSON values, under its cell in the column named `key`.

    `columns` names the other columns, empty ones too.
    """

    key: str
    rows: dict[str, dict[str, Any]]
    columns: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, location: str | Path, options: ReadOptions | None = None) -> "Sheet":
        """The sheet in a CSV, TSV or XLSX file. Of `options`, only `encoding` and `id_field` bear on it."""
        options = options or ReadOptions()
        named = options.id_field if "id_field" in options.model_fields_set else None
        try:
            with open_stored(*resolve(location)) as stored:
                content = limited(blocks_of(decompressed(stored, str(location))), MAX_SHEET_BYTES)
            headers: list[list[str]] = [[]]
            for grid in map(_from_header, grids(content, options.encoding)):
                if len(grid) > 1 and (column := _key_column(grid, named)) is not None:
                    return _sheet(grid, column, location)
                headers += [names for _, names in grid[:1]]
            found = ", ".join(repr(name[:40]) for name in max(headers, key=len)[:20]) or "no table"
            raise UserError(f"it needs a column named file or id, another column and a row (found: {found})")
        except (InputError, UserError) as error:
            raise UserError(f"{location}: {error}") from error

    def to_json(self) -> str:
        """The same text for the same table, whatever its file's format and the order of its rows."""
        rows = dict(sorted(self.rows.items()))
        return json.dumps({"key": self.key, "rows": rows, "columns": self.columns}, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str | bytes) -> "Sheet":
        return cls(**json.loads(text))

    def match(self, doc_id: str, source: str) -> str | None:
        """The key of a document's row: its id, or else as much of its file's path as a row gives."""
        has_own_id = not doc_id.startswith(f"{source}#")
        is_by_file = _bare(self.key) in _FILE_COLUMNS
        ids = [] if is_by_file else [doc_id, doc_id.removeprefix(f"{source}:")]
        # The document with id 5 in 1.jsonl must not get the row of id 1.
        for name in (*ids, *_file_names(source, with_stems=is_by_file or not has_own_id)):
            if name in self.rows:
                return name
            if name not in ids and (key := self._by_path.get(_path(name))):
                return key
        return None

    @cached_property
    def _by_path(self) -> dict[str, str]:
        """The keys as paths, also without the folders that they all share: a source has none of those."""
        paths = {key: _path(key) for key in self.rows}
        shared = posixpath.commonpath([posixpath.dirname(path) for path in paths.values()] or [""])
        depths = range(len(Path(shared).parts) + 1)
        tails = [(path.split("/", depth)[-1], key) for key, path in paths.items() for depth in depths]
        uses = Counter(tail for tail, _ in tails)
        return {tail: key for tail, key in tails if uses[tail] == 1}


def _path(name: str) -> str:
    return posixpath.normpath(unicodedata.normalize("NFC", name).casefold().replace("\\", "/")).lstrip("/")


def _file_names(source: str, *, with_stems: bool) -> Iterator[str]:
    parts = source.split("/")
    for first in range(len(parts)):
        name = "/".join(parts[first:])
        yield from (name, unpacked(name))
        if with_stems:
            yield posixpath.splitext(unpacked(name))[0]


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", name).casefold())


def _is_file_name(cell: str) -> bool:
    return format_of(cell, None) is not None and "://" not in cell


def _from_header(grid: Grid) -> Grid:
    """The rows without those of a title, which are narrower than the header and name no key."""
    widths = [sum(map(bool, cells)) for _, cells in grid[:_MAX_TITLE_ROWS]]
    for index, width in enumerate(widths):
        if width > 1 and any(_bare(name) in _FILE_COLUMNS + _ID_COLUMNS for name in grid[index][1]):
            return grid[index:]
    return grid[widths.index(max(widths)) :] if widths else []


def _key_column(grid: Grid, named: str | None) -> int | None:
    """The column that the user named; else that of files, unless they repeat and there are ids."""
    names = grid[0][1]
    if sum(map(bool, names)) < 2:
        return None
    if named and (name := find(names, named)):
        return names.index(name)

    def filled(column: int) -> list[str]:
        return [cells[column] for _, cells in grid[1:] if any(cells[column : column + 1]) and cells != names]

    bare = list(map(_bare, names))
    files = [bare.index(name) for name in _FILE_COLUMNS if name in bare]
    ids = [bare.index(name) for name in _ID_COLUMNS if name in bare]
    others = [
        column
        for column, name in enumerate(names)
        if name and not _is_file_name(name) and all(map(_is_file_name, filled(column)))
    ]
    columns = [column for column in files + ids + others if filled(column)]
    if columns and columns[0] in files and ids:
        keys = filled(columns[0])
        return ids[0] if 2 * len(set(keys)) <= len(keys) else columns[0]
    return next(iter(columns), None)


def _sheet(grid: Grid, key_column: int, location: object) -> Sheet:
    (_, header), *body = grid
    body = [(number, cells) for number, cells in body if cells != header]
    for name, count in Counter(filter(None, header)).items():
        if count > 1:
            raise UserError(f"{count} columns are named {name!r}")
    rows: dict[str, dict[str, Any]] = {}
    numbers: dict[str, int] = {}
    keyless = []
    for number, cells in body:
        if any(cells[len(header) :]):
            raise UserError(f"row {number} has more cells than the header has names")
        row = {
            name or f"_{column}": cell
            for column, (name, cell) in enumerate(zip(header, cells, strict=False), 1)
            if cell
        }
        if (key := row.pop(header[key_column], None)) is None:
            keyless.append(number)
        elif (first := numbers.setdefault(unicodedata.normalize("NFC", key), number)) != number:
            raise UserError(f"rows {first} and {number} have the same {header[key_column]}, {key!r}")
        else:
            rows[key] = row
    if keyless:
        message = f"{location}: rows with no {header[key_column]} are not used: {len(keyless):,}, such as row"
        logging.getLogger("annotator.inputs").warning(as_plain_text(f"{message} {keyless[0]}"))
    filled = (name for row in rows.values() for name in row)
    columns = [name for name in dict.fromkeys([*header, *filled]) if name and name != header[key_column]]
    for name in columns:
        values = typed([row[name] for row in rows.values() if name in row])
        for row in rows.values():
            if name in row:
                row[name] = values[row[name]]
    rows = {
        key: {name: value for name, value in row.items() if value is not None} for key, row in rows.items()
    }
    return Sheet(header[key_column], rows, columns)
