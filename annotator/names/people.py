"""A person's name: all its words share a case and a gender, which they settle together."""

import re
from functools import lru_cache
from operator import add
from typing import NamedTuple

from annotator.names import adjectives, endings, nouns
from annotator.names.commonness import commonness
from annotator.names.letters import PREPOSITIONS, cased_like
from annotator.names.lexicon import Cell, cell_of, is_adjective, look_up
from annotator.names.name import Name, Word
from annotator.names.nouns import Noun
from annotator.text.tagset import CASES, GENDERS, NUMBERS

_WEIGHTS = {"person": 2.0, "place": 0.5, "institution": 0.5, "common": 0.0, "guess": 0.7, "model": 0.3}
_CELLS = [
    Cell(number, case, gender)
    for number, gender in [("sg", "m1"), ("sg", "f"), ("pl", "m1")]
    for case in ("nom", "gen", "acc", "dat", "inst", "loc", "voc")
]
_WELL_KNOWN = 8
_N_CASES = len(CASES)
_NUMERAL = re.compile("[IVX]+")
_SURELY_DECLINED = re.compile(r"(?:[^i]ego|[^d]iego|emu|owi|iem|[ąę]|kiej|[sc]kim)$")
_SURELY_NOMINATIVE = re.compile(r"(?:[^aeiouyąęmjhw]|[sc]k[ia]|sław|[aeo]ch)$")
_ENGLISH = {"Marek": "Mark", "Jacek": "Jack", "Franek": "Frank"}
_FOREIGN_SPELLING = re.compile(r"[qvx]|[stp]h|oo|ee|ou|ck(?![ia])|(?:son|ton|ey|berg|ll|tt)$", re.IGNORECASE)

_PLACES = {
    Cell(number, case, gender): _CELLS.index(
        Cell(number, case, "f" if gender == "f" and number == "sg" else "m1")
    )
    for number in NUMBERS
    for case in CASES
    for gender in GENDERS
}
"""Where in `_CELLS` a noun of any gender belongs when it is a person's name."""


class Readings(NamedTuple):
    """For each of `_CELLS`, the word's best score and the noun that has it: None if the word has no ending."""

    scores: list[float]
    nouns: list[Noun | None]


def person_forms(name: Name) -> list[str]:
    """The base form of each word."""
    words = name.words
    forms = [word.form for word in words]
    declined = _declined(words)
    if not declined or _is_nominative([words[index] for index in declined]):
        return forms
    if _is_plain([words[index] for index in declined]):
        for index in declined:
            forms[index] = words[index].lemma
        return _in_english(words, forms)
    last = declined[-1]
    if len(declined) > 1 and _is_shared_surname(words[declined[0]], words[last]):
        return _one_of_family(name, declined)
    parts = {index: _halves(words[index]) for index in declined}
    read = {
        index: [(piece, _readings(piece, index == last and piece is found[-1])) for piece in found]
        for index, found in parts.items()
    }
    scores = [readings.scores for found in read.values() for _, readings in found]
    totals = list(map(sum, zip(*scores, strict=True)))
    best = totals.index(max(totals))
    for index, found in read.items():
        forms[index] = "-".join(
            _nominative(piece, readings.nouns[best], _CELLS[best]) for piece, readings in found
        )
    return _in_english(words, forms)


def _declined(words: tuple[Word, ...]) -> list[int]:
    """Not initials, numerals, particles such as `van der`, or what follows `z` in `Jan z Kęt`."""
    declined = []
    for index, word in enumerate(words):
        form = word.form
        if index and form in PREPOSITIONS:
            break
        if len(form) < 2 or not form[0].isalpha() or _NUMERAL.fullmatch(form):
            continue
        if len(words) == 1 or not (word.tag.startswith("brev") or (form.islower() and len(form) < 4)):
            declined.append(index)
    return declined


def _is_nominative(words: list[Word]) -> bool:
    """Most names are, and need no dictionary."""
    return all(":nom:" in word.tag for word in words) and bool(_SURELY_NOMINATIVE.search(words[-1].form))


def _is_plain(words: list[Word]) -> bool:
    """Whether the model gave every word one tag and a well-known lemma, which need no second look."""
    tag = words[0].tag
    return tag.startswith("subst:sg") and all(
        word.tag == tag
        and commonness(word.lemma) >= _WELL_KNOWN
        and (word.lemma == word.form) == (":nom:" in tag)
        for word in words
    )


def _is_shared_surname(first: Word, last: Word) -> bool:
    plural = last.form.endswith(("cy", "ich", "imi", "im", "owie", "ów", "om", "ami", "ach"))
    return plural and ":sg:" in first.tag and ":pl:" in last.tag


