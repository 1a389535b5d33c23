"""BlackLab: XML with stand-off relations and spans, and the configuration that indexes it."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import yaml

from annotator.exports.formats.base import Tally
from annotator.exports.formats.markup import Xml, attribute, numbered, segment_ids
from annotator.exports.rendering import attributes
from annotator.exports.rendering.batches import TokenBatch
from annotator.exports.rendering.spans import SPAN_ATTRIBUTES, Constituents, Spans, entities
from annotator.exports.survey import DocumentRow
from annotator.plumbing.output import create, write_text
from annotator.plumbing.strings import Lines, Text, Written, join, only
from annotator.treebanks.formats.markup import DECLARATION

# BlackLab holds a whole file in memory as a tree, so a shard is cut between documents at about this size.
FILE_BYTES = 16 << 20

# Each relation class, and the prefix of its columns.
_SCHEMES = {"dep": "", "ud": "ud_"}
_END = b"</doc>\n"


class BlackLab(Xml):
    options = ("name",)

    def write(self, batches: Iterable[TokenBatch], stem: Path) -> None:
        texts = self._texts(batches)
        for number, first in enumerate(texts, 1):
            with create(stem.with_name(f"{stem.stem}-{number:04d}.xml")) as file:
                file.write(f"{DECLARATION}<corpus>\n".encode())
                for text in chain([first], texts):
                    file.write(text)
                    if file.tell() >= FILE_BYTES and text[-len(_END) :] == _END:
                        break
                file.write(b"</corpus>\n")

    def _texts(self, batches: Iterable[TokenBatch]) -> Iterator[Text]:
        for batch in batches:
            texts = self._lines(batch).split(batch.document_runs)
            self.counted(b"".join(texts))
            yield from texts

    def _lines(self, batch: TokenBatch) -> Lines:
        documents, paragraphs, sentences = batch.documents, batch.paragraphs, batch.sentences
        ids = segment_ids(batch, "t")
        lines = Lines()
        lines.add(documents.first, list(map(self._document, batch.documents_at(documents.first))))
        lines.add(
            paragraphs.first,
            join(numbered(batch, "paragraph", paragraphs.first, '<p n="{}"'), self.speakers(batch), ">\n"),
        )
        lines.add(sentences.first, numbered(batch, "sentence", sentences.first, '<s n="{}">\n'))
        spaces = only(batch["space_after"], "<space> </space>").fill_null("")
        values = attributes.Attributes(batch, self.escape_column)
        word, *others = attributes.names(self.setup.layers)
        words, own = values.text([word], lambda _, text: [text]), values.text(others, attribute)
        lines.add(batch.rows, join('<w id="', ids, '"', own, ">", words, "</w>", spaces, "\n"))
        for element, prefix in _SCHEMES.items():
            if f"{prefix}head" in self.setup.layers:
                heads = batch.head_rows(f"{prefix}head")
                # BlackLab wants the root's relation to have an empty source.
                sources = only(heads >= 0, ids.take(np.maximum(heads, 0))).fill_null("")
                labels = self.escape_labels(batch[f"{prefix}relation"].fill_null("dep"))
                links = join(f'<{element} from="', sources, '" to="', ids, '" rel="', labels, '"/>\n')
                lines.add(batch.sentence_last, links)
        if {"head", "spine"} <= self.setup.layers:
            self._add_spans(lines, batch, ids, "c", Constituents(batch).stretches())
        self._add_spans(lines, batch, ids, "ne", entities(batch))
        lines.add(sentences.last, "</s>\n")
        lines.add(paragraphs.last, "</p>\n")
        lines.add(documents.last, "</text>\n</doc>\n")
        return lines

    def _add_spans(self, lines: Lines, batch: TokenBatch, ids: pa.Array, element: str, spans: Spans) -> None:
        own = self.attribute_text(
            (name, self.escape_labels(values)) for name, values in spans.attributes.items()
        )
        tags = join(
            f'<{element} from="', ids.take(spans.first), '" to="', ids.take(spans.last), '"', own, "/>\n"
        )
        lines.add(batch.sentence_last[spans.first], tags)

    def _document(self, document: DocumentRow) -> str:
        fields = [("id", document.id), *self.metadata(document)]
        metadata = "".join(f'<meta name="{name}">{self.escape(value)}</meta>\n' for name, value in fields)
        return f"<doc>\n<metadata>\n{metadata}</metadata>\n<text>\n"

    def count(self, written: Written) -> dict[str, int]:
        return {
            "documents": written.starting("<doc>"),
            "paragraphs": written.starting("<p "),
            "sentences": written.starting("<s "),
            "segments": written.starting("<w "),
            "constituents": written.ending(' piece="1"/>'),
            "entities": written.starting("<ne "),
        }

    def finish(self, folder: Path, tally: Tally) -> None:
        text = yaml.safe_dump(self._configuration(), sort_keys=False, width=110)
        write_text(folder / f"{self.setup.name}.blf.yaml", text)

    def _configuration(self) -> dict[str, Any]:
        layers = self.setup.layers
        annotations = []
        for name in attributes.names(layers):
            path = (
                "."
                if name == "word"
                else f"tokenize(@{name}, '[|]')"
                if name in attributes.SETS
                else f"@{name}"
            )
            annotation: dict[str, Any] = {"name": name, "valuePath": path}
            if name in ("word", "lemma", "head_lemma", "ud_head_lemma"):
                annotation["sensitivity"] = "sensitive_insensitive"
            annotations.append(annotation)
        standoff: list[dict[str, Any]] = [
            {"path": f".//{element}", "type": "relation", "relationClass": element}
            | {"valuePath": "@rel", "sourcePath": "@from", "targetPath": "@to"}
            for element, prefix in _SCHEMES.items()
            if f"{prefix}head" in layers
        ]
        standoff += [
            {"path": f".//{element}", "type": "span", "valuePath": "name()"}
            | {"spanStartPath": "@from", "spanEndPath": "@to", "spanEndIsInclusive": True}
            | {"annotations": [{"name": name, "valuePath": f"@{name}"} for name in own]}
            for element, own in SPAN_ATTRIBUTES.items()
        ]
        contents = {
            "containerPath": "text",
            "wordPath": ".//w",
            "tokenIdPath": "@id",
            "punctPath": ".//space",
            "annotations": annotations,
            "inlineTags": [{"path": ".//p"}, {"path": ".//s"}],
            "standoffAnnotations": standoff,
        }
        fields = [{"name": "id", "valuePath": "meta[@name = 'id']", "type": "untokenized"}]
        fields += [
            {"name": name, "valuePath": f"meta[@name = '{name}']"} for name in self.setup.fields.values()
        ]
        return {
            "processor": "saxon",
            "documentPath": "//doc",
            "annotatedFields": {"contents": contents},
            "metadata": {"containerPath": "metadata", "fields": fields},
            "corpusConfig": {"displayName": self.setup.name, "specialFields": {"pidField": "id"}},
        }
