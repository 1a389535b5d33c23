"""What the network is told about a piece: its spelling, its subwords and the dictionary's view of it."""

import re
from functools import cache
from itertools import chain, repeat

import numpy as np
from tokenizers import Tokenizer

from annotator.arrays import Growing, offsets_of, ranges
from annotator.model.values import Features
from annotator.model.vocabulary import Vocabulary
from annotator.text.dictionary import Reading
from annotator.text.pieces import Entry
from annotator.text.tagset import CASES, GENDERS, NUMBERS
from annotator.text.word_cache import Pieces, WordCache

Arrays = dict[str, np.ndarray]

N_WORD_SLOTS = 3
"""The first lexical features are the word and two lemmas; affixes and the shape follow."""
N_SLOTS = 8
SHAPE_SLOT = 7
MAX_CANDIDATES = 48
MAX_SUBWORDS = 8

# How the dictionary offers a tag. The network learns a bonus for each way.
NOT_OFFERED, COMMON, MARGINAL, OF_LONGER = range(4)

_DIGITS = str.maketrans("123456789", "000000000")
_LONG_RUN = re.compile(r"(.)\1\1+")

Signature = tuple[frozenset[Reading], frozenset[Reading]]


def lexical_features(entry: Entry) -> tuple[str, ...]:
    """The names of a piece's `N_SLOTS` lexical features. An empty name fills an unused slot."""
    form, analyses, longer = entry
    ranked = sorted({(reading.rank, len(lemma), lemma) for lemma, reading in analyses + longer})
    lemmas = [*dict.fromkeys(["l=" + lemma for _, _, lemma in ranked]), "", ""]
    word = form.lower()
    if not form.isalpha():
        word = word.translate(_DIGITS)
        lemmas = [*dict.fromkeys([lemma.translate(_DIGITS) for lemma in lemmas]), ""]
    affixes = ("s=" + word[-2:], "t=" + word[-3:], "u=" + word[-4:], "p=" + word[:3])
    return ("w=" + word, lemmas[0], lemmas[1], *affixes, "f=" + _shape(form))


def commonness(vocabulary: Vocabulary) -> dict[str, int]:
    """The model's words, with higher numbers for the commoner ones."""
    return {name[2:]: rank for rank, name in enumerate(reversed(vocabulary.features), 1) if name[:2] == "w="}


def _shape(form: str) -> str:
    if form.isalpha() and len(form) > 2 and form[1:].islower():
        return "Xxx" if form[0].isupper() else "xx"
    kinds = ("X" if c.isupper() else "x" if c.isalpha() else "0" if c.isdigit() else c for c in form[:24])
    shape = "".join(kinds)
    return shape if form.isdigit() else _LONG_RUN.sub(r"\1\1", shape)


def signature(entry: Entry) -> Signature:
    """Pieces with one signature have the same flags and candidate tags."""
    return frozenset([item.reading for item in entry.analyses]), frozenset(
        [item.reading for item in entry.longer]
    )


def flags_of(readings: Signature) -> set[str]:
    own, longer = readings
    flags = {"known"} if own else set()
    for reading in own:
        if reading.rank == 2:
            flags.add("marginal " + reading.tags[0].partition(":")[0])
        else:
            flags.update(*map(_tag_flags, reading.tags), ("name " + name for name in reading.names))
    return flags | {"longer " + reading.tags[0].partition(":")[0] for reading in longer}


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
        self._tokenizer = tokenizer
        self._feature_ids = {name: index for index, name in enumerate(vocabulary.features)}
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
        used, signatures = np.unique(self._signatures.array[pieces.entry], return_inverse=True)
        first_subwords, n_subwords = self._subword_extents.array[pieces.entry].T
        return Features(
            lexical=lexical[pieces.entry],
            signature=signatures.astype(np.int32),
            flags=self._flags.array[used],
            candidates=self._candidates.array[used],
            gap=pieces.gap,
            given_segment=pieces.given_segment,
            subwords=self._subwords.array[ranges(first_subwords, n_subwords)],
            subword_offsets=offsets_of(n_subwords),
        )

    def lexical(self) -> np.ndarray:
        """The numbers of every entry's lexical features [entry, slot]."""
        self._add(self.word_cache.entries[len(self._lexical) :])
        return self._lexical.array

    def _add(self, entries: list[Entry]) -> None:
        number = self._feature_ids.get
        names = chain.from_iterable(map(lexical_features, entries))
        self._lexical.extend(np.fromiter(map(number, names, repeat(0)), np.int32).reshape(-1, N_SLOTS))
        self._signatures.extend([self._signature_id(signature(entry)) for entry in entries])
        subwords = split_into_subwords(self._tokenizer, [entry.form for entry in entries])
        lengths = np.array([len(ids) for ids in subwords], np.int64)
        self._subword_extents.extend(np.stack([len(self._subwords) + offsets_of(lengths)[:-1], lengths], 1))
        self._subwords.extend([subword for ids in subwords for subword in ids])

    def _signature_id(self, readings: Signature) -> int:
        known = self._signature_ids.get(readings)
        if known is not None:
            return known
        flags = np.zeros((1, len(self._flag_ids)), np.uint8)
        flags[0, [self._flag_ids[flag] for flag in flags_of(readings) if flag in self._flag_ids]] = 1
        self._flags.extend(flags)

        offers = [(MARGINAL if reading.rank == 2 else COMMON, reading) for reading in readings[0]]
        offers += [(OF_LONGER, reading) for reading in readings[1]]
        ways: dict[int, int] = {}
        known_tags = self._tag_ids
        for way, tag in sorted(
            (way, known_tags[tag]) for way, item in offers for tag in item.tags if tag in known_tags
        ):
            if len(ways) < MAX_CANDIDATES:
                ways.setdefault(tag, way)
        candidates = np.zeros((1, 2, MAX_CANDIDATES), np.int16)
        candidates[0, :, : len(ways)] = [list(ways), list(ways.values())]
        self._candidates.extend(candidates)
        return self._signature_ids.setdefault(readings, len(self._signature_ids))


def split_into_subwords(tokenizer: Tokenizer | None, forms: list[str]) -> list[list[int]]:
    """For each form, from one to `MAX_SUBWORDS` subwords: those at its two ends."""
    if tokenizer is None:
        return [[0]] * len(forms)
    # SentencePiece puts a bare word-start mark before punctuation. It says nothing of the piece.
    word_start = tokenizer.token_to_id("▁")
    result = []
    for form in forms:
        ids = tokenizer.encode(form, add_special_tokens=False).ids or [0]
        if len(ids) > 1 and ids[0] == word_start:
            del ids[0]
        if len(ids) > MAX_SUBWORDS:
            del ids[MAX_SUBWORDS // 2 : -MAX_SUBWORDS // 2]
        result.append(ids)
    return result
