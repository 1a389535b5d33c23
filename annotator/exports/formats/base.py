"""What every export format has."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from annotator.exports.rendering.batches import TokenBatch
from annotator.exports.selection import as_text
from annotator.exports.survey import DocumentRow
from annotator.plumbing.output import create
from annotator.plumbing.strings import Text, Written


@dataclass(frozen=True)
class Setup:
    """What is the same for all shards of an export."""

    name: str
    """The corpus's name in a search engine."""
    layers: frozenset[str]
    """The columns of the token table that the model filled, and `speaker` if a document has any."""
    fields: dict[str, str]
    """The metadata fields to write, each with a name that engines accept."""
    segments: int
    largest_shard: int
    scheme: str = "ud"
    part_segments: int | None = None
    compression: str | None = None
    has_all_sentences: bool = True

    @property
    def paragraph_attributes(self) -> tuple[str, ...]:
        return ("n", "speaker") if "speaker" in self.layers else ("n",)


@dataclass
class Tally:
    """What was written."""

    counts: Counter[str] = field(default_factory=Counter)
    omitted: Counter[str] = field(default_factory=Counter)
    """What an engine has no room for. Each omission also has a note."""
    notes: Counter[str] = field(default_factory=Counter)
    """Whatever the format could not take as it was, in words for the user, and how often."""
    depths: Counter[str] = field(default_factory=Counter)
    """The structures that an engine must be told about, and how many levels deep each one nests."""
    files: dict[str, int] = field(default_factory=dict)
    """The segments in each shard's file."""

    def add(self, other: "Tally") -> None:
        self.counts.update(other.counts)
        self.omitted.update(other.omitted)
        self.notes.update(other.notes)
        self.depths |= other.depths
        self.files |= other.files


class ExportFormat:
    """One object writes each shard, and one more finishes the export. A format is one file or a folder."""

    is_folder = False
    suffix = ".part"
    header = b""
    footer = b""
    needs_text = False
    options: tuple[str, ...] = ()
    """The command's options that only this format takes."""

    def __init__(self, setup: Setup, before: Counter[str] | None = None) -> None:
        """`before` counts what the earlier shards hold, for numbering on from there."""
        self.setup = setup
        self.before = before or Counter()
        self.tally = Tally()

    def check(self) -> list[str]:
        """Refuse a corpus that the format cannot hold, or give warnings about it."""
        return []

    def render(self, batch: TokenBatch) -> Text:
        raise NotImplementedError

    def count(self, written: Written) -> dict[str, int]:
        """What the written text holds, of all that a survey counts and the format carries."""
        raise NotImplementedError

    def write(self, batches: Iterable[TokenBatch], stem: Path) -> None:
        """Write a shard to a file whose name begins with `stem`."""
        path = stem.with_suffix(self.suffix)
        with create(path, self.setup.compression) as file:
            for batch in batches:
                file.write(self.counted(self.render(batch)))
        self.tally.files[path.name] = self.tally.counts["segments"]

    def finish(self, folder: Path, tally: Tally) -> None:
        """Add a folder's scripts and configuration."""

    def counted(self, data: Text) -> Text:
        self.tally.counts.update(self.count(Written(data)))
        return data

    def metadata(self, document: DocumentRow) -> Iterator[tuple[str, str]]:
        """The engine's name and the text of each field that a document has."""
        for key, value in document.metadata.items():
            if value is not None and key in self.setup.fields:
                yield self.setup.fields[key], as_text(value)


def identifier(text: str, otherwise: str) -> str:
    """A name that every engine accepts: `Tytuł pracy` gives `tytul_pracy`."""
    plain = unicodedata.normalize("NFKD", text.lower().replace("ł", "l")).encode("ascii", "ignore").decode()
    name = re.sub(r"[^a-z0-9_]+", "_", plain).strip("_")
    return (name if name[:1].isalpha() else f"{otherwise}_{name}")[:34].rstrip("_")


def field_names(keys: Iterable[str]) -> dict[str, str]:
    """A different identifier for each key. A key that is one already stays as it is."""
    keys = list(keys)
    names, taken, numbers = {}, {"id"}, Counter[str]()
    for key in sorted(keys, key=lambda key: identifier(key, "field") != key):
        name = stem = identifier(key, "field")
        while name in taken:
            numbers[stem] += 1
            name = f"{stem}_{numbers[stem] + 1}"
        taken.add(name)
        names[key] = name
    return {key: names[key] for key in keys}
