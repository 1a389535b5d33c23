"""Sentences as people also type them, with the labels of the well-written ones."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from annotator.sentences.sentence import Sentence
from annotator.text.spelling.variants import STRIPPING
from annotator.training.job import Typing

_RETYPE: dict[Typing, Callable[[str], str]] = {
    "capitals": str.upper,
    "lower_case": str.lower,
    "no_diacritics": lambda form: form.translate(STRIPPING),
}


def copies(sentences: list[Sentence], shares: dict[Typing, float]) -> Iterator[Sentence]:
    random = np.random.default_rng(0)
    for typing, share in shares.items():
        retype = _RETYPE[typing]
        for index in np.flatnonzero(random.random(len(sentences)) < share).tolist():
            tokens = sentences[index].tokens
            yield replace(sentences[index], tokens=[replace(item, form=retype(item.form)) for item in tokens])
