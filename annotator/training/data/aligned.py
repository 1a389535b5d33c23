"""Lines gold tokens up with the pieces that the network sees."""

from dataclasses import dataclass, fields

import numpy as np

from annotator.arrays import offsets_of
from annotator.model.splitter import MAX_SENTENCE
from annotator.sentences.sentence import Sentence, Token
from annotator.text.document import Document
from annotator.text.parts import Part
from annotator.text.word_cache import BEGINS, Pieces, WordCache
from annotator.training.data.corpora import Dataset


@dataclass
class Aligned:
    """A dataset's usable sentences. Token `i` of `tokens` starts at piece `firsts[i]`."""

    dataset: Dataset
    sentences: list[Sentence]
    pieces: Pieces
    offsets: np.ndarray
    tokens: list[Token]
    firsts: np.ndarray
    forms: list[str]
    """Each token's normal spelling, which is what a lemma rule is applied to."""
    n_skipped: int
    """Sentences too long for the pipeline, or with a token that has no visible character."""


def align(dataset: Dataset, word_cache: WordCache) -> Aligned:
    parts = []
    for sentence in dataset.sentences:
        text, spans = sentence.layout()
        parts.append(Part(Document("", text), 0, len(text), [spans]))
    pieces = word_cache.cut(parts)
    lengths = np.bincount(pieces.part, minlength=len(parts))
    n_segments = np.bincount(pieces.part[pieces.given_segment == BEGINS], minlength=len(parts))
    usable = (n_segments == [len(sentence.tokens) for sentence in dataset.sentences]) & (
        lengths <= MAX_SENTENCE
    )
    usable &= lengths > 0
    kept = usable[pieces.part]
    pieces = Pieces(*(getattr(pieces, field.name)[kept] for field in fields(pieces)))
    sentences = [sentence for sentence, keep in zip(dataset.sentences, usable, strict=True) if keep]
    firsts = np.flatnonzero(pieces.given_segment == BEGINS)
    return Aligned(
        dataset=dataset,
        sentences=sentences,
        pieces=pieces,
        offsets=offsets_of(lengths[usable]),
        tokens=[token for sentence in sentences for token in sentence.tokens],
        firsts=firsts,
        forms=_forms(pieces, firsts, word_cache),
        n_skipped=len(parts) - len(sentences),
    )


def _forms(pieces: Pieces, firsts: np.ndarray, word_cache: WordCache) -> list[str]:
    forms = [word_cache.entries[entry].form for entry in pieces.entry[firsts].tolist()]
    ends = np.append(firsts[1:], len(pieces))
    for token in np.flatnonzero(ends - firsts > 1).tolist():
        forms[token] = word_cache.segment_form(pieces, slice(firsts[token], ends[token]))
    return forms
