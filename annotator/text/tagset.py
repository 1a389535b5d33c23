"""The current tagset, Morfeusz 2's, and how the old NKJP tagset relates to it."""

import re
from functools import lru_cache
from itertools import product
from typing import NamedTuple

NUMBERS = frozenset(["sg", "pl"])
CASES = frozenset(["nom", "gen", "dat", "acc", "inst", "loc", "voc"])
GENDERS = frozenset(["m1", "m2", "m3", "f", "n"])
VERB_CLASSES = frozenset(["fin", "praet", "inf", "impt", "imps", "pcon", "pant", "ger", "pact", "ppas"])

FOREIGN = "ign"
"""The tag of a foreign word, as in PDB."""
DOTTED = "brev:pun"
"""The tag of an abbreviation that a full stop follows."""

_RENAMED_CLASSES = {"qub": "part", "burk": "frag", "xxx": "ign", "numcol": "num"}
_RENAMED_GENDERS = {"n1": "n", "n2": "n", "p": "n", "p1": "m1", "p2": "n", "p3": "n"}


@lru_cache(maxsize=1 << 12)
def expand(tags: str) -> tuple[str, ...]:
    """The tags that Morfeusz writes as one, with dots between alternatives: `subst:sg:nom.acc:m3`."""
    return tuple(map(":".join, product(*(position.split(".") for position in tags.split(":")))))


def modernise(tag: str) -> str:
    """An old tag in current names. It may still lack a last value that the old tagset did not mark."""
    word_class, *values = tag.split(":")
    values = [_RENAMED_GENDERS.get(value, value) for value in values] + (
        ["col"] if word_class == "numcol" else []
    )
    return ":".join([_RENAMED_CLASSES.get(word_class, word_class), *values])


@lru_cache(maxsize=1 << 12)
def pattern(old: str) -> re.Pattern[str]:
    """Matches the current tags that an old one may stand for: it lacks collectivity and `adjp`'s case."""
    return re.compile(re.escape(modernise(old)) + ("(:dat|:gen)?" if old == "adjp" else "(:col|:ncol|:pt)?"))


def fits(old: str, current: str) -> bool:
    """Whether a tag of the old tagset may stand for a current one."""
    return bool(pattern(old).fullmatch(current))


class TagParts(NamedTuple):
    """A value is empty where the word class has none."""

    word_class: str
    number: str
    case: str
    gender: str


@lru_cache(maxsize=1 << 12)
def parts_of(tag: str) -> TagParts:
    word_class, *values = tag.split(":")
    return TagParts(
        word_class, *(next(iter(group.intersection(values)), "") for group in (NUMBERS, CASES, GENDERS))
    )
