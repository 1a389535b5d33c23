"""Gold sentences as stand-off TEI, through the export's own writer."""

from collections.abc import Iterator
from itertools import accumulate, groupby
from pathlib import Path

import pyarrow as pa

from annotator.columns import TOKENS
from annotator.exports.formats.base import Setup
from annotator.exports.formats.tei import Tei
from annotator.exports.rendering.batches import TokenBatch
from annotator.exports.survey import DocumentRow
from annotator.layers import columns_of
from annotator.sentences.sentence import Sentence
from annotator.treebanks.formats.registry import FORMATS

_COLUMNS = columns_of(*FORMATS["tei"].writer.holds)


def write_tei(sentences: list[Sentence], folder: Path) -> None:
    tokens = [token for sentence in sentences for token in sentence.tokens]
    layers = frozenset(name for name in _COLUMNS if any(getattr(token, name) is not None for token in tokens))
    writer = Tei(Setup("treebank", layers, {}, len(tokens), len(tokens)))
    writer.write(_batches(sentences), folder / "texts")
    writer.finish(folder, writer.tally)


def _batches(sentences: list[Sentence]) -> Iterator[TokenBatch]:
    numbered = zip(accumulate(sentence.starts_document for sentence in sentences), sentences, strict=True)
    for number, group in groupby(numbered, key=lambda pair: pair[0]):
        own = [sentence for _, sentence in group]
        id_ = own[0].document or str(number or 1)
        parts, rows, length, paragraph = [], [], 0, 0
        for ordinal, sentence in enumerate(own, 1):
            starts_paragraph = sentence.starts_paragraph or ordinal == 1
            paragraph += starts_paragraph
            text, spans = sentence.layout()
            parts.append("\n\n" * (starts_paragraph and ordinal > 1) + text + " ")
            start, length = length + len(parts[-1]) - len(text) - 1, length + len(parts[-1])
            for position, (token, (first, last)) in enumerate(zip(sentence.tokens, spans, strict=True), 1):
                place = {"doc_id": id_, "paragraph": paragraph, "sentence": ordinal, "position": position}
                extent = {"start": start + first, "end": start + last, "token": token.form}
                extent["space_after"] = token.space_after or position == len(spans)
                rows.append(place | extent | {name: getattr(token, name) for name in _COLUMNS})
        table = pa.RecordBatch.from_pylist(rows, TOKENS)
        yield TokenBatch(table, table[:0], table[:0], {id_: DocumentRow(id_, {}, "".join(parts))})
