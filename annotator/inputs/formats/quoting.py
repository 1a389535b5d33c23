"""Tells TSV that is quoted as Excel does it from TSV in which a quotation mark is only text."""

import re
from collections.abc import Iterator

from annotator.errors import InputError

_SAMPLE_LINES, _SAMPLE_CHARS = 10_000, 100_000

# Where cells are quoted, a single mark stands at a cell's edge or, as R writes it, after a backslash.
_INNER_MARK = re.compile(r'[^"\t\\]"(?<!\t ")[^"\t\r\n]')


def look_ahead(lines: Iterator[str]) -> tuple[list[str], Iterator[str]]:
    """The first lines, and all the lines. Damage among the first is raised when reading comes to it."""
    sample, length, damage = [], 0, None
    try:
        for line in lines:
            sample.append(line)
            length += len(line)
            if len(sample) == _SAMPLE_LINES or length > _SAMPLE_CHARS:
                break
    except InputError as fault:
        damage = fault

    def again() -> Iterator[str]:
        yield from sample
        if damage:
            raise damage
        yield from lines

    return sample, again()


def is_quoted(header: str, sample: list[str], separator: str) -> bool | None:
    """Whether a table's cells are quoted, or None if its first lines don't settle that."""
    if '"' in header:
        return True
    n_plain = sum(bool(_INNER_MARK.search(line, 0, _SAMPLE_CHARS)) for line in sample)
    n_doubled = sum('""' in line for line in sample)
    n_broken = sum(line.count(separator) < header.count(separator) for line in sample if line.strip())
    if n_plain > n_doubled + n_broken:
        return False
    return True if n_doubled and not n_plain else None


def are_rows(lines: list[str], header: list[str]) -> bool:
    """Whether the lines of what reads as one row of TSV are rather a row each.

    A cell's own lines may hold tabs too, as an indent or after the `1)` of a list.
    """
    rows = [line.split("\t") for line in lines[:1000] if line.strip()]
    if len(rows) < 2 or len(rows[0]) != len(header):
        return False
    is_numbered = rows[0][0].isdecimal()
    n_alike = sum(
        len(row) == len(header) and bool(row[0].strip()) and row[0].isdecimal() == is_numbered
        for row in rows[1:]
    )
    return 2 * n_alike >= len(rows) - 1
