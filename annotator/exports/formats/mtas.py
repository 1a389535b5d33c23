"""The TEI export's part for MTAS, which reads one file for a text and follows no pointer to another."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa

from annotator.exports.formats.markup import Xml, attribute, segment_ids
from annotator.exports.rendering import attributes
from annotator.exports.rendering.batches import TokenBatch
from annotator.exports.rendering.spans import Spans
from annotator.plumbing.strings import Rows, Written, join, join_groups
from annotator.treebanks.formats.markup import DECLARATION

FILE = "morph.xml"

# MTAS can split an element's text into several values, and not an attribute.
_ELEMENTS = ("word", *attributes.SETS)

# Names that users of Polish corpora know, beside our own.
_ALIASES = {"orth": "word", "base": "lemma"}


def sentences(
    format_: Xml, batch: TokenBatch, stretches: Spans | None, named: Spans
) -> list[tuple[Rows, pa.Array | str]]:
    """Segments inside their constituents, and then entities, which may cross those, as lists of segments."""
    ids = segment_ids(batch, "t")
    values, wanted = (
        attributes.Attributes(batch, format_.escape_column),
        attributes.names(format_.setup.layers),
    )
    own = values.text([name for name in wanted if name not in _ELEMENTS], attribute)
    children = values.text(
        [name for name in wanted if name in _ELEMENTS],
        lambda name, text: [join(f"<{name}>", text, f"</{name}>")],
    )
    words = join('<w xml:id="', ids, '"', own, ">", children, "</w>\n")
    found: list[tuple[Rows, pa.Array | str]] = [(batch.rows, words)]
    if stretches:
        own = format_.attribute_text(
            (name, format_.escape_labels(values)) for name, values in stretches.attributes.items()
        )
        found = [(stretches.first, join("<phr", own, ">\n")), *found, (stretches.last, "</phr>\n")]
    lengths = named.last - named.first + 1
    starts = np.cumsum(lengths) - lengths
    rows = np.arange(lengths.sum()) + np.repeat(named.first - starts, lengths)
    pointers = join_groups(join('<ptr target="', ids.take(rows), '"/>'), starts)
    own = format_.attribute_text(
        (name, format_.escape_labels(values)) for name, values in named.attributes.items()
    )
    names = join("<name", own, ">", pointers, "</name>\n")
    return [*found, (batch.sentence_last[named.first], names)]


def count(written: Written) -> dict[str, int]:
    return {
        "documents": written.starting("<TEI>"),
        "paragraphs": written.starting("<p "),
        "sentences": written.starting("<s "),
        "segments": written.starting("<w "),
        "constituents": written.ending(' piece="1">'),
        "entities": written.starting("<name "),
    }


def mapping(layers: Collection[str]) -> str:
    """The configuration of the TEI parser in IPI PAN's fork of MTAS."""
    names = attributes.names(layers)
    mappings = [_mapping("wordAnnotation", "word", "orth_lc", '<item type="text" filter="lowercase"/>')]
    for prefix, name in (dict(zip(names, names, strict=True)) | _ALIASES).items():
        if name == "word":
            mappings.append(_mapping("wordAnnotation", name, prefix, '<item type="text"/>'))
        elif name in attributes.SETS:
            mappings.append(_mapping("wordAnnotation", name, prefix, '<item type="textSplit" value="|"/>'))
        elif name in names:
            mappings.append(_from_attribute("word", "w", prefix, name))
    mappings += [_mapping("group", name, name, "") for name in ("p", "s")]
    mappings.append(_from_attribute("group", "phr", "c", "cat"))
    mappings += [_from_attribute("group", "phr", f"c.{name}", name) for name in ("rel", "id", "piece")]
    mappings.append(_from_attribute("relation", "name", "ne", "type"))
    mappings += [_from_attribute("relation", "name", f"ne.{name}", name) for name in ("base", "derived")]
    if "speaker" in layers:
        mappings.append(_from_attribute("group", "p", "p.speaker", "speaker"))
    return f"""{DECLARATION}<mtas>
<index>
  <payload index="false"/>
  <offset index="false"/>
  <realoffset index="false"/>
  <parent index="true"/>
</index>
<parser name="mtas.analysis.parser.MtasIpiTEIParser">
<autorepair value="true"/>
<makeunique value="false"/>
<references>
  <reference name="ptr" ref="target"/>
</references>
<mappings>
{"".join(mappings)}</mappings>
</parser>
</mtas>
"""


def _from_attribute(kind: str, element: str, prefix: str, name: str) -> str:
    item = f'<item type="attribute" name="{name}"/>'
    return _mapping(kind, element, prefix, item, f"    <condition>{item}</condition>\n")


def _mapping(kind: str, element: str, prefix: str, value: str, condition: str = "") -> str:
    return (
        f'  <mapping type="{kind}" name="{element}">\n'
        '    <token type="string" offset="false" realoffset="false" parent="false">\n'
        f'      <pre><item type="string" value="{prefix}"/></pre><post>{value}</post>\n'
        f"    </token>\n{condition}  </mapping>\n"
    )
