"""Which words of a name are adjectives, and which noun each agrees with."""

import re

from annotator.names.adjectives import cells_by_ending
from annotator.names.lexemes import cell_of, is_adjective, look_up
from annotator.names.name import Name, NameWord

_AFTER_THEIR_NOUN = re.compile(
    "główn|wojewódzk|powiatow|stołeczn|okręgow|rejonow|generaln|poselsk|parlamentarn"
)
"""Adjectives of rank, as in `Komendy Głównej Policji`."""
_BEFORE_A_PLACE = re.compile("północn|południow|wschodni|zachodni|wielk|now|górn|doln")
"""As in `Republiki Południowej Afryki`."""
_RARE_IN_NOUNS = ("ej", "ego", "ym", "im", "ych", "ich", "ą")
_MOST_ADJECTIVES = 4


def may_be_adjective(word: NameWord) -> bool:
    if not word.form[-1].islower() or not cells_by_ending(word.form):
        return False
    return is_adjective(word.tag) or bool(look_up(word.form).adjectives)


def is_mistagged_adjective(name: Name, index: int) -> bool:
    """Whether a word that is tagged as a noun is an adjective before one. Not so `Rakowa Częstochowa`."""
    words = name.words[index : index + 2]
    cases = {cell.case for word in words if (cell := cell_of(word.tag))}
    if len(words) < 2 or cases == {"gen", "nom"}:
        return False
    return may_be_adjective(words[0]) and agrees_with_next(name, index)


def is_attribute(word: NameWord, kind: str) -> bool:
    """Whether a word whose ending suits the noun before it is an adjective, however it is tagged."""
    if is_adjective(word.tag) or word.form.endswith(("skiej", "ckiej", "ską", "cką")):
        return True
    entries = look_up(word.form)
    if entries.adjectives and (kind == "settlement" or not entries.nouns):
        return True
    return word.form.endswith(_RARE_IN_NOUNS) and (bool(entries.adjectives) or not entries.known)


def is_patron(name: Name, index: int) -> bool:
    """Whether a person's name begins here, as in `ulicy Konopnickiej`."""
    return name.inner_label(index) == "B-persName" and "persName." in name.words[index].label


def agrees_with_next(name: Name, index: int) -> bool:
    """Whether a noun of the same cell follows, past any other adjectives of that cell."""
    cells = set(cells_by_ending(name.words[index].form))
    for word in name.words[index + 1 : index + 1 + _MOST_ADJECTIVES]:
        if is_adjective(word.tag):
            cells.intersection_update(cells_by_ending(word.form))
        elif not (word.tag.startswith("adja") or word.form == "-"):
            nouns = (entry for entry in look_up(word.form).nouns if entry.declines or entry.lemma.islower())
            return any(cells.intersection(entry.cells) for entry in nouns)
    return False


def modifies_next(name: Name, index: int, head: int) -> bool:
    """Whether `Polskiej` in `Rady Polskiej Akademii Nauk` belongs to the noun after it, and not to `head`."""
    if not agrees_with_next(name, index):
        return False
    if name.inner_label(index + 1).startswith("I-"):
        return True
    form = name.words[index].form.lower()
    if _BEFORE_A_PLACE.match(form) and name.words[index + 1].lemma[:1].isupper():
        return True
    if index == head + 1 and _AFTER_THEIR_NOUN.match(form):
        return False
    return name.words[index].to_head > 0
