"""The prepare stage: from text to sentences of pieces, and the network's input."""

from dataclasses import dataclass

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from annotator.model.features import Arrays, Featuriser
from annotator.model.folder import SPLITTER, TOKENIZER, ModelFolder
from annotator.model.splitter import Splitter
from annotator.text.dictionary import Analyser, Dictionary, NoDictionary
from annotator.text.lexicon import Lexicon, Pieces
from annotator.text.parts import Part

CACHE_CHARACTERS = 2_000_000
"""The lexicon starts afresh once its distinct chunks hold this many characters, which bounds its memory."""


@dataclass(slots=True)
class Block:
    """Prepared text. Only `inputs` travels to the network; the rest waits for its answer."""

    parts: list[Part]
    pieces: Pieces
    lexicon: Lexicon
    inputs: Arrays

    @property
    def offsets(self) -> np.ndarray:
        """Where each sentence starts among the pieces, and last their number."""
        return self.inputs["offsets"]


class Preparer:
    def __init__(self, folder: ModelFolder, analyser: Analyser | None = None) -> None:
        files = folder.card.files
        self._vocabulary = folder.vocabulary
        self._analyser = analyser or (Dictionary() if folder.card.dictionary else NoDictionary())
        self._tokenizer = Tokenizer.from_file(str(folder.path / TOKENIZER)) if TOKENIZER in files else None
        self._splitter = Splitter(load_file(folder.path / SPLITTER) if SPLITTER in files else None)
        self._featuriser = self._fresh_featuriser()

    def prepare(self, parts: list[Part]) -> Block:
        if self._featuriser.lexicon.n_characters > CACHE_CHARACTERS:
            self._featuriser = self._fresh_featuriser()
        lexicon = self._featuriser.lexicon
        pieces = lexicon.cut(parts)
        inputs = self._featuriser.features(pieces)
        inputs["offsets"] = self._splitter.split(pieces, inputs, lexicon.entries)
        return Block(parts, pieces, lexicon, inputs)

    def _fresh_featuriser(self) -> Featuriser:
        return Featuriser(Lexicon(self._analyser), self._vocabulary, self._tokenizer)
