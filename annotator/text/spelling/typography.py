"""Ways of setting a word or a number that make no difference to it."""

import re
from collections.abc import Iterator

from annotator.kernels.preparing import Scanner
from annotator.text.characters import FILLER, LIGATURES
from annotator.text.spelling.edits import BLANK, Respelling, replacing

# Each pattern starts with its rarest character and then looks back, which is many times faster.
_LIGATURE = Scanner(re.compile(f"[{LIGATURES}]"))
_FILLER = re.compile(FILLER)
_APOSTROPHE = r"(?<=\w[’‘ʼ´`′])(?=[^\W\d_])"
_HYPHEN = r"(?<=[‐‑﹣－])|(?<=[A-ZĆŁŚŹŻ]{2}[‒–−])(?=(?:[auy]|ie|em|ów|om|ami|ach|owi|owsk\w+)\b)"
_MARK = Scanner(re.compile(rf"[’‘ʼ´`′‐‑﹣－‒–−](?:(?P<apostrophe>{_APOSTROPHE})|{_HYPHEN})"))
_POWER = Scanner(re.compile(r"[23](?:(?<=[\d\s/]m.)|(?<=[\d\s/][kcdm]m.))(?![\w/])"))
_POWERS = {"2": "²", "3": "³"}

_SPACE = rf"[ \xa0\u2007\u2009\u200a\u202f]{BLANK}*+"
_GROUP = rf"{_SPACE}\d{{3}}"
_WRAPPED_GROUP = r" ?\r?\n0\d\d"
_NO_MORE = rf"(?!\d|{_SPACE}\d\d\b(?![.,]\d)|[-/:]\d{{1,2}}\b(?!{_GROUP}))"
_FIRST_DIGITS = r"[1-9](?<![\w+].)(?<!\d[.,:/].)(?<!\b\d\d .)(?<!\b\d\d\d .)\d{0,2}"
_NUMBER = Scanner(re.compile(rf"{_FIRST_DIGITS}(?:{_GROUP}){{1,6}}+{_NO_MORE}"))
_WRAPPED_NUMBER = Scanner(re.compile(rf"{_FIRST_DIGITS}(?:{_GROUP}|{_WRAPPED_GROUP}){{1,6}}+{_NO_MORE}"))
_NUMBERED_THING = re.compile(r"(?:\b(?:art|ust|pkt|godz)\.?|§)\s\Z", re.IGNORECASE)
_NOT_DIGITS = re.compile(r"\D+")


def ligatures(text: str) -> Iterator[Respelling]:
    """These have no room for their letters, so `normalise` spells them out. The edits only mark them."""
    for ligature in _LIGATURE.matches(text):
        yield Respelling(ligature.start(), ligature[0])


def fillers(text: str) -> Iterator[Respelling]:
    """A text's own `FILLER` is an unknown character like any other."""
    for filler in _FILLER.finditer(text) if FILLER in text else ():
        yield Respelling(filler.start(), "\ufffd")


def marks(text: str) -> Iterator[Respelling]:
    """The dictionary knows one apostrophe and one hyphen."""
    for mark in _MARK.matches(text):
        yield Respelling(mark.start(), "'" if mark.lastgroup else "-")


def powers(text: str) -> Iterator[Respelling]:
    """`m2` is `m²`."""
    for power in _POWER.matches(text):
        yield Respelling(power.start(), _POWERS[power[0]])


def thousands(text: str, *, across_lines: bool) -> Iterator[Respelling]:
    """`35 000` is one number. Groups of other lengths next to it show a telephone's or an account's."""
    for number in (_WRAPPED_NUMBER if across_lines else _NUMBER).matches(text):
        if not _NUMBERED_THING.search(text, max(number.start() - 6, 0), number.start()):
            for space in _NOT_DIGITS.finditer(text, *number.span()):
                yield replacing(*space.span())
