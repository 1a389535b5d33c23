"""What the network is told about a piece: its spelling, its subwords and the dictionary's view of it."""

import re
from functools import cache, lru_cache
from itertools import chain, repeat
from operator import itemgetter

import numpy as np
from tokenizers import Tokenizer

from annotator.arrays import Growing, distinct, offsets_of, ranges
from annotator.kernels.preparing import StringTable
from annotator.model.subwords import Subwords
from annotator.model.values import Features
from annotator.model.vocabulary import Vocabulary
from annotator.text.dictionary import Analysis, Reading
from annotator.text.pieces import Entry
from annotator.text.tagset import CASES, GENDERS, NUMBERS
from annotator.text.word_cache import Pieces, WordCache

Arrays = dict[str, np.ndarray]

N_WORD_SLOTS = 3
"""The first lexical features are the word and two lemmas; affixes and the shape follow."""
N_SLOTS = 8
SHAPE_SLOT = 7
MAX_CANDIDATES = 48

# How the dictionary offers a tag. The network learns a bonus for each way.
NOT_OFFERED, COMMON, MARGINAL, OF_LONGER = range(4)

_ENTRIES_AT_ONCE = 500
"""So few that they stay in the processor's cache from one step to the next."""
_DIGITS = str.maketrans("123456789", "000000000")
_READING = itemgetter(1)
_LONG_RUN = re.compile(r"(.)\1\1+")

Signature = tuple[frozenset[Reading], frozenset[Reading]]


def lexical_features(entry: Entry) -> tuple[str, ...]:
    """The names of a piece's `N_SLOTS` lexical features. An empty name fills an unused slot."""
    form, analyses, longer = entry
    lemmas = _ranked_lemmas(analyses + longer)
    word = form.lower()
    if not form.isalpha():
        word = word.translate(_DIGITS)
        lemmas = [*dict.fromkeys([lemma.translate(_DIGITS) for lemma in lemmas]), ""]
    affixes = ("s=" + word[-2:], "t=" + word[-3:], "u=" + word[-4:], "p=" + word[:3])
    return ("w=" + word, lemmas[0], lemmas[1], *affixes, "f=" + _shape(form))


def commonness(vocabulary: Vocabulary) -> dict[str, int]:
    """The model's words, with higher numbers for the commoner ones."""
    return {name[2:]: rank for rank, name in enumerate(reversed(vocabulary.features), 1) if name[:2] == "w="}


def _ranked_lemmas(analyses: tuple[Analysis, ...]) -> list[str]:
    """The features of the distinct lemmas, the plainest first, and two empty ones."""
    if len(dict(analyses)) == 1:  # As for most words.
        return ["l=" + analyses[0].lemma, "", ""]
    ranked = sorted({(reading.rank, len(lemma), lemma) for lemma, reading in analyses})
    return [*dict.fromkeys(["l=" + lemma for _, _, lemma in ranked]), "", ""]


def _shape(form: str) -> str:
    if form.isalpha() and len(form) > 2 and form[1:].islower():
        return "Xxx" if form[0].isupper() else "xx"
    kinds = ("X" if c.isupper() else "x" if c.isalpha() else "0" if c.isdigit() else c for c in form[:24])
    shape = "".join(kinds)
    return shape if form.isdigit() else _LONG_RUN.sub(r"\1\1", shape)


def signature(entry: Entry) -> Signature:
    """Pieces with one signature have the same flags and candidate tags."""
    return frozenset(map(_READING, entry.analyses)), frozenset(map(_READING, entry.longer))


def flags_of(readings: Signature) -> set[str]:
    own, longer = readings
    return set().union(*map(_reading_flags, own), ["longer " + _word_class(reading) for reading in longer])


def _word_class(reading: Reading) -> str:
    return reading.tags[0].partition(":")[0]


@lru_cache(maxsize=1 << 13)
def _reading_flags(reading: Reading) -> frozenset[str]:
    if reading.rank == 2:
        return frozenset(["known", "marginal " + _word_class(reading)])
    return frozenset(["known"]).union(
        *map(_tag_flags, reading.tags), ["name " + name for name in reading.names]
    )


@cache
def _tag_flags(tag: str) -> frozenset[str]:
    """A tag's parts, and the pairs of them that agreement and government depend on."""
    word_class, *values = tag.split(":")
    number, case, gender = (next(iter(group & set(values)), "") for group in (NUMBERS, CASES, GENDERS))
    pairs = [(number, case), (number, gender), (case, gender)]
    if word_class in ("subst", "adj", "prep", "num"):
        pairs.append((word_class, case))
    return frozenset(
        [word_class, *values, *(f"{first}:{second}" for first, second in pairs if first and second)]
    )


