"""Gold sentences as stand-off TEI, through the export's own writer."""

from collections.abc import Iterator
from itertools import accumulate, groupby
from pathlib import Path

from annotator.exports.formats.base import Setup
from annotator.exports.formats.tei import Tei
from annotator.exports.rendering.batches import TokenBatch
from annotator.exports.survey import DocumentRow
from annotator.layers import columns_of
from annotator.sentences.sentence import Sentence
from annotator.sentences.table import to_rows
from annotator.sentences.text import to_document
from annotator.treebanks.formats.nkjp import TEI

_COLUMNS = columns_of(*TEI.holds)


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
        document = to_document(id_, own)
        rows = to_rows(own, document)
        yield TokenBatch(rows, rows[:0], rows[:0], {id_: DocumentRow(id_, {}, document.text)})
