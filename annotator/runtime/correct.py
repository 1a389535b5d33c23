"""Taking a file of corrections into a corpus."""

from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pyarrow as pa

from annotator.columns import TOKENS
from annotator.corpus.correcting.store import Corrections
from annotator.corpus.correcting.taking import Taken, Taker
from annotator.corpus.making import with_layers
from annotator.corpus.reader import Corpus
from annotator.corpus.records import ModelIdentity
from annotator.corpus.removing.rewriting import Rewriter
from annotator.corpus.storage import Storage
from annotator.errors import UserError
from annotator.model.base_encoder import require_base_encoder
from annotator.model.local_engine import local_engine
from annotator.pipeline.annotator import Annotator
from annotator.plumbing.progress import Display
from annotator.runtime.job import find_makers, take_over
from annotator.runtime.makers import Makers
from annotator.runtime.passes import Passes
from annotator.runtime.settings import AnnotationJob
from annotator.sentences.sentence import Sentence
from annotator.sentences.table import to_sentences
from annotator.text.document import Document, Span


@dataclass(frozen=True)
class Corrected:
    taken: Taken
    faults: list[str]


def correct_corpus(storage: Storage, path: Path, display: Display, *, take_all: bool = False) -> Corrected:
    """The shards are marked as outdated first. So once the corrections are stored, any job puts them in."""
    corpus, job = Corpus(storage), AnnotationJob()
    with ExitStack() as stack:
        makers, run = find_makers(stack, storage), take_over(stack, storage, job, "correct", display)
        plan, removals = corpus.plan, corpus.removals
        if plan.format == 1:
            raise UserError(
                f"{storage} has format 1, which holds no corrections: run `annotator update` on it first"
            )
        if not (plan.model and plan.is_settled):
            raise UserError(
                f"the job in {storage} has not read all its inputs: repeat its `annotator run` first"
            )
        Rewriter(run.writer, plan, removals).rewrite()
        passes = Passes(stack, run, plan, removals, job, display, makers)
        passes.survey()
        passes.rewrite()
        corrections = Corrections(storage)
        taken = Taker(corpus, corrections, _Models(plan.model, makers).annotate, take_all=take_all).take(path)
        if taken.added:
            passes.outdate(taken.shards)
            corrections.replace(run.writer, taken.dropped, taken.added)
            passes.rewrite()
    return Corrected(taken, passes.done.faults)


class _Models:
    """A corpus's models, in this process. They are loaded only if a sentence needs them."""

    def __init__(self, model: ModelIdentity, makers: Makers) -> None:
        self._model, self._makers = model, makers
        self._annotator = cache(self._load)

    def annotate(self, document: Document, spans: list[Span]) -> Sentence:
        start, end = spans[0][0], spans[-1][1]
        shifted = [(first - start, last - start) for first, last in spans]
        alone = Document(document.id, document.text[start:end], [shifted], lines=document.lines)
        rows = pa.Table.from_batches(self._annotator(self._model.base).stream([alone]), TOKENS)
        for maker in set(self._model.layers.values()):
            layers = [layer for layer, own in self._model.layers.items() if own == maker]
            rows = with_layers(rows, [alone], layers, self._annotator(maker).stream)
        sentence, *more = to_sentences(rows)
        if more or len(sentence.tokens) != len(spans):
            raise ValueError("the model can't take so long a sentence: fill in all its layers, or divide it")
        return sentence

    def _load(self, maker: ModelIdentity) -> Annotator:
        folder = self._makers.usable_folder(maker)
        require_base_encoder(folder.card)
        return Annotator(folder, local_engine(folder, "cpu"), dictionary=self._makers.dictionary(maker))
