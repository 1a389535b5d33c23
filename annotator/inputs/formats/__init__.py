"""The input formats. A new one is a module with `read(file)` and a line in FORMATS."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from annotator.inputs.file import InputFile
from annotator.inputs.formats import conllu, json_file, json_lines, parquet, table, tei, text
from annotator.inputs.names import suffixes
from annotator.inputs.options import ReadOptions
from annotator.inputs.records import Item


class Format(NamedTuple):
    """A reader, and the endings of the file names that it takes."""

    read: Callable[[InputFile], Iterator[Item]]
    suffixes: tuple[str, ...]


FORMATS = {
    "text": Format(text.read, (".txt", ".text")),
    "jsonl": Format(json_lines.read, (".jsonl", ".ndjson")),
    "json": Format(json_file.read, (".json",)),
    "csv": Format(table.read, (".csv",)),
    "tsv": Format(table.read, (".tsv", ".tab")),
    "parquet": Format(parquet.read, (".parquet", ".pq")),
    "tei": Format(tei.read, (".xml", ".tei")),
    "conllu": Format(conllu.read, (".conllu", ".conllup", ".conll")),
}

UNKNOWN_FORMAT = (
    f"expected a name that ends in {', '.join(format_.suffixes[0] for format_ in FORMATS.values())}, "
    ".tar or .zip; for other names use --format"
)


def format_of(name: str, options: ReadOptions) -> Format | None:
    """The format to read a file in, if there is one."""
    if options.format:
        return FORMATS[options.format]
    suffix = suffixes(name)[0]
    return next((format_ for format_ in FORMATS.values() if suffix in format_.suffixes), None)
