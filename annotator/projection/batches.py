"""Cuts the parallel files into batches of lines, which workers parse."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, zip_longest

from annotator.treebanks.files import File

PAIRS_A_BATCH = 1000

_COMMENT = re.compile(r"#[^\t]*|#[^=\t]+=.*", re.DOTALL)


@dataclass
class FileLines:
    """A stretch of one file."""

    name: str
    first: int
    text: str


@dataclass
class PairBatch:
    source: FileLines
    target: FileLines
    alignments: list[FileLines]
    n_pairs: int


def batches(source: File, target: File, alignments: list[File]) -> Iterator[PairBatch]:
    """Raises UserError on reaching the end of a file that is shorter than another."""
    files = [source, target, *alignments]
    readers = [_sentences(source), _sentences(target), *(enumerate(file.lines(), 1) for file in alignments)]
    headers = [_columns(source), _columns(target), *[""] * len(alignments)]
    pairs = _pairs(files, readers)
    while group := list(islice(pairs, PAIRS_A_BATCH)):
        stretches = [
            FileLines(file.name, own[0][0] - header.count("\n"), header + "".join(text for _, text in own))
            for file, header, own in zip(files, headers, zip(*group, strict=True), strict=True)
        ]
        yield PairBatch(stretches[0], stretches[1], stretches[2:], len(group))


def _pairs(
    files: list[File], readers: list[Iterator[tuple[int, str]]]
) -> Iterator[tuple[tuple[int, str], ...]]:
    for n_before, items in enumerate(zip_longest(*readers)):
        if None not in items:
            yield items
            continue
        # Blank lines at the end of an alignment file are no pairs.
        for file, item in zip(files, items, strict=True):
            if item and item[1].strip():
                shorter = files[items.index(None)].name
                raise file.error(
                    f"pair {n_before + 1:,} begins here, but {shorter} has only {n_before:,}", line=item[0]
                )


def _sentences(file: File) -> Iterator[tuple[int, str]]:
    """Each sentence's first line number and its lines, with the blank ones after it."""
    first, has_rows, is_over = 1, False, False
    lines: list[str] = []
    for number, line in enumerate(file.lines(), 1):
        if line.isspace():
            is_over = has_rows
        else:
            if is_over:
                yield first, "".join(lines)
                first, lines, has_rows, is_over = number, [], False, False
            has_rows = has_rows or not _COMMENT.fullmatch(line)
        lines.append(line)
    if has_rows:
        yield first, "".join(lines)


def _columns(file: File) -> str:
    """The first line of CoNLL-U Plus, which every batch needs."""
    line = next((line for line in file.lines() if line.strip()), "")
    return line if line.startswith("#") and "global.columns" in line else ""
