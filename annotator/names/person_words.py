"""How well one word of a person's name suits each case and gender."""

import re
from functools import lru_cache
from operator import add

from annotator.names import adjectives, endings, nouns
from annotator.names.letters import cased_like
from annotator.names.lexemes import Inflection, cell_of, is_adjective, look_up
from annotator.names.name import NameWord
from annotator.names.nouns import Noun

CELLS = [
    Inflection(number, case, gender)
    for number, gender in [("sg", "m1"), ("sg", "f"), ("pl", "m1")]
    for case in adjectives.CASES_IN_ORDER
]
"""Those of a man, a woman and a family, each from the nominative."""

_WEIGHTS = {"person": 2.0, "place": 0.5, "institution": 0.5, "common": 0.0, "guess": 0.7, "model": 0.3}
_SURELY_DECLINED = re.compile(r"(?:[^i]ego|[^d]iego|emu|owi|iem|[ąę]|kiej|[sc]kim)$")
_N_OBLIQUE = 6


class PersonWord:
    """`scores` has a number for each of `CELLS`."""

    def __init__(self, word: NameWord, *, is_last: bool) -> None:
        self._form = word.form
        self._bare = endings.without_marked_ending(word.form)
        self._nouns: dict[int, Noun] = {}
        if self._bare or not word.form:
            self.scores = [-3.0 if cell.case == "nom" or cell.gender == "f" else 0.0 for cell in CELLS]
            return
        self.scores = _without_ending(word, is_last)
        for noun in _candidates(word):
            for cell in noun.cells:
                if noun.entry or cell.gender != "m3":
                    self._offer(noun, _place(cell), noun.score)
                # A man may bear a feminine noun: `Jan Maria`.
                if noun.entry and (cell.number, cell.gender) == ("sg", "f"):
                    self._offer(noun, _place(Inflection("sg", cell.case, "m1")), noun.score - 2.0)
        self.scores = list(map(add, self.scores, _votes(word.tag)))

    def _offer(self, noun: Noun, place: int, score: float) -> None:
        if score > self.scores[place]:
            self.scores[place], self._nouns[place] = score, noun

    def nominative(self, place: int) -> str:
        """If the word stands in `CELLS[place]`."""
        noun, cell = self._nouns.get(place), CELLS[place]
        if noun is None or cell.case == "nom":
            return self._bare or self._form
        if not noun.lemma:
            return cased_like(self._form, adjectives.nominative(self._form, cell.number, cell.gender))
        return nouns.nominative(self._form, noun, cell)


def _candidates(word: NameWord) -> list[Noun]:
    """An adjective is among them with no lemma."""
    found = []
    for noun in nouns.candidates(word, _WEIGHTS):
        # A Russian `Samsonowa` is not from the village of Samsonów.
        is_village = noun.lemma.endswith("ów") and not (noun.entry and "person" in noun.entry.classes)
        if not is_village and (noun.entry is None or noun.entry.declines):
            found.append(noun)
    if is_adjective(word.tag) or look_up(word.form).adjectives:
        cells = [cell for cell in adjectives.cells_by_ending(word.form) if cell.gender in ("m1", "f")]
        found.append(Noun("", cells, 2.6 if is_adjective(word.tag) else 1.5))
    return found


def _without_ending(word: NameWord, is_last: bool) -> list[float]:
    """Each cell's score if the word stays as it is: `Bruno`, a woman's `Merkel`, `Xi` in `Xi Jinpinga`."""
    if _SURELY_DECLINED.search(word.form):
        return [-2.0] * len(CELLS)
    worth, letter = nouns.worth_as_it_stands(word), word.form[-1]
    if letter == "a":
        man = woman = worth - 1.5
    elif letter in "eéiouy":
        man, woman = worth + 0.4, worth + 0.7
    else:
        man, woman = worth - (1.5 if is_last else 0.5), worth + 0.7
    return [worth + 0.7, *[man] * _N_OBLIQUE, worth + 0.7, *[woman] * _N_OBLIQUE, worth, *[-1.0] * _N_OBLIQUE]


@lru_cache(maxsize=1 << 7)
def _place(cell: Inflection) -> int:
    """Where in `CELLS` a noun of any gender belongs when it is a person's name."""
    is_woman = (cell.number, cell.gender) == ("sg", "f")
    return CELLS.index(cell if is_woman else cell._replace(gender="m1"))


@lru_cache(maxsize=1 << 10)
def _votes(tag: str) -> list[float]:
    """What the model's tag adds to each cell's score."""
    tagged = cell_of(tag)
    own = CELLS[_place(tagged)] if tagged else None
    return [0.8 * nouns.likeness(cell, own) - (0.5 if cell.number == "pl" else 0.0) for cell in CELLS]
