"""A text's lines: how each starts and ends, and whether it seems to run on."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise

from annotator.text.characters import VISIBLE, Gap, gap_kind
from annotator.text.layout import marks

# U+2028 breaks a line within a paragraph by definition, so there is nothing to decide.
_LINE = re.compile(r"[^\n\r\x85\u2029]+")
_TRAILING = " \t\f\v\xa0\u200b\u200e\u200f\ufeff"
# A word of one letter is often carried over with the next word.
_FIRST_WORD = re.compile(r"(?:[^ \t] +)?[^ \t]*")
_FIRST_LETTER = re.compile(rf"(?:{marks.MARKUP.pattern}|\W){{0,8}}(\w?)")
_INNER_STOP = re.compile(r"[.!?](?<=[^\W\d]{4}.) ")
_PARTICLE = re.compile(r"(?:^|\D )[a-zż]{1,2}$")
_TABLE = re.compile(r"[-=_+|*─═]{5}|\|.*\|$")
_CLOSERS = "\"'”’“»«)]"
_ASIDES = (marks.MARKUP, marks.NOTE_IN_BRACKETS, marks.RAISED_NOTE, marks.FLAT_NOTE)


class Start(Enum):
    SMALL = auto()
    CAPITAL = auto()
    DASH = auto()
    BULLET = auto()
    LIST_NUMBER = auto()
    TABLE = auto()
    """A drawn rule, or a row between bars."""
    OTHER = auto()


class End(Enum):
    OPEN = auto()
    HYPHEN = auto()
    COMMA = auto()
    COLON = auto()
    """A semicolon too."""
    STOP = auto()


_ENDS = {",": End.COMMA} | dict.fromkeys(":;", End.COLON) | dict.fromkeys(".!?…", End.STOP)


@dataclass(slots=True)
class Line:
    """A line that is not blank."""

    position: int
    """Of its first visible character in the document."""
    text: str
    indent: int
    length: int
    """With the indent."""
    start: Start
    end: End
    follows_blank: bool
    reach: int = 0
    """The length that it would have with the next line's first word."""
    runs_on: bool = False
    """Whether the next line seems to go on with its sentence."""
    comes_to_stop: bool = False
    """Whether the lines after it, as far as they run on, come to the end of a sentence."""

    @property
    def has_stop(self) -> bool:
        return self.end is End.STOP or bool(_INNER_STOP.search(self.text))

    @property
    def ends_in_particle(self) -> bool:
        """A word of one or two small letters, such as `w` or `na`, hardly ever ends a heading."""
        return bool(_PARTICLE.search(self.text[-5:]))


def read_lines(text: str) -> list[Line]:
    lines: list[Line] = []
    last_end = 0
    for match in _LINE.finditer(text):
        first = VISIBLE.search(text, match.start(), match.end())
        if not first:
            continue
        position = first.start()
        content = text[position : match.end()].rstrip(_TRAILING)
        indent = len(text[match.start() : position].expandtabs())
        gap = text[last_end:position]
        follows_blank = gap != "\n" and gap_kind(gap) == Gap.PARAGRAPH
        line = Line(
            position, content, indent, indent + len(content), _start(content), _end(content), follows_blank
        )
        if lines:
            _link(lines[-1], line)
        lines.append(line)
        last_end = match.end()
    for following, line in pairwise(reversed(lines)):
        line.comes_to_stop = (following.runs_on and following.comes_to_stop) or following.has_stop
    return lines


def _link(line: Line, following: Line) -> None:
    first_word = _FIRST_WORD.match(following.text)
    line.reach = line.length + 1 + (first_word.end() if first_word else 0)
    if following.start is Start.LIST_NUMBER and line.text.rfind("(") > line.text.rfind(")"):
        following.start = Start.OTHER  # It closes a bracket.
    if line.end in (End.STOP, End.COLON) or following.follows_blank:
        return
    in_capitals = following.start is Start.CAPITAL and following.text.isupper() and line.text.isupper()
    line.runs_on = following.start is Start.SMALL or in_capitals


def _start(text: str) -> Start:
    first = text[0]
    if first.islower() and text[1:2].isalpha() and first not in "ivx":
        return Start.CAPITAL if text[1].isupper() else Start.SMALL  # mBank
    if _TABLE.match(text):
        return Start.TABLE
    if first in marks.DASHES:
        return Start.DASH
    if first in marks.BULLETS or marks.EMOJI.match(first):
        return Start.BULLET
    if (number := marks.LIST_NUMBER.match(text)) and not _is_abbreviation(number, text):
        return Start.LIST_NUMBER
    letter = match[1] if (match := _FIRST_LETTER.match(text)) else ""
    if letter.isupper() or (letter == first and text[1:2].isupper()):
        return Start.CAPITAL
    return Start.SMALL if letter.isalpha() else Start.OTHER


def _is_abbreviation(number: re.Match[str], text: str) -> bool:
    """Tells `r.`, `m.in.` and `12.30` from a list's number."""
    following = text[number.end() : number.end() + 1]
    if number["close"] == "." and number["number"].islower() and number["number"].isalpha():
        return number["number"] not in "abcdef" or not following.isspace()
    return following.isdigit() or following.islower() or following in (",", ".", ";", ")")


def _end(text: str) -> End:
    if text[-1].isalpha() and text[-1] not in "DPdp":
        return End.OPEN
    if text[-1] in "-‐¬\xad" and text[-2:-1].isalpha():
        return End.HYPHEN
    if text[-1] in _ENDS and "&" not in text[-8:]:
        return _ENDS[text[-1]]
    tail = text[-30:]
    for pattern in _ASIDES:
        tail = pattern.sub("", tail)
    for pattern in (marks.EMOJI, marks.EMOTICON):
        tail = pattern.sub(".", tail)
    return _ENDS.get(tail.rstrip(_CLOSERS + " ")[-1:], End.OPEN)