class Featuriser:
    """Numbers the features of a word cache's entries, each once, and gathers them for blocks of pieces."""

    def __init__(self, word_cache: WordCache, vocabulary: Vocabulary, tokenizer: Tokenizer | None) -> None:
        self.word_cache = word_cache
        self._subword_splitter = Subwords(tokenizer)
        self._feature_ids = StringTable()
        self._feature_ids.extend(vocabulary.features)
        self._flag_ids = {name: index for index, name in enumerate(vocabulary.flags)}
        self._tag_ids = {name: index for index, name in enumerate(vocabulary.labels.get("tag", []))}
        self._signature_ids: dict[Signature, int] = {}
        # A row for each entry:
        self._lexical = Growing(np.int32, N_SLOTS)
        self._signatures = Growing(np.int32)
        self._subword_extents = Growing(np.int32, 2)
        self._subwords = Growing(np.int32)
        # A row for each signature:
        self._flags = Growing(np.uint8, len(vocabulary.flags))
        self._candidates = Growing(np.int16, 2, MAX_CANDIDATES)

    def features(self, pieces: Pieces) -> Features:
        lexical = self.lexical()
        used, signatures = distinct(self._signatures.take(pieces.entry), len(self._flags))
        first_subwords, n_subwords = self._subword_extents.take(pieces.entry).T
        return Features(
            lexical=lexical.take(pieces.entry, 0),
            signature=signatures,
            flags=self._flags.take(used),
            candidates=self._candidates.take(used),
            gap=pieces.gap,
            given_segment=pieces.given_segment,
            subwords=self._subwords.take(ranges(first_subwords, n_subwords)),
            subword_offsets=offsets_of(n_subwords),
        )

    def lexical(self) -> np.ndarray:
        """The numbers of every entry's lexical features [entry, slot]."""
        entries = self.word_cache.entries
        for first in range(len(self._lexical), len(entries), _ENTRIES_AT_ONCE):
            self._add(entries[first : first + _ENTRIES_AT_ONCE])
        return self._lexical.array

    def _add(self, entries: list[Entry]) -> None:
        names = list(chain.from_iterable(map(lexical_features, entries)))
        self._lexical.extend(self._feature_ids.numbers(names).clip(0).reshape(-1, N_SLOTS))
        new: list[Signature] = []
        ids = []
        for readings in map(signature, entries):
            ids.append(self._signature_ids.setdefault(readings, len(self._signature_ids)))
            if ids[-1] == len(self._flags) + len(new):
                new.append(readings)
        self._signatures.extend(ids)
        self._add_signatures(new)
        subwords, lengths = self._subword_splitter.split([entry.form for entry in entries])
        self._subword_extents.extend(np.stack([len(self._subwords) + offsets_of(lengths)[:-1], lengths], 1))
        self._subwords.extend(subwords)

    def _add_signatures(self, signatures: list[Signature]) -> None:
        # The last column takes the flags that the model lacks.
        flags = np.zeros((len(signatures), len(self._flag_ids) + 1), np.uint8)
        candidates = np.zeros((len(signatures), 2, MAX_CANDIDATES), np.int16)
        for row, readings in enumerate(signatures):
            flags[row].put(list(map(self._flag_ids.get, flags_of(readings), repeat(-1))), 1)
            ways = self._ways(readings)
            candidates[row, 0, : len(ways)], candidates[row, 1, : len(ways)] = list(ways), list(ways.values())
        self._flags.extend(flags[:, :-1])
        self._candidates.extend(candidates)

    def _ways(self, readings: Signature) -> dict[int, int]:
        """The first `MAX_CANDIDATES` tags on offer, each with the best way in which it is offered."""
        offers = [(MARGINAL if reading.rank == 2 else COMMON, reading) for reading in readings[0]]
        offers += [(OF_LONGER, reading) for reading in readings[1]]
        known = self._tag_ids
        ways: dict[int, int] = {}
        for way, tag in sorted(
            [(way, known[tag]) for way, item in offers for tag in item.tags if tag in known]
        ):
            if len(ways) < MAX_CANDIDATES:
                ways.setdefault(tag, way)
        return ways
