"""The input formats. A new one is a module with `read(file)` and a line in FORMATS."""

from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any, NamedTuple

from annotator.inputs.names import suffixes


class InputFormat(NamedTuple):
    """A reader's module in this package, the endings of the file names that it takes, and its function.

    Small files of a format that `is_costly` are parsed side by side, also where one archive holds them all.
    """

    module: str
    suffixes: tuple[str, ...]
    function: str = "read"
    is_costly: bool = False

    @property
    def read(self) -> Callable[[Any], Iterator[Any]]:
        """Gives the entries of an `InputFile`. A job imports only the readers that it needs."""
        return getattr(import_module(f"{__name__}.{self.module}"), self.function)


FORMATS = {
    "text": InputFormat("text", (".txt", ".text")),
    "jsonl": InputFormat("json_lines", (".jsonl", ".ndjson")),
    "json": InputFormat("json_file", (".json",)),
    "csv": InputFormat("table", (".csv",)),
    "tsv": InputFormat("table", (".tsv", ".tab")),
    "parquet": InputFormat("parquet", (".parquet", ".pq")),
    "tei": InputFormat("tei", (".xml", ".tei"), is_costly=True),
    "conllu": InputFormat("conllu", (".conllu", ".conllup", ".conll"), is_costly=True),
    "vertical": InputFormat("vertical", (".vrt", ".vert"), is_costly=True),
    "html": InputFormat("documents", (".html", ".htm", ".xhtml"), "read_html", is_costly=True),
    "warc": InputFormat("warc", (".warc", ".wet")),
    "pdf": InputFormat("documents", (".pdf",), "read_pdf", is_costly=True),
    "docx": InputFormat("documents", (".docx",), "read_office", is_costly=True),
    "odt": InputFormat("documents", (".odt",), "read_office", is_costly=True),
    "epub": InputFormat("documents", (".epub",), "read_epub", is_costly=True),
    "markdown": InputFormat("documents", (".md", ".markdown"), "read_markdown", is_costly=True),
    "srt": InputFormat("documents", (".srt",), "read_subtitles", is_costly=True),
    "vtt": InputFormat("documents", (".vtt",), "read_subtitles", is_costly=True),
}

_BY_SUFFIX = {suffix: format_ for format_ in FORMATS.values() for suffix in format_.suffixes}

UNKNOWN_FORMAT = (
    f"expected a name that ends in {', '.join(format_.suffixes[0] for format_ in FORMATS.values())}, "
    ".tar or .zip; for other names use --format"
)


def format_of(name: str, chosen: str | None) -> InputFormat | None:
    """The format to read a file in, if there is one. `chosen` is the user's `--format`."""
    return FORMATS[chosen] if chosen else _BY_SUFFIX.get(suffixes(name)[0])
