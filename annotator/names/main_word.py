"""Reading one noun of a name that is not a person's."""

import math
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from annotator.names import endings, nouns
from annotator.names.commonness import commonness
from annotator.names.letters import cased_like
from annotator.names.lexemes import Inflection, cell_of, look_up
from annotator.names.name import NameWord, hyphenated_parts
from annotator.text.tagset import FOREIGN

_WEIGHTS = {
    "settlement": {
        "place": 3.0,
        "common": 0.0,
        "institution": 0.0,
        "person": -0.5,
        "guess": 0.0,
        "model": 0.0,
    },
    "place": {"place": 2.0, "common": 1.0, "institution": 1.0, "person": 0.0, "guess": 0.0, "model": 0.0},
    "institution": {
        "place": 0.5,
        "common": 1.5,
        "institution": 2.0,
        "person": 0.0,
        "guess": 0.0,
        "model": 0.0,
    },
    "phrase": {"place": 1.0, "common": 1.5, "institution": 1.5, "person": -0.5, "guess": -0.5, "model": -0.5},
}
_AN_AGREEING_ADJECTIVE = 2.0
_POLISH_ENDING = re.compile(r"(?:[ąę]|owi|iem|ego|iej|ach|[wnm]ie|cie|dzie|rze|[wnl]ce|[kczl]u|iu)$")
"""Rare at the end of a foreign name."""
_WELL_KNOWN = 10


class Read(NamedTuple):
    base: str
    cell: Inflection | None
    foreign: bool
    """Whether it has no ending because it takes none, as `Deutsche` in `Deutsche Banku`."""


def read_noun(word: NameWord, kind: str, agreeing: Sequence[Collection[Inflection]] = ()) -> Read:
    """The reading that best suits the model's lemma and tag, the kind of name, and the adjectives' cells."""
    form, tagged = word.form, cell_of(word.tag)
    if bare := endings.without_marked_ending(form):
        return Read(bare, tagged, foreign=False)
    if not form[-1:].islower() or word.tag == FOREIGN:
        return Read(form, tagged, foreign=True)
    if "-" in form.strip("-") and kind == "settlement" and not look_up(form).known:
        halves = [read_noun(half, kind) for half in hyphenated_parts(word)]
        return halves[0]._replace(base="-".join(half.base for half in halves))
    if tagged and _is_plain(word, tagged, kind) and all(tagged in cells for cells in agreeing):
        return Read(form if tagged.case == "nom" else cased_like(form, word.lemma), tagged, foreign=False)
    best, best_score = None, -math.inf
    candidates = nouns.candidates(word, _WEIGHTS[kind])
    if not any(noun.entry and tagged in noun.cells for noun in candidates):
        best_score = nouns.worth_as_it_stands(word) + (2.7 if tagged and tagged.case == "nom" else 2.0)
        if _POLISH_ENDING.search(form) and not commonness(form):
            best_score -= 2.0
        best_score += sum(_AN_AGREEING_ADJECTIVE for cells in agreeing if tagged in cells)
    for noun in candidates:
        for cell in noun.cells:
            score = noun.score + nouns.likeness(cell, tagged)
            for cells in agreeing:
                if cell in cells:
                    score += _AN_AGREEING_ADJECTIVE
            if score > best_score:
                best, best_score = (noun, cell), score
    if best is None:
        return Read(form, tagged, foreign=True)
    noun, cell = best
    takes_no_endings = noun.entry is not None and not noun.entry.declines and not noun.lemma.endswith("um")
    mistagged = tagged is not None and tagged.case not in ("nom", "acc") and cell.case in ("nom", "acc")
    return Read(nouns.nominative(form, noun, cell), cell, takes_no_endings or mistagged)


def _is_plain(word: NameWord, tagged: Inflection, kind: str) -> bool:
    """Whether the model's reading needs no second look, as with most words."""
    lemma = word.lemma
    if not word.tag.startswith("subst") or not lemma:
        return False
    if tagged.case == "nom":
        return tagged.number == "pl" or lemma.lower() == word.form.lower()
    if (tagged.number == "pl" and not word.tag.endswith(":pt")) or lemma.lower() == word.form.lower():
        return False
    return commonness(lemma) >= _WELL_KNOWN or (
        kind == "phrase" and lemma.islower() and commonness(lemma.title()) > 0
    )
