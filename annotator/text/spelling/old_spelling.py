"""The spelling from before the reform of 1936.

Some words can only be old, such as `teorya`: they are respelt anywhere. Near them, so are words that might
be a foreign name or another modern word, such as `Marya` and `niemi`.
"""

import math
import re
from typing import NamedTuple

from annotator.text.dictionary import Analyser, Analysis
from annotator.text.pieces import Entry
from annotator.text.spelling.candidates import candidates_of
from annotator.text.spelling.lexicon import (
    COMMON,
    is_listed,
    log_count,
    readings_of,
    top_log_count,
    word_class,
)

_VOWEL = "(?=[aąeęioóu])"
_ACCENTS = [("é", "e"), ("á", "a")]
_ENDINGS = [("(?<=[aeou])je(?=mi?$)", "i"), ("ie(?=mi?$)", "i"), ("(?<=l)e(?=mi?$)", "i"), ("e(?=mi?$)", "y")]
_GLIDES = [
    (f"(?<=[csz])y{_VOWEL}", "j"),
    (f"(?<=[bdfghklmnprtw])[yj]{_VOWEL}", "i"),
    (f"(?<=[csz])yj{_VOWEL}", "j"),
    (f"(?<=[bdfghklmnprtw])[iy]j{_VOWEL}", "i"),
]
_VOICING = [("dz$", "c"), ("(?<![cdrs])z(?=k|tw|t[ąa])", "s"), ("(?<=[ey])ść$", "źć")]
_IRREGULAR = [(r"([cflmprst])\1", r"\1"), ("(?<=[gk])ie", "e"), ("ó", "u"), ("ó", "o"), ("^z(?=[cpt])", "s")]
_RULES = [(re.compile(old), new) for old, new in _ACCENTS + _ENDINGS + _GLIDES + _VOICING + _IRREGULAR]
_MAX_SPELLINGS = 24

_MAY_BE_OLD = re.compile(r"emi?$|[^aeou][yj][aąeęioóu]|[iy]j[aąeęio]|dz$|z[kt]|[ey]ść$|[éá]")
_OLD_ENDING = re.compile("[eé]mi?$")
_OLD_IN_NAME = re.compile("[csz]y[aąęio]$|[^aeou][yj][iąę]$")
# The abbreviation for German, and a colloquial past tense.
_ALSO_MODERN = re.compile("^niem$|szłem$")
_OLD_AFTER = {
    "niem": ("o", "w", "na", "po", "przy", "nad", "pod", "przed", "za"),
    "niemi": ("z", "za", "nad", "pod", "przed", "między", "pomiędzy", "poza"),
}
_ADJECTIVAL = ("adj", "pact", "ppas", "ppron3", "num")
_PRONOUNS = frozenset(["co", "coś", "to", "nic", "wszystko", "tamto", "owo"])
OLD_HOMONYMS_ENDINGS = ("em", "emi", "iema", "EM", "EMI")
"""Any old word that the dictionary takes for another ends in one of these."""
_RARE_HOMONYMS = frozenset(["tem", "Tem", "niemi"])

_VERY_COMMON = math.log(3000)
_MUCH_COMMONER = math.log(50)

# What was one word and is now two. A conditional such as `możnaby` is found by rule.
_JOINED = [
    *("przede wszystkim", "w ogóle", "na przykład", "na pewno", "nie tylko", "przy tym", "po czym"),
    *("przy czym", "poza tym", "z daleka", "z bliska", "z powrotem", "z początku", "z góry", "z dołu"),
    *("po cichu", "po prostu", "na razie", "na próżno", "na nowo", "na zawsze", "na bok"),
    *("na ogół", "na wpół", "na pół", "na wskroś", "na zewnątrz", "na dół", "od razu", "w końcu", "w dół"),
    *("w górę", "w tył", "z wolna", "z lekka", "z rana", "z cicha", "za mało", "za dużo", "za wiele"),
    *("nie ma", "nie masz", "nie można", "nie wiadomo", "jak gdyby", "co prawda"),
]
_CUTS = {phrase.replace(" ", ""): phrase.index(" ") for phrase in _JOINED}
_CONDITIONAL = re.compile("(?<=..)by(?:m|ś|śmy|ście)?$")


class Modern(NamedTuple):
    spelling: str
    cut: int
    """Where a second word begins, or 0."""
    is_sure: bool
    """Whether the written word can only be old."""


