"""Adjectives are declined by their endings, which are regular whether or not the dictionary has the word."""

import re
from difflib import get_close_matches
from functools import cache, lru_cache

from annotator.names.lexemes import Inflection, look_up, nominative_plurals

_ENDING = re.compile(r"(?:ego|emu|ej|[yi](?:mi|m|ch)?|[aąe])$")
CASES_IN_ORDER = ("nom", "gen", "dat", "acc", "inst", "loc", "voc")
_ENDINGS = {
    ("sg", "m1"): "y ego emu ego ym ym y",
    ("sg", "m2"): "y ego emu ego ym ym y",
    ("sg", "m3"): "y ego emu y ym ym y",
    ("sg", "n"): "e ego emu e ym ym e",
    ("sg", "f"): "a ej ej ą ą ej a",
    ("pl", "m1"): "y ych ym ych ymi ych y",
    **{("pl", gender): "e ych ym e ymi ych e" for gender in ("m2", "m3", "f", "n")},
}


@lru_cache(maxsize=1 << 12)
def cells_by_ending(form: str) -> list[Inflection]:
    """Where the form may stand, if it is an adjective."""
    ending = _ending(form.lower())
    return _cells(ending) if ending else []


def _ending(form: str) -> str:
    match = _ENDING.search(form, max(len(form) - 3, 2))
    return match[0] if match else ""


@cache
def _cells(ending: str) -> list[Inflection]:
    hard = "y" + ending[1:] if ending[0] == "i" else ending
    return [
        Inflection(number, case, gender)
        for (number, gender), row in _ENDINGS.items()
        for case, own in zip(CASES_IN_ORDER, row.split(), strict=True)
        if own == hard
    ]


def nominative(form: str, number: str, gender: str) -> str:
    """In lower case. `form` is not a nominative plural for men, which changes the stem."""
    form = form.lower()
    ending = _ending(form)
    if not ending:
        return form
    stem = form.removesuffix(ending)
    soft = ending[0] == "i" or stem.endswith(("i", "k", "g", "l"))
    stem = stem.removesuffix("i")
    if (number, gender) == ("pl", "m1"):
        return _men(form, stem + ("i" if soft else "y"))
    if number == "sg" and gender.startswith("m"):
        return stem + ("i" if soft else "y")
    if (number, gender) == ("sg", "f"):
        return stem + ("ia" if soft and not stem.endswith(("k", "g", "l")) else "a")
    return stem + ("ie" if soft and not stem.endswith("l") else "e")


def _men(form: str, masculine: str) -> str:
    if masculine.endswith("ki"):
        return masculine[:-2] + "cy"
    entries = look_up(form).adjectives
    plurals = [plural for entry in entries for plural in nominative_plurals(entry.lemma, "m1")]
    # A verb has several participles, and some adjectives have two plurals.
    nearest = get_close_matches(masculine, plurals, n=1)
    return nearest[0] if nearest else masculine[:-1] + "i"
