"""How to read the inputs."""

import codecs

from pydantic import Field, field_validator

from annotator.inputs.formats import FORMATS, InputFormat, format_of
from annotator.plumbing.settings import Settings
from annotator.text.document import Lines

MIN_RECORD_PARTS = 5_000_000

_FIRST_FORMATS = ("text", "jsonl", "json", "csv", "tsv", "parquet", "tei", "conllu")


class ReadOptions(Settings):
    """Settings that decide which documents a file gives."""

    encoding: str = "utf-8"
    """Encoding of the text files, such as windows-1250 or utf-16. XML that declares its own keeps it."""
    text_field: str = Field(default="text", min_length=1)
    """The field or column that holds the text. A dot reaches into a nested object: content.body."""
    id_field: str = Field(default="id", min_length=1)
    """The field or column that holds the document's id."""
    prefix_ids: bool = False
    """Put the file's name before each record's own id, as in b.csv:1, for files that reuse ids."""
    format: str | None = None
    """Read every file in this format, whatever its name ends in."""
    separator: str | None = None
    """The character between the columns of CSV and TSV files. By default the header shows it."""
    lines: Lines = "auto"
    """What a single line break is: a mere wrap, or the end of a paragraph or of a sentence."""
    # Offsets are 32-bit, and one Arrow string holds 2 GiB.
    max_document_chars: int = Field(default=50_000_000, ge=1, le=500_000_000)
    """A longer document is rejected."""

    @property
    def max_record_chars(self) -> int:
        """The limit on a record as it is written in the file, with room for escapes and metadata."""
        return 2 * self.max_document_chars + 100_000

    @property
    def max_record_parts(self) -> int:
        """The limit on a record's lines, cells, values or tags, which cost far more than characters."""
        return max(self.max_document_chars // 10, MIN_RECORD_PARTS)

    def format_for(self, name: str) -> InputFormat | None:
        """The format to read a file in, if there is one."""
        return format_of(name, self.format)

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            "a".encode(name)
        except (LookupError, ValueError):
            raise ValueError(f"unknown encoding {name!r}; try windows-1250, iso-8859-2 or utf-16") from None
        return codecs.lookup(name).name.removesuffix("-sig")

    @field_validator("format")
    @classmethod
    def _known_format(cls, name: str | None) -> str | None:
        if name is None:
            return None
        for known, format_ in FORMATS.items():
            if name.lower() == known or "." + name.lower() in format_.suffixes:
                return known
        raise ValueError(f"unknown format {name!r}; choose from {', '.join(FORMATS)}")

    @field_validator("separator")
    @classmethod
    def _one_character(cls, separator: str | None) -> str | None:
        if separator in ("tab", r"\t"):
            return "\t"
        if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
            raise ValueError("give one character other than a quote, or the word tab")
        return separator


class FirstReadOptions(ReadOptions):
    """For an input that version 0.2 planned. It must give the same records, so later formats stay rejects."""

    def format_for(self, name: str) -> InputFormat | None:
        format_ = super().format_for(name)
        return format_ if self.format or format_ in map(FORMATS.get, _FIRST_FORMATS) else None
