"""Known sentences with a model's answers on a CPU, against which a GPU is checked before it gets any work."""

from dataclasses import fields

import numpy as np

from annotator.arrays import offsets_of
from annotator.model.engine import LocalEngine
from annotator.model.features import Arrays, Featuriser
from annotator.model.folder import ModelFolder
from annotator.model.values import Inputs
from annotator.text.dictionary import Dictionary, NoDictionary
from annotator.text.document import Document
from annotator.text.parts import Part
from annotator.text.word_cache import WordCache

# Not from the training data, which may be private.
SENTENCES = (
    "Kot śpi na piecu.",
    "Czy Anna Kowalska wróciła już z Krakowa?",
    "Zgubiliśmy wczoraj klucze do starej piwnicy.",
    "W maju 2019 roku Sejm przyjął ustawę, która zmieniła zasady wyboru sędziów.",
    "Pociąg z Gdyni spóźnił się o 25 minut, więc ostatni odcinek przeszliśmy pieszo przez bukowy las.",
    "Stary rybak, którego spotkaliśmy po drodze, opowiadał, że Stefan Żeromski bywał w tych stronach, że o "
    "morzu napisał całą książkę i że dziś mało kto ją czyta, choć leży w każdej bibliotece.",
)
LEAST_AGREEMENT = 0.75
"""Rounding changes a few labels in a hundred, and a fault nearly all."""

_LABELS = ("begins", "tag", "rule", "upos", "spine", "likely_heads", "ud_likely_heads", "ne_ids")


def make_proof(folder: ModelFolder, engine: LocalEngine) -> Arrays:
    """The network's inputs and its labels. As numbers they outlast any change to the dictionary."""
    word_cache = WordCache(Dictionary() if folder.card.dictionary else NoDictionary())
    pieces = word_cache.cut([Part(Document("", text), 0, len(text), None) for text in SENTENCES])
    features = Featuriser(word_cache, folder.vocabulary, folder.load_tokenizer()).features(pieces)
    inputs = Inputs.of(features, offsets_of(np.bincount(pieces.part)))
    arrays = {item.name: getattr(inputs, item.name) for item in fields(Inputs)}
    arrays |= _labels(engine, inputs)
    return {name: np.ascontiguousarray(array) for name, array in arrays.items()}


def find_fault(engine: LocalEngine, proof: Arrays) -> str | None:
    """What the engine gets wrong."""
    inputs = Inputs(**{item.name: proof[item.name] for item in fields(Inputs)})
    for name, labels in _labels(engine, inputs).items():
        if name in proof and (share := np.mean(labels == proof[name])) < LEAST_AGREEMENT:
            return f"on the model's known sentences it gets {1 - share:.0%} of the output {name} wrong"
    return None


def _labels(engine: LocalEngine, inputs: Inputs) -> Arrays:
    """Each piece's first choice."""
    outputs = engine.run(inputs)
    found = {name: getattr(outputs, name) for name in _LABELS}
    return {name: array.reshape(len(array), -1)[:, 0] for name, array in found.items() if array is not None}