def _one_of_family(name: Name, declined: list[int]) -> list[str]:
    """`Marii Kaczyńskich`, from `Lecha i Marii Kaczyńskich`, is `Maria Kaczyńska`."""
    words, last = name.words, declined[-1]
    forms = person_forms(name._replace(words=words[:last])) + [word.form for word in words[last:]]
    if any(word.form in ("i", "oraz", ",") for word in words):
        forms[last:] = person_forms(name._replace(words=words[last:]))
        return forms
    surname = cased_like(forms[last], words[last].lemma or forms[last])
    if re.search("(?:[sc]|dz)k[ia]$", surname):
        surname = surname[:-1] + ("a" if forms[declined[0]].endswith("a") else "i")
    forms[last] = surname
    return forms


def _halves(word: Word) -> list[Word]:
    """Of a double-barrelled name."""
    if "-" not in word.form or endings.without_marked_ending(word.form):
        return [word]
    forms, lemmas = word.form.split("-"), word.lemma.split("-")
    if len(lemmas) != len(forms):
        lemmas = [""] * len(forms)
    return [word._replace(form=form, lemma=lemma) for form, lemma in zip(forms, lemmas, strict=True)]


def _readings(word: Word, is_last: bool) -> Readings:
    found: list[Noun | None] = [None] * len(_CELLS)
    if not word.form or endings.without_marked_ending(word.form):
        return Readings([-3.0 if cell.case == "nom" or cell.gender == "f" else 0.0 for cell in _CELLS], found)
    scores = _without_ending(word, is_last)
    candidates = nouns.candidates(word, _WEIGHTS)
    if is_adjective(word.tag) or look_up(word.form).adjectives:
        cells = [cell for cell in adjectives.cells_by_ending(word.form) if cell.gender in ("m1", "f")]
        candidates.append(Noun("", cells, 2.6 if is_adjective(word.tag) else 1.5))
    for noun in candidates:
        # A woman's surname with no endings has every cell, and says nothing of the case.
        if len(noun.cells) > 6 and noun.lemma:
            continue
        # `Samsonowa` is not the village of Samsonów.
        if noun.lemma.endswith("ów") and not (noun.entry and "person" in noun.entry.classes):
            continue
        for cell in noun.cells:
            place = _PLACES[cell]
            if noun.score > scores[place] and (noun.entry or cell.gender != "m3"):
                scores[place], found[place] = noun.score, noun
            # A man may bear a feminine noun: `Jan Maria`.
            if noun.entry and cell[::2] == ("sg", "f") and noun.score - 2.0 > scores[place - _N_CASES]:
                scores[place - _N_CASES], found[place - _N_CASES] = noun.score - 2.0, noun
    return Readings(list(map(add, scores, _votes(word.tag))), found)


def _without_ending(word: Word, is_last: bool) -> list[float]:
    """Each cell's score if the word is left as it is: `Bruno`, a woman's `Merkel`, `Kim` in `Kim Dzong Una`."""
    form = word.form
    if _SURELY_DECLINED.search(form):
        return [-2.0] * len(_CELLS)
    worth = nouns.worth_as_it_stands(word)
    man = worth + (0.4 if form[-1] in "eéiouy" else -1.5 if is_last or form[-1] == "a" else -0.5)
    woman = worth + (-1.5 if form[-1] == "a" else 0.7)
    return [worth + 0.7, *[man] * 6, worth + 0.7, *[woman] * 6, worth, *[-1.0] * 6]


@lru_cache(maxsize=1 << 10)
def _votes(tag: str) -> list[float]:
    """What the model's tag adds to each cell's score."""
    tagged = cell_of(tag)
    own = tagged and _CELLS[_PLACES[tagged]]
    return [0.8 * nouns.likeness(cell, own) - (0.5 if cell.number == "pl" else 0.0) for cell in _CELLS]


def _nominative(word: Word, noun: Noun | None, cell: Cell) -> str:
    if bare := endings.without_marked_ending(word.form):
        return bare
    if noun is None or cell.case == "nom":
        return word.form
    if not noun.lemma:
        return cased_like(word.form, adjectives.nominative(word.form, cell.number, cell.gender))
    return nouns.nominative(word.form, noun, cell)


def _in_english(words: tuple[Word, ...], forms: list[str]) -> list[str]:
    """`Marka` is `Mark` before a foreign surname."""
    if forms[0] in _ENGLISH and forms[0] != words[0].form and _FOREIGN_SPELLING.search(" ".join(forms[1:])):
        return [_ENGLISH[forms[0]], *forms[1:]]
    return forms
