"""The three stages joined: documents in, token table out."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from time import perf_counter

import pyarrow as pa

from annotator.columns import TOKENS
from annotator.model.engine import Engine
from annotator.model.features import Arrays
from annotator.model.folder import ModelFolder
from annotator.pipeline.decode import Decoder, Numbering
from annotator.pipeline.prepare import Block, Preparer
from annotator.text.document import Document
from annotator.text.parts import blocks

BLOCK_CHARACTERS = 200_000


class Annotator:
    """A loaded model. Use it from one thread at a time.

    `correct=False` turns the dictionary's correction of lemmas and tags off, to measure what it gains.
    """

    def __init__(self, folder: ModelFolder, engine: Engine, *, correct: bool = True) -> None:
        self.folder = folder
        self.seconds: dict[str, float] = defaultdict(float)
        """Wall time so far in `prepare`, `encode` and `decode`. With a remote engine, `encode` is waiting."""
        self._engine = engine
        self._preparer = Preparer(folder)
        self._decoder = Decoder(folder.vocabulary, correct=correct)

    def annotate(self, texts: str | Iterable[str], ids: Iterable[str] | None = None) -> pa.Table:
        """The token table of one text or many. Without `ids`, documents are numbered from "1"."""
        if isinstance(texts, str):
            texts = [texts]
        pairs = zip(count(1) if ids is None else ids, texts, strict=ids is not None)
        documents = (_document(doc_id, text) for doc_id, text in pairs)
        return pa.Table.from_batches(self.stream(documents), TOKENS)

    def stream(self, documents: Iterable[Document]) -> Iterator[pa.RecordBatch]:
        """The documents' rows in order, a block at a time, in memory that does not grow with their number."""
        waiting: deque[Block] = deque()

        def inputs() -> Iterator[Arrays]:
            for parts in blocks(documents, BLOCK_CHARACTERS):
                with self._timing("prepare"):
                    waiting.append(self._preparer.prepare(parts))
                yield waiting[-1].inputs

        answers = self._engine.map(inputs())
        numbering = Numbering()
        while True:
            with self._timing("encode"):
                outputs = next(answers, None)
            if outputs is None:
                return
            with self._timing("decode"):
                rows = self._decoder.decode(waiting.popleft(), outputs, numbering)
            yield rows

    @contextmanager
    def _timing(self, stage: str) -> Iterator[None]:
        """The engine pulls its input, so `prepare` runs inside `encode`: time counted within is left out."""
        start, counted = perf_counter(), sum(self.seconds.values())
        yield
        self.seconds[stage] += perf_counter() - start - (sum(self.seconds.values()) - counted)


def _document(doc_id: object, text: object) -> Document:
    if not isinstance(text, str):
        raise TypeError(f"document {doc_id} is of type {type(text).__name__}, not str")
    return Document(str(doc_id), text)
