"""Adjectives and words for people that are made from names, and that NKJP labels as the names themselves."""

import re

from annotator.names import adjectives, nouns
from annotator.names.commonness import commonness
from annotator.names.lexemes import Lexeme, cell_of, look_up
from annotator.names.name import Name, NameWord

_RELATIONAL = re.compile(r"(?:(?<=[sc])|(?<=dz))(?:k(?:i|ie|a|ą|iego|iemu|iej|imi?|ich|o|u)|cy)$")
_OF_ACRONYM = re.compile(r"([A-ZĄĆĘŁŃÓŚŹŻ]\w*[A-ZĄĆĘŁŃÓŚŹŻ]-?)(o?w(?:sk|iec|c)\w*)")
_AREAS = ("placeName.country", "placeName.bloc", "placeName.region", "placeName")
_INHABITANT = re.compile(r"(?:[ae]nin|anka|czyk|iak|owiec|ijka|yjka)$")
_UNKNOWN_INHABITANTS = {
    "anin": re.compile(r"anin(?:a|em|owi|ie)?$"),
    "czyk": re.compile(r"(?<=[ńj])czy(?:cy|k(?:a|iem|owi|ów|om|ami|ach)?)$"),
    "owiec": re.compile(r"ow(?:iec|ców|cy|com|cami|cem)$"),
}


def derived_base(name: Name, kind: str) -> str | None:
    """The lemma of a derived word, or None if the name is not one."""
    *before, word = name.words
    if before and any(part.space_after for part in before):
        return None
    start = "".join(part.form for part in before)
    if match := _OF_ACRONYM.fullmatch(start + word.form):
        return match[1] + re.sub("w(?:iec|c).*", "wiec", re.sub("wsk.*", "wski", match[2]))
    if before and not start.endswith("o-"):
        return None
    if _is_derived_adjective(name, kind):
        return start.lower() + _adjective_lemma(word)
    return None if before or kind == "person" else _word_for_person(name, kind)


def _is_derived_adjective(name: Name, kind: str) -> bool:
    """Rather than an adjective that is itself a name, as `Wyborcza`, `Dobra` or the street `Puławska`."""
    word = name.words[-1]
    form = word.form
    tagged = word.tag.startswith("adj")
    if kind == "person":
        return tagged and "persName." not in word.label
    if form.islower():
        return (
            tagged
            or bool(_RELATIONAL.search(form) and not _is_place(form))
            or bool(look_up(form).adjectives and not look_up(form).nouns)
        )
    relational = bool(_RELATIONAL.search(form.lower()))
    if not tagged:
        may_be = relational and (name.depth or form.isupper() or name.type in _AREAS)
        return bool(may_be and word.lemma != "Polska" and look_up(form).adjectives and not _is_place(form))
    if name.type in _AREAS:
        return True
    if name.depth or kind == "settlement":
        return not _is_place(form) or (relational and (name.depth > 0 or name.opens_sentence))
    if name.type == "geogName":
        return relational and (
            name.opens_sentence or not word.tag.startswith("adj:sg") or ":f:" not in word.tag
        )
    return name.opens_sentence and (relational or not form.endswith(("a", "i")))


def _is_place(form: str) -> bool:
    return any("place" in entry.classes for entry in look_up(form).nouns)


def _adjective_lemma(word: NameWord) -> str:
    form, lemma = word.form.lower(), word.lemma.lower()
    if _RELATIONAL.search(form):
        return _RELATIONAL.sub("ki", form)
    if word.tag.startswith("adj") and lemma.endswith(("y", "i")):
        return lemma
    entries = look_up(word.form).adjectives
    return entries[0].lemma.lower() if entries else adjectives.nominative(form, "sg", "m3")


def _word_for_person(name: Name, kind: str) -> str | None:
    word = name.words[0]
    tagged = cell_of(word.tag)
    if tagged and word.form[0].isupper() and tagged.gender != "m1":
        may_be_woman = tagged.gender == "f" and word.lemma.endswith(("ka", "yni"))
        if not may_be_woman and (kind == "institution" or commonness(word.lemma) or word.lemma == word.form):
            return None
    entries = look_up(word.form)
    if not entries.known:
        return _unknown_word_for_person(word, kind)
    people = [entry for entry in entries.nouns if _is_for_person(entry, name, kind)]
    if _is_place(word.form) and not word.form.islower():
        # `Niemcy` and `Włochy` are countries unless the model takes them for people.
        gender = tagged.gender if tagged and kind != "settlement" else None
        people = [
            entry
            for entry in people
            if entry.cells[0].gender == gender and entry.lemma.lower() == word.lemma.lower()
        ]

    def preference(entry: Lexeme) -> tuple[bool, float, bool]:
        likeness = max(nouns.likeness(cell, tagged) for cell in entry.cells)
        return (
            entry.lemma.lower() == word.lemma.lower(),
            likeness,
            entry.lemma[0].isupper() == (kind == "place"),
        )

    return max(people, key=preference).lemma if people else None


def _is_for_person(entry: Lexeme, name: Name, kind: str) -> bool:
    lemma, gender = entry.lemma, entry.cells[0].gender
    if "common" not in entry.classes or entry.plural_only:
        return False
    if gender != "m1" and not (gender == "f" and lemma.endswith(("ka", "yni"))):
        return False
    if name.words[0].form.islower():
        return True
    if kind == "institution":
        return gender == "m1" and bool(_INHABITANT.search(lemma))
    if name.type == "geogName" and gender == "f":
        return lemma[0].isupper() and bool(_INHABITANT.search(lemma))
    return lemma[0].isupper() or bool(_INHABITANT.search(lemma))


def _unknown_word_for_person(word: NameWord, kind: str) -> str | None:
    is_man = ":m1" in word.tag
    if is_man or word.form.islower():
        for ending, pattern in _UNKNOWN_INHABITANTS.items():
            if pattern.search(word.form):
                return pattern.sub(ending, word.form)
    for_people = word.form.islower() or (":pl:" in word.tag and kind != "institution")
    return word.lemma if is_man and for_people and word.lemma else None
