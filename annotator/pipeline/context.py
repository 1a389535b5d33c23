"""What a word's neighbours say of it: its language, an abbreviation's sense, an unknown word's paradigm."""

from operator import attrgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annotator.pipeline.word_table import N_FAMILIES, Word, Words, WordTable
from annotator.text.tagset import DOTTED, FOREIGN
from annotator.text.unknown import abbreviations
from annotator.text.unknown.agreement import Voter, agreed
from annotator.text.unknown.passages import TELLING, passages

_WINDOW = 4
_FAMILY = attrgetter("family")


def mark_foreign(words: Words, offsets: np.ndarray) -> None:
    """`offsets` gives each sentence's first segment, and last their number."""
    sentences = np.unique(np.searchsorted(offsets, np.flatnonzero(words.facts(_is_telling)), "right") - 1)
    for start, end in zip(offsets[sentences].tolist(), offsets[sentences + 1].tolist(), strict=True):
        sentence = words.at(slice(start, end))
        for passage in passages(sentence):
            for place in passage.places:
                form = sentence[place].token
                words.replace(start + place, Word(form, form, FOREIGN, is_retagged=True, is_settled=True))
            if words.confidence is not None:
                words.confidence[np.add(passage.places, start)] = 1 / (1 + np.exp(-max(passage.odds, 0)))


def _is_telling(word: Word) -> bool:
    return (word.foreign_odds or 0) >= TELLING


def expand_abbreviations(words: Words, parts: np.ndarray) -> None:
    """`parts` gives each segment's part of a document."""
    segments = np.flatnonzero(words.facts(_may_abbreviate))
    # A full stop after an abbreviation may have been taken for the sentence's end, so look past that.
    lows = np.maximum(segments - _WINDOW, np.searchsorted(parts, parts[segments]))
    highs = np.minimum(segments + _WINDOW + 2, np.searchsorted(parts, parts[segments], "right"))
    for segment, low, high in zip(segments.tolist(), lows.tolist(), highs.tolist(), strict=True):
        window = words.at(slice(low, high))
        before, (word, *after) = window[: segment - low], window[segment - low :]
        has_stop = bool(after) and after[0].token == "."
        is_tagged = str(word.tag).startswith("brev")
        if not is_tagged and not has_stop:
            continue
        after = after[1:] if has_stop else after
        next_tag = str(after[0].tag) if after else ""
        left, right = ([item.token for item in side] for side in (before, after))
        if lemma := abbreviations.expansion(word.token, left, right, next_tag):
            tag = word.tag if is_tagged else DOTTED
            words.replace(segment, Word(word.token, lemma, tag, is_retagged=not is_tagged, is_settled=True))


def _may_abbreviate(word: Word) -> bool:
    return (
        word.token in abbreviations.senses()
        and not word.is_settled
        and (str(word.tag).startswith("brev") or not word.is_known)
    )


def agree_on_guesses(words: Words, parts: np.ndarray) -> None:
    """Within each part of a document, the forms of an unknown word come to one lemma."""
    families = words.facts(_FAMILY, np.int64)
    segments = np.flatnonzero(families)
    families = parts[segments].astype(np.int64) * N_FAMILIES + families[segments]
    with_choice = pa.array(families[words.facts(_has_choice)[segments]])
    groups = pc.index_in(families, with_choice).fill_null(-1).to_numpy().astype(np.int64)
    segments, groups = segments[groups >= 0], groups[groups >= 0]
    # A member is a distinct word in one part.
    n_words = len(words.table.words)
    members, inverse, counts = np.unique(
        groups * n_words + words.ids[segments], return_inverse=True, return_counts=True
    )
    groups, ids = np.divmod(members, n_words)
    _, starts, sizes = np.unique(groups, return_index=True, return_counts=True)
    for start, size in zip(starts[sizes > 1].tolist(), sizes[sizes > 1].tolist(), strict=True):
        own = slice(start, start + size)
        ids[own] = _agree(words.table, ids[own].tolist(), counts[own].tolist())
    words.ids[segments] = ids[inverse]


def _has_choice(word: Word) -> bool:
    return len(word.guesses) > 1 or (bool(word.guesses) and not word.is_known and word.token.isalpha())


def _agree(table: WordTable, ids: list[int], counts: list[int]) -> list[int]:
    """The new ids of a family's members."""
    words = [table.words[index] for index in ids]
    voters = [Voter(word.token, word.guesses, count) for word, count in zip(words, counts, strict=True)]
    # The order of the ids depends on what was cached before, and the sums must not.
    in_order = sorted(voters)
    choices = dict(zip(in_order, agreed(in_order), strict=True))
    for member, voter in enumerate(voters):
        word, (_, lemma, tag) = words[member], choices[voter]
        if (lemma, tag) != (word.lemma, word.tag):
            ids[member] = table.replacement_id(
                word._replace(lemma=lemma, tag=tag, is_retagged=word.is_retagged or tag != word.tag)
            )
    return ids
