"""The prepare stage: from text to sentences of pieces, and the network's input."""

from dataclasses import dataclass

import numpy as np
from safetensors.numpy import load_file

from annotator.model.features import Featuriser
from annotator.model.folder import SPLITTER, ModelFolder
from annotator.model.splitter import Splitter
from annotator.model.values import Inputs
from annotator.text.dictionary import Analyser, Dictionary, NoDictionary
from annotator.text.parts import Part
from annotator.text.unknown.attached import AttachedEndings
from annotator.text.word_cache import Pieces, WordCache

CACHE_CHARACTERS = 1_000_000
"""The word cache starts afresh once its distinct chunks hold this many characters, to bound its memory."""


@dataclass(slots=True)
class Block:
    """Prepared text. Only `inputs` travels to the network; the rest waits for its answer."""

    parts: list[Part]
    pieces: Pieces
    word_cache: WordCache
    inputs: Inputs

    @property
    def offsets(self) -> np.ndarray:
        """Where each sentence starts among the pieces, and last their number."""
        return self.inputs.offsets


def analyser_for(folder: ModelFolder) -> Analyser:
    return AttachedEndings(Dictionary()) if folder.card.dictionary else NoDictionary()


class Preparer:
    def __init__(
        self, folder: ModelFolder, analyser: Analyser | None = None, cache_characters: int = CACHE_CHARACTERS
    ) -> None:
        self._vocabulary, self._cache_characters = folder.vocabulary, cache_characters
        self._analyser = analyser or analyser_for(folder)
        self._tokenizer = folder.load_tokenizer()
        weights = load_file(folder.path / SPLITTER) if SPLITTER in folder.card.files else None
        self._splitter = Splitter(weights, self._vocabulary.flags)
        self._featuriser = self._fresh_featuriser()

    def prepare(self, parts: list[Part]) -> Block:
        if self._featuriser.word_cache.n_characters > self._cache_characters:
            self._featuriser = self._fresh_featuriser()
        word_cache = self._featuriser.word_cache
        pieces = word_cache.cut(parts)
        features = self._featuriser.features(pieces)
        offsets = self._splitter.split(parts, pieces, features, word_cache.entries)
        return Block(parts, pieces, word_cache, Inputs.of(features, offsets))

    def _fresh_featuriser(self) -> Featuriser:
        return Featuriser(WordCache(self._analyser), self._vocabulary, self._tokenizer)