def may_be_sign(entry: Entry) -> bool:
    """A quick test that every sure word passes, and few others."""
    form, analyses, longer = entry
    if not analyses and not longer:
        return bool(_MAY_BE_OLD.search(form.lower()))
    is_name = (
        form.endswith("em")
        and form.islower()
        and not longer
        and all(lemma[0].isupper() for lemma, _ in analyses)
    )
    return is_name or form in _RARE_HOMONYMS


def is_old_after(previous: str, word: str) -> bool:
    """After a preposition, `niemi` is the pronoun and not the plural of `niemy`."""
    return previous.lower() in _OLD_AFTER.get(word, ())


def modern_spellings(word: str) -> list[str]:
    """What the rules make of a word, the least changed first. Most are no words."""
    spellings = [word.lower()]
    for old, new in _RULES:
        spellings += [
            changed for item in spellings[:_MAX_SPELLINGS] if (changed := old.sub(new, item)) != item
        ]
    return [_cased_like(word, spelling) for spelling in dict.fromkeys(spellings[1:])]


def modern_form(word: str, analyser: Analyser) -> Modern | None:
    if len(word) < 2 or is_listed(analyser, word):
        return None
    own = [item for item in readings_of(analyser, word) if word[0].isupper() or not item.lemma[0].isupper()]
    if own and not _OLD_ENDING.search(word.lower()):
        return Modern(word, _CUTS["niema"], is_sure=False) if word.lower() == "niema" else None
    spellings = modern_spellings(word)
    for spelling in [] if own else [word, *spellings]:
        if cut := _CUTS.get(spelling.lower()):
            return Modern(spelling, cut, is_sure=spelling != word)
    found = [(spelling, _fitting(word, spelling, analyser)) for spelling in spellings]
    spelling, readings = max(
        found, key=lambda item: (top_log_count(item[1]), bool(item[1])), default=("", [])
    )
    count = top_log_count(readings)
    if own:
        is_commoner = (
            _OLD_ENDING.search(spelling.lower()) is None and count > top_log_count(own) + _MUCH_COMMONER
        )
        return Modern(spelling, 0, is_sure=word.lower() == "tem") if is_commoner else None
    if readings and _lacks_diacritics(word, count, analyser):
        return None
    is_regular = _MAY_BE_OLD.search(word.lower())
    if readings and (word.islower() or count > (0 if is_regular else _VERY_COMMON)):
        return Modern(spelling, 0, _is_sure(word, readings))
    return _conditional([word, *spellings], analyser)


def _fitting(word: str, spelling: str, analyser: Analyser) -> list[Analysis]:
    """The readings that the change could have had: `-em` became `-ym` only in adjectives and pronouns."""
    readings = readings_of(analyser, spelling)
    if word.islower():
        readings = [item for item in readings if not item.lemma[0].isupper()]
    if _OLD_ENDING.search(word.lower()) and not _OLD_ENDING.search(spelling.lower()):
        return [item for item in readings if word_class(item) in _ADJECTIVAL or item.lemma in _PRONOUNS]
    return readings


def _lacks_diacritics(word: str, modern_count: float, analyser: Analyser) -> bool:
    """`zyje` and `wozku` are `żyje` and `wózku`, not `zje` and `wosku`."""
    _, *fuller = candidates_of([word], analyser)[0]
    return any(item.log_count > max(modern_count - _MUCH_COMMONER, 0) for item in fuller)


def _is_sure(word: str, readings: list[Analysis]) -> bool:
    if not _MAY_BE_OLD.search(word.lower()) or _ALSO_MODERN.search(word.lower()):
        return False
    if word.islower():
        return top_log_count(readings) > 0 or word.endswith("emi")
    common = [item for item in readings if log_count(item) > COMMON]
    if _OLD_ENDING.search(word.lower()) or _OLD_IN_NAME.search(word.lower()):
        return bool(common)
    return len(word) > 5 and any(item.lemma.islower() for item in common)


def _conditional(spellings: list[str], analyser: Analyser) -> Modern | None:
    for spelling in spellings:
        conditional = _CONDITIONAL.search(spelling.lower())
        if conditional and top_log_count(readings_of(analyser, spelling[: conditional.start()])) > COMMON:
            return Modern(spelling, conditional.start(), is_sure=False)
    return None


def _cased_like(word: str, spelling: str) -> str:
    if word.isupper():
        return spelling.upper()
    return spelling.capitalize() if word[0].isupper() else spelling
