"""Names and acronyms with an ending after an apostrophe or a hyphen: `Apple'a`, `PDF-ów`."""

import re
from functools import cache

from annotator.text.dictionary import Analyser, Analysis, Edge, Reading
from annotator.text.tagset import expand

APOSTROPHES, HYPHENS = "'’`´ʼ", "‐‑-"

_ANY = "m1.m2.m3"
_ENDINGS = {
    "a": f"sg:gen:{_ANY} sg:acc:m1.m2",
    "u": f"sg:gen:m3 sg:loc:{_ANY}",
    "owi": f"sg:dat:{_ANY}",
    "em iem": f"sg:inst:{_ANY}",
    "ie cie ecie ocie dzie zie ze rze": f"sg:loc:{_ANY}",
    "y i e": "pl:nom.acc:m2.m3",
    "owie": "pl:nom:m1",
    "ów": f"pl:gen:{_ANY} pl:acc:m1",
    "om": f"pl:dat:{_ANY}",
    "ami": f"pl:inst:{_ANY}",
    "ach": f"pl:loc:{_ANY}",
    "ego go": "sg:gen.acc:m1",
    "emu mu": "sg:dat:m1",
    "m im ym": "sg:inst.loc:m1",
}
_TAGS = {ending: tags for endings, tags in _ENDINGS.items() for ending in endings.split()}
_MARK = re.compile(f"[{APOSTROPHES}{HYPHENS}]")
_WORD = re.compile(rf"(?<!\w)(\w\w+)({_MARK.pattern})({'|'.join(_TAGS)})(?![\w{HYPHENS}])", re.IGNORECASE)
_NUMBER = re.compile(
    rf"(\d+|[IVX]+(?!\w))(?:{_MARK.pattern}|(?=\w\w))(?:sz|g|c|t|st|m)?(?:[aeyiąu]|ego|emu|ej|[yi]ch|[yi]mi?|go|ci[ou]|ro)"
)
"""Not `15a`, which is a house or an article."""


class AttachedEndings:
    """Gives such a word the analyses that the dictionary gives `ZUS-u`, so that the network sees its case."""

    is_polish = True

    def __init__(self, analyser: Analyser) -> None:
        self._analyser = analyser

    def edges(self, chunks: list[str]) -> list[list[Edge]]:
        return [
            _with_endings(chunk, graph) if not chunk.isalpha() and _MARK.search(chunk) else graph
            for chunk, graph in zip(chunks, self._analyser.edges(chunks), strict=True)
        ]


def stem_of(form: str) -> str | None:
    """What is left of a word without such an ending, if it has one. `90-tych` has one too."""
    if number := _NUMBER.fullmatch(form):
        return number[1]
    for word in _WORD.finditer(form):
        if word.end() == len(form) and _has_ending(word):
            return form[: word.end(1)]
    return None


def _has_ending(word: re.Match[str]) -> bool:
    stem, _, ending = word.groups()
    return stem[0].isalpha() and (ending.islower() or (word[0].isupper() and len(stem) > 2 and ending != "I"))


def _with_endings(chunk: str, graph: list[Edge]) -> list[Edge]:
    for word in filter(_has_ending, _WORD.finditer(chunk)):
        (start, end), (stem, mark, ending) = word.span(), word.groups()
        nodes = {edge[0] for edge in graph} | {len(chunk)}
        known = {edge[:2] for edge in graph if edge[2]}
        # A hyphen after a plain word is more often a dash or a stammer: `tak-a`, `Nie-e`.
        is_plain = mark in HYPHENS and word.span(1) in known and stem[1:].islower()
        if (
            {start, end} <= nodes
            and not is_plain
            and not any(low <= start and end <= high for low, high in known)
        ):
            graph = [
                *(edge for edge in graph if edge[1] <= start),
                (start, end, Analysis(stem, _reading(ending.lower()))),
                *(edge for edge in graph if edge[0] >= end),
            ]
    return graph


@cache
def _reading(ending: str) -> Reading:
    tags = tuple(tag for tags in _TAGS[ending].split() for tag in expand(f"subst:{tags}"))
    return Reading(tags, names=(), rank=0)
