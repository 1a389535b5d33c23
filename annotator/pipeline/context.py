"""What a word's neighbours say of it: its language, an abbreviation's sense, an unknown word's paradigm."""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from annotator.pipeline.morphology import N_FAMILIES, Word, Words
from annotator.text.tagset import DOTTED, FOREIGN
from annotator.text.unknown import abbreviations
from annotator.text.unknown.agreement import Voter, agreed
from annotator.text.unknown.passages import TELLING, passages

_WINDOW = 4


def mark_foreign(words: Words, offsets: np.ndarray) -> None:
    """`offsets` gives each sentence's first segment, and last their number."""
    is_telling = np.array([(word.foreign_odds or 0) >= TELLING for word in words.distinct])
    sentences = np.unique(np.searchsorted(offsets, np.flatnonzero(is_telling[words.ids]), "right") - 1)
    found: dict[int, list[int]] = defaultdict(list)
    for start, end in zip(offsets[sentences].tolist(), offsets[sentences + 1].tolist(), strict=True):
        ids = words.ids[start:end].tolist()
        for passage in passages([words.distinct[index] for index in ids]):
            for place in passage.places:
                found[ids[place]].append(start + place)
            if words.confidence is not None:
                words.confidence[np.add(passage.places, start)] = 1 / (1 + np.exp(-max(passage.odds, 0)))
    for index, segments in found.items():
        form = words.distinct[index].token
        words.replace(segments, Word(form, form, FOREIGN, is_retagged=True, is_settled=True))


def expand_abbreviations(words: Words, parts: np.ndarray) -> None:
    """`parts` gives each segment's part of a document."""
    senses = abbreviations.senses()
    may_be_one = np.array([word.token in senses and _may_abbreviate(word) for word in words.distinct])
    segments = np.flatnonzero(may_be_one[words.ids])
    # A full stop after an abbreviation may have been taken for the sentence's end, so look past that.
    lows = np.maximum(segments - _WINDOW, np.searchsorted(parts, parts[segments]))
    highs = np.minimum(segments + _WINDOW + 2, np.searchsorted(parts, parts[segments], "right"))
    for segment, low, high in zip(segments.tolist(), lows.tolist(), highs.tolist(), strict=True):
        window = [words.distinct[index] for index in words.ids[low:high].tolist()]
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
    return not word.is_settled and (str(word.tag).startswith("brev") or not word.is_known)


def agree_on_guesses(words: Words, parts: np.ndarray) -> None:
    """Within each part of a document, the forms of an unknown word come to one lemma."""
    family_of = np.array([word.family for word in words.distinct], np.int64)
    has_choice = np.array(
        [
            len(word.guesses) > 1 or (bool(word.guesses) and not word.is_known and word.token.isalpha())
            for word in words.distinct
        ]
    )
    families = parts.astype(np.int64) * N_FAMILIES + family_of[words.ids]
    segments = np.flatnonzero(np.isin(families, families[has_choice[words.ids]]))
    # A member is a distinct word in one part.
    members, inverse, counts = np.unique(
        np.stack([families[segments], words.ids[segments]], 1),
        axis=0,
        return_inverse=True,
        return_counts=True,
    )
    ids = members[:, 1]
    bounds = np.flatnonzero(np.diff(members[:, 0], prepend=-1, append=-1))
    for start, end in pairwise(bounds.tolist()):
        if end - start > 1:
            ids[start:end] = _agree(words.distinct, ids[start:end].tolist(), counts[start:end].tolist())
    words.ids[segments] = ids[inverse.ravel()]


def _agree(distinct: list[Word], ids: list[int], counts: list[int]) -> list[int]:
    """The family's new places in `distinct`, to which any changed words are added."""
    voters = [
        Voter(distinct[index].token, distinct[index].guesses, count)
        for index, count in zip(ids, counts, strict=True)
    ]
    # The order of `distinct` depends on what was cached before, and the sums must not.
    in_order = sorted(voters)
    choices = dict(zip(in_order, agreed(in_order), strict=True))
    for member, voter in enumerate(voters):
        word, (_, lemma, tag) = distinct[ids[member]], choices[voter]
        if (lemma, tag) != (word.lemma, word.tag):
            ids[member] = len(distinct)
            distinct.append(
                word._replace(lemma=lemma, tag=tag, is_retagged=word.is_retagged or tag != word.tag)
            )
    return ids
