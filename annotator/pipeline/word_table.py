"""The words met so far, kept so that a block needs no Python object for a word that has come before."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from annotator.arrays import Growing
from annotator.plumbing.hashing import distinct_numbers
from annotator.text.unknown.guessing import Guess

N_FAMILIES = 1 << 33


class Word(NamedTuple):
    token: str
    lemma: str | None
    tag: str | None
    foreign_odds: float | None = None
    is_retagged: bool = False
    """Whether the tag was put in place of the network's, so that UPOS and features must follow it."""
    is_settled: bool = False
    """Whether nothing may change it: it is from the user's dictionary, or the correction does not apply."""
    is_known: bool = True
    guesses: tuple[Guess, ...] = ()
    """What a name or an unknown word may be. Other words have none."""
    family: int = 0
    """The same for all words with guesses that begin with the same letters, and so may be forms of one."""


Fact = Callable[[Word], Any]
"""It is asked once of each word, and its answers are kept under it: so it must not be made anew each time."""

IS_RETAGGED: Fact = attrgetter("is_retagged")
IS_SETTLED: Fact = attrgetter("is_settled")


class WordTable:
    """It only grows. A word's id is its place in `words`."""

    def __init__(self) -> None:
        self.words: list[Word] = []
        # Rising keys, and each one's word. The last key is above any real one.
        self._keys, self._ids = np.array([np.iinfo(np.int64).max]), np.array([-1], np.int32)
        self._replacements: dict[Word, int] = {}
        self._facts: dict[Fact, Growing] = {}
        self._texts = {field: _GrowingStrings() for field in ("token", "lemma", "tag")}

    def ids(self, keys: np.ndarray, words_for: Callable[[np.ndarray], list[Word]]) -> np.ndarray:
        """The id of each key's word. `words_for` is given the keys that have none yet."""
        distinct, index = distinct_numbers(keys)
        order = np.argsort(distinct)
        rising = distinct[order]
        places = np.searchsorted(self._keys, rising)
        ids = np.empty(len(distinct), np.intp)
        ids[order] = self._ids[places]
        new = np.flatnonzero(self._keys[places] != rising)
        if len(new):
            ids[order[new]] = added = len(self.words) + np.arange(len(new))
            self.words += words_for(rising[new])
            self._keys, self._ids = (
                np.insert(self._keys, places[new], rising[new]),
                np.insert(self._ids, places[new], added),
            )
        return ids.take(index)

    def replacement_id(self, word: Word) -> int:
        """The id of a word that its neighbours put in another's place."""
        if word not in self._replacements:
            self.words.append(word)
            self._replacements[word] = len(self.words) - 1
        return self._replacements[word]

    def facts(self, fact: Fact, dtype: type) -> np.ndarray:
        if fact not in self._facts:
            self._facts[fact] = Growing(dtype)
        known = self._facts[fact]
        known.extend(np.fromiter(map(fact, self.words[len(known) :]), dtype))
        return known.array

    def texts(self, field: str) -> pa.Array:
        """Each word's token, lemma or tag, of a model that gives it."""
        known = self._texts[field]
        known.extend(list(map(attrgetter(field), self.words[len(known) :])))
        return known.array


@dataclass
class Words:
    """A block's segments."""

    table: WordTable
    ids: np.ndarray
    confidence: np.ndarray | None
    """Each segment's, in its tag."""

    def at(self, segments: np.ndarray | slice) -> list[Word]:
        return list(map(self.table.words.__getitem__, self.ids[segments].tolist()))

    def facts(self, fact: Fact, dtype: type = bool) -> np.ndarray:
        """The fact for each segment."""
        return self.table.facts(fact, dtype).take(self.ids)

    def replace(self, segment: int, word: Word) -> None:
        self.ids[segment] = self.table.replacement_id(word)


class _GrowingStrings:
    def __init__(self) -> None:
        self._offsets, self._bytes = Growing(np.int32), Growing(np.uint8)
        self._offsets.extend([0])

    def __len__(self) -> int:
        return len(self._offsets) - 1

    @property
    def array(self) -> pa.Array:
        buffers = [None, pa.py_buffer(self._offsets.array), pa.py_buffer(self._bytes.array)]
        return pa.Array.from_buffers(pa.string(), len(self), buffers)

    def extend(self, strings: list[str]) -> None:
        _, offsets, content = pa.array(strings, pa.string()).buffers()
        offsets = np.frombuffer(offsets, np.int32, len(strings) + 1)
        self._offsets.extend(offsets[1:] + len(self._bytes))
        self._bytes.extend(np.frombuffer(content, np.uint8, offsets[-1]))
