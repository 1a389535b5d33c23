"""Results as a file: CSV, JSON Lines or a page. The corpus's text stays text in each."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from annotator.corpus import layout
from annotator.corpus.reader import Corpus
from annotator.corpus.tables import TABLES
from annotator.errors import UserError
from annotator.plumbing import output
from annotator.search.concordance import CONCORDANCE
from annotator.search.results import Search
from annotator.viewing import page

PAGE_ROWS = 10_000
"""What a page holds unless a limit is given: a browser can't open millions of rows."""

# A spreadsheet in a Polish locale may cut a line at a `;` inside quotes, so a cell can begin there too.
_FORMULA = r"""(^|[;\t\r\n])([\s\p{Z}"]*[-+=@＋－＝＠])"""
_LONGEST_CELL = 100_000


def target(name: str, corpus: Corpus, *, overwrite: bool) -> Path:
    """The path to write to, checked before any work is done."""
    root, path = Path(corpus.storage.root).resolve(), Path(name).expanduser()
    if corpus.storage.is_local and any(
        path.resolve().is_relative_to(root / own) for own in (*TABLES, layout.STATE)
    ):
        raise UserError(f"{name} lies among the corpus's own files: choose another output")
    path = page.target(name if "://" in name else str(path), list(_WRITERS))
    output.check_target(path, is_folder=False, overwrite=overwrite)
    return path


def save(found: Search, path: Path, title: str, *, limit: int | None, overwrite: bool) -> int:
    """Gives the number of rows. The file takes its name only once it is whole."""
    write = _WRITERS[path.suffix.lower()]
    n_rows = 0

    def batches() -> Iterable[pa.RecordBatch]:
        nonlocal n_rows
        for batch in found.batches(limit or (PAGE_ROWS if write is _write_page else None)):
            n_rows += len(batch)
            yield batch

    with output.staging(path.resolve()) as folder:
        with (folder / "whole").open("wb") as file:
            write(file, batches(), found, title)
        output.publish(folder / "whole", path.resolve(), overwrite=overwrite)
    return n_rows


def _write_csv(file: BinaryIO, batches: Iterable[pa.RecordBatch], found: Search, title: str) -> None:
    # Without the byte order mark, Excel garbles Polish letters.
    file.write("\ufeff".encode())
    names = _inert(pa.array(found.schema.names)).to_pylist()
    schema = pa.schema(zip(names, found.schema.types, strict=True))
    with csv.CSVWriter(file, schema) as writer:
        for batch in batches:
            columns = [_inert(column) if column.type == pa.string() else column for column in batch.columns]
            writer.write(pa.record_batch(columns, schema=schema))


def _inert(cells: pa.Array) -> pa.Array:
    """With an apostrophe before whatever a spreadsheet would take for a formula."""
    return pc.replace_substring_regex(cells, _FORMULA, r"\1'\2")


def _write_json_lines(file: BinaryIO, batches: Iterable[pa.RecordBatch], found: Search, title: str) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for batch in batches:
        file.write("".join(f"{encode(row)}\n" for row in batch.to_pylist()).encode())


def _write_page(file: BinaryIO, batches: Iterable[pa.RecordBatch], found: Search, title: str) -> None:
    table = pa.Table.from_batches(batches, found.schema)
    if found.schema == CONCORDANCE:
        table = table.drop_columns(["start", "end"])
    rows = [list(row) for row in zip(*(column.to_pylist() for column in table.columns), strict=True)]
    if found.schema == CONCORDANCE:
        for row in rows:
            left, match, right = (page.text(cell, _LONGEST_CELL) for cell in row[-3:])
            cells = (
                f'<td style="text-align:right">{left}</td>',
                f"<td><b>{match}</b></td>",
                f"<td>{right}</td>",
            )
            row[-3:] = map(page.Cell, cells)
    size = f"The first {len(rows):,} rows; there are more." if found.is_cut_short else f"Rows: {len(rows):,}."
    notes = [size, *(f"Note: {note}" for note in found.notes)]
    file.write(page.page(title, [*map(page.note, notes), page.table(table.column_names, rows)]).encode())


_WRITERS: dict[str, Callable[[BinaryIO, Iterable[pa.RecordBatch], Search, str], None]] = {
    ".csv": _write_csv,
    ".jsonl": _write_json_lines,
    ".html": _write_page,
    ".htm": _write_page,
}
