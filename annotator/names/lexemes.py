"""What the tags and the dictionary say of a noun or an adjective."""

from functools import cache, lru_cache
from typing import Any, NamedTuple

from annotator.text.dictionary import Dictionary, Reading, analyses_of
from annotator.text.tagset import CASES, GENDERS, NUMBERS, expand

_PRONOUNS = ("kto", "co", "to", "nic")
"""Nouns to the dictionary, but `Kim` in a name is none of them."""
_NOUNS = ("subst", "depr", "ger")
_ADJECTIVES = ("adj", "ppas", "pact")


class Inflection(NamedTuple):
    """A place in a table of declension."""

    number: str
    case: str
    gender: str


class Lexeme(NamedTuple):
    """A word that a form may belong to."""

    lemma: str
    cells: tuple[Inflection, ...]
    classes: frozenset[str]
    """`person`, `place`, `institution` or `common`."""
    rank: int
    """As in `Reading`."""
    plural_only: bool

    @property
    def declines(self) -> bool:
        """A word with no endings, such as `UE` or a woman's `Nowak`, has one form for every case."""
        return len(self.cells) < len(CASES)


class Entries(NamedTuple):
    nouns: tuple[Lexeme, ...]
    adjectives: tuple[Lexeme, ...]
    known: bool
    """Whether the dictionary has the form in any word class."""


def is_noun(tag: str) -> bool:
    return tag.startswith(_NOUNS) and cell_of(tag) is not None


def is_adjective(tag: str) -> bool:
    return tag.startswith(_ADJECTIVES) and cell_of(tag) is not None


@lru_cache(maxsize=1 << 12)
def cell_of(tag: str) -> Inflection | None:
    match tag.split(":"):
        case [_, number, case, gender, *_] if number in NUMBERS and case in CASES and gender in GENDERS:
            return Inflection(number, case, gender)
    return None


@lru_cache(maxsize=1 << 14)
def look_up(form: str) -> Entries:
    analyses = analyses_of(_dictionary(), form)
    nouns, adjectives = [], []
    for lemma, reading in analyses:
        tag = reading.tags[0]
        if tag.startswith(("subst", "ger:sg")) and lemma not in _PRONOUNS:
            noun = _verbal_noun(form) if tag.startswith("ger") else lemma
            nouns.append(Lexeme(noun, *_described(reading)))
        elif is_adjective(tag):
            adjectives.append(Lexeme(lemma, *_described(reading)))
    return Entries(tuple(nouns), tuple(adjectives), bool(analyses))


@lru_cache(maxsize=1 << 10)
def nominative_plurals(lemma: str, gender: str, *, surname: bool = False) -> tuple[str, ...]:
    """The forms that the dictionary generates, the likeliest first: `Polacy`, or as a surname `Polakowie`."""
    if not lemma.replace("-", "").isalpha():
        return ()
    found = []
    for form, _, tags, classes, qualifiers in _generator().generate(lemma):
        declines = tags.startswith(("subst:pl", "adj:pl", "ppas:pl", "pact:pl")) and not tags.endswith(
            (":com", ":sup", ":neg")
        )
        if declines and Inflection("pl", "nom", gender) in map(cell_of, expand(tags)):
            found.append(
                (("nazwisko" in classes) != surname, bool(qualifiers), form.endswith("owie") != surname, form)
            )
    return tuple(form for *_, form in sorted(found))


def _verbal_noun(form: str) -> str:
    """The dictionary's lemma of `Zarządzaniu` is the verb."""
    return form[: form.lower().rfind("i") + 1].lower() + "e"


@cache
def _described(reading: Reading) -> tuple[tuple[Inflection, ...], frozenset[str], int, bool]:
    cells = tuple(filter(None, map(cell_of, reading.tags)))
    classes = frozenset(map(_class_of, reading.names)) or frozenset(["common"])
    return cells, classes, reading.rank, reading.tags[0].endswith(":pt")


def _class_of(name: str) -> str:
    if name == "nazwa_pospolita":
        return "common"
    if "geograficzn" in name:
        return "place"
    return (
        "person"
        if name.startswith(("imię", "nazwisko", "człon_nazwiska", "pseudonim", "patronim", "przydomek"))
        else "institution"
    )


@cache
def _dictionary() -> Dictionary:
    return Dictionary()


@cache
def _generator() -> Any:
    import morfeusz2  # Only models with a dictionary need it.

    return morfeusz2.Morfeusz(analyse=False)
