"""Marks that stand beside the words of a sentence: list numbers, footnote marks, emoji and leftover tags.

The patterns start with a class of characters and then look behind, so that a `Scanner` can search for them.
"""

import re

DASHES = "-‐‑‒–—―−"
BULLETS = "•◦▪▫●○■□◆◇►▶➢➤‣⁃·*+→\uf0a7\uf0b7"
"""The last two are what Word's bullets become in the text of a PDF."""

_NEVER_FINAL = (
    "np nt tzw tj tzn m.in dot ds ws zob wg prof doc hab mec płk ppłk mjr kpt ppor kmdr sierż insp podinsp "
    "nadkom podkom asp kard śp reż"
)
NEVER_FINAL = frozenset(_NEVER_FINAL.split())
"""Abbreviations that stand only before what they introduce."""

_SMALL = "a-ząćęłńóśźż"
_NUMBER = r"\d{1,3}[a-z]{0,2}(?:\{\d{1,2}\}|[¹²³⁰⁴-⁹]{1,2})?"
_UNIT = r"(?:§|Art\.|ART\.|Artykuł|Rozdział|ROZDZIAŁ|Dział|DZIAŁ|Rys\.|Ryc\.|Tab\.|Tabela|Rysunek|Ad\.?)"
LIST_NUMBER = re.compile(
    rf"[\"„]?(?:{_UNIT}\s{{0,3}}(?:{_NUMBER}|[IVXL]{{1,7}})(?:\.{_NUMBER}){{0,4}}\."
    rf"|\(?(?P<number>{_NUMBER}(?:\.{_NUMBER}){{0,4}}|[IVXL]{{1,7}}|[ivx]{{1,4}}|[A-Za-zł])(?P<close>[.)]))"
)
"""What numbers an item of a list, a section or a unit of a statute: `2.`, `1.1.`, `b)`, `IV.`, `Art. 5a.`"""

_PICTURES = r"\u203c\u2049\u2300-\u23ff\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff"
EMOJI = re.compile(rf"[{_PICTURES}][{_PICTURES}\u200d\ufe0f\U000e0020-\U000e007f]*")
EMOTICON = re.compile(
    r"[:;=xX<^](?:(?<=[:;=])[-'o]?(?:\)+|\(+)|(?<=[:;])-?(?:D+|P+|[pO*/|\]])"
    r"|(?<=\b[xX])[dD]+|(?<=<)3+|(?<=\^)_?\^)(?![\w/])"
)
NOTE_IN_BRACKETS = re.compile(
    r"[\[](?:\^?\d{1,3}(?:[,;–-] ?\d{1,3}){0,9}|[a-z]|(?:przypis|uwaga) \d{1,3}|potrzebny przypis)\]"
)
RAISED_NOTE = re.compile(rf"[¹²³⁰⁴-⁹*](?:(?<=[.!?…”\"].)|(?<=[{_SMALL}]{{3}}.))[¹²³⁰⁴-⁹*⁾]*(?!\w)")
FLAT_NOTE = re.compile(
    rf"[0-9](?:(?<=[{_SMALL}”\"»)][.!?].)|(?<=[.!?][”\"»].))[0-9]{{0,2}}(?:,[0-9]{{1,3}}){{0,4}}"
    rf"(?=\s{{1,80}}[A-ZĆŁÓŚŹŻ„\"]|\s{{0,80}}\Z)"
)
"""A note's number that was raised in print: `spory.12 Wielu`."""

MARKUP = re.compile(r"</?[a-zA-Z][^<>]{0,400}>|&#?\w{2,8};")
LINE_BREAK_TAG = re.compile(r"[<][bB][rR]\s?/?>")
