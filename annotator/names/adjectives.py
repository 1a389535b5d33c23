"""Adjectives are declined by their endings, which are regular whether or not the dictionary has the word."""

import re

from annotator.names.lexicon import Cell, look_up, nominative_plurals

_ENDING = re.compile(r"(?:ego|emu|ej|[yi](?:mi|m|ch)?|[aąe])$")
_CASES = ("nom", "gen", "dat", "acc", "inst", "loc", "voc")
_ENDINGS = {
    ("sg", "m1"): "y ego emu ego ym ym y",
    ("sg", "m2"): "y ego emu ego ym ym y",
    ("sg", "m3"): "y ego emu y ym ym y",
    ("sg", "n"): "e ego emu e ym ym e",
    ("sg", "f"): "a ej ej ą ą ej a",
    ("pl", "m1"): "y ych ym ych ymi ych y",
    **{("pl", gender): "e ych ym e ymi ych e" for gender in ("m2", "m3", "f", "n")},
}
_CELLS: dict[str, list[Cell]] = {}
for (_number, _gender), _row in _ENDINGS.items():
    for _case, _ending in zip(_CASES, _row.split(), strict=True):
        _CELLS.setdefault(_ending, []).append(Cell(_number, _case, _gender))


def cells_by_ending(form: str) -> list[Cell]:
    """Where the form may stand, if it is an adjective."""
    ending = _ENDING.search(form.lower(), max(len(form) - 3, 2))
    return _CELLS[ending[0].replace("i", "y", 1) if ending[0][0] == "i" else ending[0]] if ending else []


def nominative(form: str, number: str, gender: str) -> str:
    """In lower case. `form` is not a nominative plural for men, which changes the stem."""
    form = form.lower()
    ending = _ENDING.search(form, max(len(form) - 3, 2))
    if not ending:
        return form
    stem = form[: ending.start()]
    soft = ending[0][0] == "i" or stem.endswith(("i", "k", "g", "l"))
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
    for entry in look_up(form).adjectives:
        for plural in nominative_plurals(entry.lemma, "m1"):
            # A verb has several participles: the right one is as long as this, give or take a letter.
            if abs(len(plural) - len(masculine)) < 2:
                return plural
    return masculine[:-1] + "i"
