"""What Corpus Workbench and Manatee share: a segment or a tag on each line."""

import re
import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annotator.exports.formats.base import ExportFormat
from annotator.exports.rendering import attributes
from annotator.exports.rendering.batches import TokenBatch
from annotator.exports.rendering.spans import Constituents, Spans, entities
from annotator.exports.survey import DocumentRow
from annotator.plumbing.strings import (
    Lines,
    Part,
    Picked,
    Text,
    Written,
    coded,
    join,
    map_labels,
    mend,
    small_numbers,
)

NONE = "_"

# A vertical has no escape for these, and one of them would end a column or a line.
_BREAK = "\x00-\x1f\x7f\x85\u2028\u2029"
_BREAKS = re.compile(f"\r\n|[{_BREAK}]")
_UNUSUAL = re.compile(r'[&<>"\\]|[^ -~¡-ſ‐-‧]')

Regions = tuple[Spans, pa.Array]
"""Spans, and the name of the structure that each belongs to."""


class Vertical(ExportFormat):
    is_folder = True
    options: tuple[str, ...] = ("name",)

    document_tag: str
    longest_value: int
    """In bytes. The engine would cut a longer value without failing, perhaps inside a character."""
    longest_line: int
    cell_escapes: dict[int, str]
    attribute_escapes: dict[int, str]

    def constituent_regions(self, stretches: Spans) -> Regions:
        raise NotImplementedError

    def entity_regions(self, spans: Spans) -> Regions:
        raise NotImplementedError

    def add_spacing(self, lines: Lines, batch: TokenBatch) -> None:
        """Mark the places with no space, if the engine has a way beyond the column `space_after`."""

    def render(self, batch: TokenBatch) -> Text:
        layers = []
        if {"head", "spine"} <= self.setup.layers:
            layers.append(self.constituent_regions(Constituents(batch).stretches()))
        if "ne" in self.setup.layers:
            layers.append(self.entity_regions(entities(batch)))
        documents, paragraphs, sentences = batch.documents, batch.paragraphs, batch.sentences
        lines = Lines()
        lines.add(documents.first, list(map(self._document, batch.documents_at(documents.first))))
        speakers: Part = ""
        if "speaker" in self.setup.layers:
            speakers = join(
                ' speaker="',
                map_labels(batch.speakers_at(paragraphs.first), self._attribute).fill_null(NONE),
                '"',
            )
        lines.add(
            paragraphs.first, join('<p n="', batch["paragraph"].take(paragraphs.first), '"', speakers, ">\n")
        )
        lines.add(sentences.first, join('<s n="', batch["sentence"].take(sentences.first), '">\n'))
        for spans, names in layers:
            lines.add(spans.first, self._opening(spans, names))
        lines.add(batch.rows, self._segments(batch))
        for spans, names in reversed(layers):
            lines.add(spans.last[::-1], join("</", Picked(names, np.arange(len(spans))[::-1]), ">\n"))
        lines.add(sentences.last, "</s>\n")
        lines.add(paragraphs.last, "</p>\n")
        lines.add(documents.last, f"</{self.document_tag}>\n")
        self.add_spacing(lines, batch)
        return lines.encode()

    def count(self, written: Written) -> dict[str, int]:
        # Only a tag ends with `>`: a segment's last column is `space_after`.
        tags = written.lines.filter(pc.ends_with(written.lines, ">\n"))
        first_stretches = pc.and_(pc.starts_with(tags, "<c"), pc.ends_with(tags, ' piece="1">\n'))
        return {
            "documents": pc.starts_with(tags, f"<{self.document_tag} ").true_count,
            "paragraphs": pc.starts_with(tags, "<p ").true_count,
            "sentences": pc.starts_with(tags, "<s ").true_count,
            "segments": len(written.lines) - len(tags),
            "constituents": first_stretches.true_count,
            "entities": pc.starts_with(tags, "<ne").true_count,
        }

    def _segments(self, batch: TokenBatch) -> pa.Array:
        wanted = attributes.names(self.setup.layers)

        def cell(name: str, values: pa.Array) -> list[Part]:
            values = self.set_cells(values) if name in attributes.SETS else values
            return [
                values.fill_null(NONE) if values.null_count else values,
                "\n" if name == wanted[-1] else "\t",
            ]

        return attributes.Attributes(batch, self._cells).text(wanted, cell)

    def set_cells(self, values: pa.Array) -> pa.Array:
        """Values separated by bars, as the engine wants a set."""
        return values

    def _cells(self, values: pa.Array) -> pa.Array:
        def cell(value: str) -> str:
            return self._value(value, self.cell_escapes, self.longest_value) or NONE

        special = re.escape("".join(map(chr, self.cell_escapes)))
        values = mend(values, f"[{special}{_BREAK}]|^$", cell)
        if (pc.max(pc.binary_length(values)).as_py() or 0) > self.longest_value:
            values = map_labels(values, lambda value: self._cut(value, self.longest_value))
        return values

    def _opening(self, spans: Spans, names: pa.Array) -> pa.Array:
        parts: list[Part] = ["<", names]
        for name, values in spans.attributes.items():
            if pa.types.is_string(values.type):
                labels, index = coded(values)
                picked = Picked(map_labels(labels.fill_null(NONE), self._attribute), index)
            else:
                picked = small_numbers(np.asarray(values))
            parts.append(picked._replace(values=join(f' {name}="', picked.values, '"')))
        return join(*parts, ">\n")

    def _attribute(self, value: str) -> str:
        # Metadata hold a dozen values for a text of a hundred segments, and nearly all of them are plain.
        if len(value) * 4 <= self.longest_value and not _UNUSUAL.search(value):
            return value.strip(" ")
        return self._value(value, self.attribute_escapes, self.longest_value)

    def _document(self, document: DocumentRow) -> str:
        pairs = [("id", document.id), *self.metadata(document)]
        values = [(name, self._attribute(value)) for name, value in pairs]
        text = "".join([f' {name}="{value}"' for name, value in values])
        if len(text.encode()) > self.longest_line:
            share = self.longest_line // len(values) - 64
            text = "".join(f' {name}="{self._cut(value, share)}"' for name, value in values)
        return f"<{self.document_tag}{text}>\n"

    def _value(self, value: str, escapes: dict[int, str], limit: int) -> str:
        value, breaks = _BREAKS.subn(" ", value.encode(errors="replace").decode())
        self.tally.notes["tabs, line breaks and control characters in values became spaces"] += breaks
        return self._cut(unicodedata.normalize("NFC", value).strip(" ").translate(escapes), limit)

    def _cut(self, escaped: str, limit: int) -> str:
        data = escaped.encode()
        if len(data) <= limit:
            return escaped
        self.tally.notes["values longer than the engine allows were cut short"] += 1
        # Leave no half of an escape at the end.
        return (
            re.sub(r"&\w{0,4}$", "", data[: limit - len("…".encode())].decode(errors="ignore")).rstrip("\\")
            + "…"
        )
