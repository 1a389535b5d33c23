"""Running text for the sentence splitter: the gold sentences as they are, and as people also write them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from random import Random

import numpy as np

from annotator.sentences.sentence import Sentence
from annotator.text.document import Document
from annotator.text.layout.breaks import EVEN
from annotator.text.parts import Part

N_SENTENCES = 30
"""In one sample."""

_CAPITAL = "[A-ZĆŁŚŹŻ]"
_NAME = rf"{_CAPITAL}[^\W\d]{{2,}}"
_FULL_NAME = re.compile(rf"\b({_NAME}) ({_NAME})\b(\.?)")
_INNER_NAME = re.compile(rf"(?<=\w )({_NAME})(\.$|(?=[ ,]))")
_LAST_WORD = re.compile(r"(?<= )[a-ząćęłńóśźż]{4,}\.$")
_FIRST_LETTER = re.compile(r"[^\W\d]")
_WORD_START = re.compile(r"(?<= )\S")

# Too rare before a full stop for a corpus to teach.
_LETTERED = (
    "witamina|witaminy|witaminę|witamin|typu|klasy|klasie|grupy|grupie|kategorii|serii|plan|planu|wariant|"
    "punktu|punkcie|literę|litery|odpowiedź|opcję|bloku|budynku|sektorze|strefie|linii|osi|model|wersji"
)
_TITLES = (
    "prof.|dr hab.|doc.|inż.|mgr inż.|mec.|red.|dyr.|pos.|sen.|min.|ks.|o.|s.|św.|bł.|kard.|abp.|bp.|hr.|p.|"
    "ob.|im.|ps.|lek.|gen.|płk.|kpt.|por.|st. sierż.|chor.|mł. insp.|kom.|bryg.|post.|wyst.|fot.|tłum.|"
    "przeł.|oprac.|muz."
)
_COMPANY_FORMS = (
    "S.A.|S.A.|S. A.|sp. z o.o.|sp. z o.o.|Sp. z o.o.|sp. z o. o.|Sp. z o. o.|s.c.|sp. j.|Sp. J.|sp. k.|"
    "sp. z o.o. sp. k.|Sp. z o.o. Sp. k.|S.K.A.|Inc.|Ltd."
)
_AFTER_COMPANY = ("", "", "", " („{}”)", ' ("{}")', " ({})", " (dalej: {})", " Oddział w {}", " (KRS 123)")


@dataclass(frozen=True, slots=True)
class Sample:
    part: Part
    starts: np.ndarray
    """Where its sentences start."""


@dataclass(slots=True)
class _Written:
    text: str
    gap: str
    """Before it: nothing, a space, a line break or a blank line."""


def running_text(sentences: list[Sentence], chance: Random) -> Iterator[Sample]:
    """Each stretch of sentences as it is and, unless it is a transcript of speech, once more with changes."""
    has_paragraphs = sum(sentence.starts_paragraph for sentence in sentences) > 1
    for first in range(0, len(sentences), N_SENTENCES):
        stretch: list[_Written] = []
        for sentence in sentences[first : first + N_SENTENCES]:
            # Without paragraph marks, only punctuation can be expected to end a sentence.
            is_after_word = bool(stretch) and stretch[-1].text[-1].isalnum()
            opens = sentence.starts_paragraph if has_paragraphs else is_after_word
            stretch.append(_Written(sentence.layout()[0], "\n\n" if opens else " "))
        yield _sample(stretch)
        if sum(item.text[-1].isalnum() for item in stretch) < len(stretch) / 6:
            yield _sample(_varied(stretch, chance))


def _sample(stretch: list[_Written]) -> Sample:
    text, starts = "", []
    for item in stretch:
        text += item.gap
        starts.append(len(text))
        text += item.text
    breaks = [(match.end(), EVEN) for match in re.finditer(r"(?<!\n)\n(?!\n)", text)]
    # As a space, the break cannot be taken for a word's hyphenation.
    text = re.sub(r"(?<!\n)\n(?!\n)", " ", text)
    return Sample(Part(Document("", text), 0, len(text), None, breaks=breaks), np.array(starts))


def _varied(stretch: list[_Written], chance: Random) -> list[_Written]:
    varied = [_Written(_with_abbreviations(item.text, chance), item.gap) for item in stretch]
    for item in varied:  # A full stop inside the closing quote or bracket.
        if item.text.endswith(('".', "”.", ").")) and chance.random() < 0.4:
            item.text = f"{item.text[:-2]}.{item.text[-2]}"
    if chance.random() < 0.6:
        _break_lines(varied, chance)
    case = chance.choices(["kept", "small", "small starts", "capitals"], [0.62, 0.22, 0.1, 0.06])[0]
    for before, item in zip([varied[0], *varied], varied, strict=False):
        if case == "small":
            item.text = item.text.lower()
        elif case == "capitals":
            item.text = item.text.upper()
        elif case == "small starts" and not before.text.endswith(("..", "…")) and chance.random() < 0.7:
            item.text = _FIRST_LETTER.sub(lambda letter: letter[0].lower(), item.text, count=1)
        if item.gap == " " and chance.random() < 0.01:
            item.gap = ""
    return varied


def _with_abbreviations(text: str, chance: Random) -> str:
    """Initials, letters and the forms of companies, in the middle of a sentence or at its end."""
    kinds = {"first name": 15, "surname": 12, "title": 13, "letter": 3, "company": 9, "none": 48}
    kind = chance.choices(list(kinds), list(kinds.values()))[0]
    if kind == "letter":
        letter = chance.choice("AAABBBCCCDDEFGHKMPSTXYZ")
        noun = chance.choice(_LETTERED.split("|")) if chance.random() < 0.9 else ""
        return _LAST_WORD.sub(lambda word: f"{noun or word[0][:-1]} {letter}.", text)
    if kind == "company" and (names := list(_INNER_NAME.finditer(text))):
        name, form = chance.choice(names), chance.choice(_COMPANY_FORMS.split("|"))
        after = "" if name[2] else chance.choice(_AFTER_COMPANY).format(chance.choice(names)[1])
        return f"{text[: name.end(1)]} {form}{after}{text[name.end() :]}"
    if not (person := _FULL_NAME.search(text)):
        return text
    first, last, stop = person.groups()
    title, titled = chance.choice(_TITLES.split("|")), chance.choice([person[0], last + stop])
    changed = {
        "first name": f"{first[0]}. {last}{stop}",
        "surname": f"{first} {last[0]}.",
        "title": f"{title if person.start() else title.capitalize()} {titled}",
    }
    return text[: person.start()] + changed.get(kind, person[0]) + text[person.end() :]


def _break_lines(stretch: list[_Written], chance: Random) -> None:
    """Headings and wraps, about equally many, so that a line break by itself gives even odds."""
    for item, following in pairwise(stretch):
        if item.text[-2:-1].isalnum() and item.text[-1] == "." and chance.random() < 0.35:
            item.text, following.gap = _heading(item.text[:-1], chance), "\n"
            if chance.random() < 0.6:
                item.gap = "\n\n"
            if chance.random() < 0.05:
                following.text = following.text[0].lower() + following.text[1:]
        elif following.gap == " " and chance.random() < 0.2:
            following.gap = "\n"
    for item in stretch:
        characters = list(item.text)
        for word in _WORD_START.finditer(item.text):
            is_after_stop = item.text[word.start() - 2] in ".!?"
            if chance.random() < (0.2 if is_after_stop else 0.012 if word[0].islower() else 0.3):
                characters[word.start() - 1] = "\n"
        item.text = "".join(characters)


def _heading(sentence: str, chance: Random) -> str:
    """The sentence, or its last words, as a heading."""
    if chance.random() < 0.4:
        sentence = " ".join(sentence.split()[-chance.randint(1, 6) :])
    return sentence.upper() if chance.random() < 0.06 else sentence[0].upper() + sentence[1:]
