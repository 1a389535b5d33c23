"""Predictions from a model, a corpus folder or a CoNLL-U file."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from annotator.corpus.reader import Corpus
from annotator.errors import UserError
from annotator.evaluation.annotation import Annotation, visible, visible_offsets
from annotator.evaluation.gold import Gold
from annotator.layers import COLUMNS, PARTS, columns_of
from annotator.sentences.table import to_sentences, whole_sentences
from annotator.treebanks.reading import Scheme, read_treebank

if TYPE_CHECKING:
    from annotator.pipeline.annotator import Annotator


def predict(model: "Annotator", gold: Gold, *, gold_segments: bool) -> Annotation:
    if gold_segments and not gold.annotation.sentences:
        raise UserError(f"{gold.path} has no gold segments: score it from raw text")
    documents = [
        document if gold_segments else replace(document, sentences=None) for document in gold.documents
    ]
    texts = {document.id: document.text for document in documents}
    return _from_rows(texts, model.stream(documents), gold, polish=bool(model.folder.card.dictionary))


def read_predictions(path: str | Path, gold: Gold, *, scheme: Scheme | None = None) -> Annotation:
    """A corpus folder or a CoNLL-U file, which must hold the gold's text in the gold's order."""
    if Path(path).is_dir() or "://" in str(path):
        corpus = Corpus.open(path)
        tables = (shard.read("documents", ["doc_id", "text"]) for shard in corpus.shards)
        texts = {row["doc_id"]: row["text"] for table in tables for row in table.to_pylist()}
        _check_text(visible("".join(texts.values())), gold, path)
        batches = (batch for shard in corpus.shards for batch in shard.batches("tokens"))
        return _from_rows(
            texts, batches, gold, polish=bool(corpus.plan.model and corpus.plan.model.dictionary)
        )
    annotation = Annotation.of(read_treebank(path, scheme=scheme), str(path))
    _check_text(annotation.characters, gold, path)
    return annotation


def _check_text(characters: str, gold: Gold, path: str | Path) -> None:
    expected = gold.annotation.characters
    if characters != expected:
        same = next(index for index, (a, b) in enumerate(zip_longest(characters, expected)) if a != b)
        ours, theirs = (
            unicodedata.normalize("NFC", text[max(same - 15, 0) : same + 15])
            for text in (characters, expected)
        )
        where = next((each.place for each in gold.annotation.sentences if each.span[1] > same), gold.path)
        raise UserError(
            f"{path} does not hold the gold's text: spaces aside, it has {ours!r} for {theirs!r} ({where})"
        )


def _columns_to_score(gold: Gold) -> list[str]:
    layers = [layer for layer, (first, *_) in COLUMNS.items() if gold.annotation.has(first)]
    if "dependencies" in layers and "spines" not in layers:  # The gold's spines can be derived.
        layers.append("spines")
    for_base_forms = ["lemma", "tag", "head"] if gold.annotation.names else []
    return [
        "normal",
        *for_base_forms,
        *columns_of(*layers),
        *filter(None, (PARTS[layer].confidence for layer in layers)),
    ]


def _from_rows(
    texts: Mapping[str, str], batches: Iterable[pa.RecordBatch], gold: Gold, *, polish: bool
) -> Annotation:
    """Rows of the token table, for texts that together are the gold's."""
    columns = _columns_to_score(gold)
    annotation = Annotation(gold.annotation.characters, polish=polish)
    remaining = iter(texts.items())
    document, offsets = None, [0]
    for rows in whole_sentences(batches):
        for sentence in to_sentences(rows, columns):
            while document != sentence.document:  # An empty document has no rows.
                document, text = next(remaining)
                offsets = visible_offsets(text, offsets[-1])
            for token in sentence.tokens:
                token.start, token.end = offsets[token.start], offsets[token.end]
            annotation.sentences.append(sentence)
    return annotation
