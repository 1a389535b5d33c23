"""What the two XML formats for search engines share."""

from collections.abc import Iterable

import pyarrow as pa

from annotator.exports.formats.base import ExportFormat
from annotator.exports.rendering.batches import TokenBatch
from annotator.plumbing.strings import Part, Rows, join, join_present, map_labels, mend, strings
from annotator.treebanks.formats import markup

# NLTK's NKJP reader deletes whatever looks like a name with this prefix, in the text too.
_PREFIX = "nkjp:"


class Xml(ExportFormat):
    is_folder = True

    def escape(self, value: str) -> str:
        self.tally.notes[markup.REPLACED] += markup.count_unwritable(value)
        return markup.escape(value).replace(_PREFIX, "nkjp&#58;")

    def escape_column(self, values: pa.Array) -> pa.Array:
        return mend(values, r'[&<>"\x00-\x1f\x{fffe}\x{ffff}]|' + _PREFIX, self.escape)

    def escape_labels(self, values: pa.Array) -> pa.Array:
        return map_labels(values, self.escape) if pa.types.is_string(values.type) else strings(values)

    def speakers(self, batch: TokenBatch, name: str = "speaker") -> Part:
        """An attribute for each paragraph that opens in the batch: empty where nobody speaks."""
        if "speaker" not in self.setup.layers:
            return ""
        return self.attribute_text([(name, self.escape_labels(batch.speakers_at(batch.paragraphs.first)))])

    def attribute_text(self, escaped: Iterable[tuple[str, pa.Array]]) -> pa.Array:
        """` name="value"` for each value that is not null."""
        return join_present(*(part for name, values in escaped for part in attribute(name, values)))


def attribute(name: str, escaped: pa.Array) -> list[Part]:
    return [join(f' {name}="', escaped, '"')]


def segment_ids(batch: TokenBatch, prefix: str, suffix: str = "") -> pa.Array:
    """Ids that are unique within a document: the sentence, a dot, the position."""
    return join(prefix, batch["sentence"], ".", batch["position"], suffix)


def numbered(batch: TokenBatch, column: str, rows: Rows, template: str) -> pa.Array:
    """A template for each row, with the paragraph's or sentence's number in place of each `{}`."""
    first, *rest = template.split("{}")
    numbers = strings(batch[column].take(rows))
    return join(first, *(part for text in rest for part in (numbers, text)))
