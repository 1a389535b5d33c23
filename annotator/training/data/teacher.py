"""Distillation: a teacher model labels sentences through the pipeline, and the student learns from those."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from annotator.columns import TOKENS
from annotator.layers import COLUMNS, LAYERS, Layer, columns_of
from annotator.model.folder import ModelFolder
from annotator.model.local_engine import local_engine
from annotator.pipeline.annotator import Annotator
from annotator.plumbing.files import replacing
from annotator.sentences.sentence import Sentence
from annotator.sentences.table import starts_of, to_sentences, whole_sentences
from annotator.sentences.text import to_document
from annotator.text.document import Document
from annotator.training.data import texts
from annotator.training.data.corpora import Dataset
from annotator.training.data.guidance import forget_spines, guide
from annotator.training.data.hardest import hardest_sentences
from annotator.training.data.rivals import RivalFinder, TaughtSentence
from annotator.training.job import CorpusSettings

_PASSAGE_END = re.compile(r"\n\s*\n")


class Teacher:
    """Its labels are kept in `cache`, under the hash of model and text, for a resumed job to reuse."""

    def __init__(
        self, model: str, cache: Path, wanted: list[Layer] | None, device: str, threads: int
    ) -> None:
        self.folder = ModelFolder.find(model)
        self.layers: set[Layer] = {layer for layer in self.folder.card.layers if layer in COLUMNS} & set(
            wanted or LAYERS
        )
        self._cache, self._device, self._threads = cache, device, threads

    def label_text(self, corpus: CorpusSettings) -> Dataset:
        passages = [
            Document("", passage)
            for document in texts.documents(corpus.text)
            for passage in _PASSAGE_END.split(document.text)
        ]
        if corpus.max_characters:
            share = corpus.max_characters / max(1, sum(len(passage.text) for passage in passages))
            draws = np.random.default_rng(0).random(len(passages))
            passages = [passage for passage, draw in zip(passages, draws, strict=True) if draw < share]
        layers = self.layers & set(corpus.teacher_layers or LAYERS)
        if corpus.hardest:
            judge = ModelFolder.find(corpus.hardest.model)
            engine = local_engine(judge, self._device, self._threads)
            passages = hardest_sentences(
                passages, judge, engine, corpus.hardest.n_segments, for_entities="entities" in layers
            )
        sentences: list[Sentence] = list(self._sentences(passages, layers))
        return Dataset(corpus, sentences, layers, taught={self.folder.card.name: set(layers)})

    def complete(self, dataset: Dataset, layers: Iterable[Layer]) -> None:
        """Adds those of the layers that a gold corpus lacks, over its own segments."""
        if not (missing := (self.layers & set(layers)) - dataset.layers):
            return
        documents = [to_document(str(index), [sentence]) for index, sentence in enumerate(dataset.sentences)]
        is_guided = "dependencies" in missing and "ud" in self.layers & dataset.layers
        has_heads = "spines" in missing and "dependencies" in dataset.layers
        for labelled in self._sentences(documents, self.layers):
            gold = dataset.sentences[int(labelled.document or "")]
            if len(labelled.tokens) == len(gold.tokens):  # The pipeline splits an overlong sentence.
                if is_guided and None not in gold.column("ud_head"):
                    guide(labelled.tokens, gold.column("ud_head"))
                if has_heads:
                    forget_spines(labelled.tokens, gold.column("head"))
                for token, other in zip(gold.tokens, labelled.tokens, strict=True):
                    for field in columns_of(*missing):
                        setattr(token, field, getattr(other, field))
        dataset.layers |= missing
        dataset.taught.setdefault(self.folder.card.name, set()).update(missing)

    def _sentences(self, documents: list[Document], layers: set[Layer]) -> Iterator[TaughtSentence]:
        for rows in whole_sentences(pq.ParquetFile(self._labelled(documents)).iter_batches()):
            rivals = {name: np.asarray(rows[name]) for name in rows.column_names[len(TOKENS) :]}
            for start, sentence in zip(starts_of(rows), to_sentences(rows, columns_of(*layers)), strict=True):
                own = {name: values[start : start + len(sentence.tokens)] for name, values in rivals.items()}
                yield TaughtSentence(sentence.tokens, document=sentence.document, rivals=own)

    def _labelled(self, documents: list[Document]) -> Path:
        digest = hashlib.sha256(self.folder.hash.encode())
        for document in documents:
            digest.update(repr(document).encode())
        path = self._cache / f"taught-{digest.hexdigest()[:16]}.parquet"
        if not path.exists():
            engine = local_engine(self.folder, self._device, self._threads)
            finder = RivalFinder(engine, self.folder.vocabulary.labels)
            batches = [finder.with_rivals(rows) for rows in Annotator(self.folder, finder).stream(documents)]
            with replacing(path) as partial:
                pq.write_table(pa.Table.from_batches(batches, None if batches else TOKENS), partial)
        return path
