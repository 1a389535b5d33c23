"""The three stages joined: documents in, token table out."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path
from threading import Lock
from time import perf_counter
from typing import Any

import pyarrow as pa

from annotator.columns import TOKENS
from annotator.errors import UserError
from annotator.model.engine import Engine, LocalEngine
from annotator.model.folder import ModelFolder
from annotator.model.local_engine import local_engine
from annotator.model.values import Inputs
from annotator.pipeline.decode import Decoder, Numbering
from annotator.pipeline.overrides import checked_for
from annotator.pipeline.prepare import CACHE_CHARACTERS, Block, Preparer, analyser_for
from annotator.plumbing.memory import collector_paused
from annotator.text.document import Document
from annotator.text.parts import blocks
from annotator.text.user_analyser import UserAnalyser
from annotator.text.user_dictionary import UserDictionary

BLOCK_CHARACTERS = 200_000


class Annotator:
    """A loaded model. Threads may share it, and it is pickled as its folder's path.

    The entries of a user's `dictionary` win over the model.
    `correct=False` turns the dictionary's correction of lemmas and tags off, to measure what it gains.
    A model that `feeds_gpu` spends most of its own time on new words, so it keeps twice as many.
    """

    def __init__(
        self,
        folder: ModelFolder,
        engine: Engine,
        *,
        correct: bool = True,
        dictionary: UserDictionary | None = None,
        feeds_gpu: bool = False,
    ) -> None:
        self.folder = folder
        self.dictionary = None if dictionary is None else checked_for(folder, dictionary)
        self.seconds: dict[str, float] = defaultdict(float)
        """Wall time so far in `prepare`, `encode` and `decode`. With a remote engine, `encode` is waiting."""
        self._engine, self._correct = engine, correct
        self._lock = Lock()  # For the caches that the first and the last stage share.
        analyser = analyser_for(folder)
        if self.dictionary:
            analyser = UserAnalyser(analyser, self.dictionary)
        self._preparer = Preparer(folder, analyser, CACHE_CHARACTERS * (2 if feeds_gpu else 1))
        self._decoder = Decoder(folder.vocabulary, correct=correct)

    def annotate(self, texts: str | Iterable[str], ids: str | Iterable[str] | None = None) -> pa.Table:
        """The token table of one text or many. Without `ids`, documents are numbered from "1"."""
        documents = _documents(
            [texts] if isinstance(texts, str) else texts, [ids] if isinstance(ids, str) else ids
        )
        return pa.Table.from_batches(self.stream(documents), TOKENS)

    def stream(self, documents: Iterable[Document]) -> Iterator[pa.RecordBatch]:
        """The documents' rows in order, a block at a time, in memory that does not grow with their number."""
        waiting: deque[Block] = deque()

        def inputs() -> Iterator[Inputs]:
            for parts in blocks(documents, BLOCK_CHARACTERS):
                with self._lock, self._timing("prepare"), collector_paused():
                    waiting.append(self._preparer.prepare(parts))
                yield waiting[-1].inputs

        answers = self._engine.map(inputs())
        numbering = Numbering()
        while True:
            with self._timing("encode"):
                outputs = next(answers, None)
            if outputs is None:
                return
            with self._lock, self._timing("decode"), collector_paused():
                rows = self._decoder.decode(waiting.popleft(), outputs, numbering)
            del outputs  # It is large, and would stay while the next blocks are prepared.
            yield rows

    def __reduce__(self) -> tuple[Any, ...]:
        if not isinstance(engine := self._engine, LocalEngine):
            raise TypeError("only a model that runs in this process can be pickled")
        return _reload, (
            type(self),
            self.folder.path,
            self.folder.hash,
            str(engine.device),
            engine.threads,
            self._correct,
            self.dictionary.text if self.dictionary else None,
        )

    @contextmanager
    def _timing(self, stage: str) -> Iterator[None]:
        """The engine pulls its input, so `prepare` runs inside `encode`: time counted within is left out."""
        start, counted = perf_counter(), sum(self.seconds.values())
        yield
        self.seconds[stage] += perf_counter() - start - (sum(self.seconds.values()) - counted)


@lru_cache(maxsize=1)  # A pool of processes unpickles the model for every task.
def _reload(
    kind: type[Annotator],
    path: Path,
    model_hash: str,
    device: str,
    threads: int,
    correct: bool,
    words: str | None,
) -> Annotator:
    folder = ModelFolder.find(path)
    if folder.hash != model_hash:
        raise UserError(f"the model in {path} has changed since it was pickled")
    dictionary = UserDictionary.parse(words) if words else None
    return kind(folder, local_engine(folder, device, threads), correct=correct, dictionary=dictionary)


def _documents(texts: Iterable[object], ids: Iterable[object] | None) -> Iterator[Document]:
    missing = object()
    pairs = enumerate(texts, 1) if ids is None else zip_longest(ids, texts, fillvalue=missing)
    for doc_id, text in pairs:
        if doc_id is missing or text is missing:
            raise ValueError(
                f"give one id for each text: there are {'fewer' if doc_id is missing else 'more'} ids"
            )
        if not isinstance(text, str):
            raise TypeError(f"document {doc_id} is of type {type(text).__name__}, not str")
        yield Document(str(doc_id), text)
