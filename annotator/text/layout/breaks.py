"""Decides from a document's layout which line breaks are mere wraps and which end a paragraph.

Each break gets odds: the logarithm of the odds that it is a boundary, as far as the layout shows. Where
they are finite, the sentence splitter adds what the words show, and so decides.
"""

import re
from math import inf

from annotator.text.layout import marks
from annotator.text.layout.lines import End, Line, Start, read_lines
from annotator.text.layout.margins import LONG, WIDEST, Margin, margins
from annotator.text.layout.verse import continues_stanza

Break = tuple[int, float]
"""The position of a line's first visible character, and the odds of a boundary before it."""

WRAP, UNLIKELY, EVEN, LIKELY, VERY_LIKELY, BOUNDARY = -inf, -2.0, 0.0, 3.0, 5.5, inf

HEADLINE = 1.5
"""The odds after a document's first line, where it stops a little short of a margin that is not sharp."""
NARROW = 35
"""Text that shows no margin is taken to have room for this many characters in a line."""

_LINE_END = re.compile(r"[\n\r\x85]")
_BARE_MARK = re.compile(rf"[{re.escape(marks.BULLETS)}]|\d{{1,2}}[.)]|[a-z]\)")


def find_breaks(text: str) -> list[Break]:
    """The breaks in text order, but for the usual ones: a wrap, or a blank line that ends a paragraph."""
    if not _LINE_END.search(text.strip().replace("\n\n", "")):
        return []
    lines = read_lines(text)
    return [
        (line.position, odds)
        for line, odds in zip(lines[1:], _judge(lines)[1:], strict=True)
        if odds != (BOUNDARY if line.follows_blank else WRAP)
    ]


def _judge(lines: list[Line]) -> list[float]:
    """The odds of a boundary before each line."""
    odds = [BOUNDARY] * len(lines)
    is_verse = continues_stanza(lines)
    first = 0  # The line that opens the paragraph.
    for index, margin in zip(range(1, len(lines)), margins(lines), strict=False):
        line, following = lines[index - 1], lines[index]
        if following.follows_blank:
            is_wrap = isinstance(margin, Margin) and _spans_blank(line, following, margin)
            odds[index] = WRAP if is_wrap else BOUNDARY
        elif is_verse[index] or _belong_together(line, following):
            odds[index] = WRAP
        elif (
            following.start is Start.BULLET
            or _is_item(lines, index - 1)
            or Start.TABLE in (line.start, following.start)
            or _is_next_entry(lines[first], line, following)
        ):
            odds[index] = BOUNDARY
        elif not isinstance(margin, Margin):
            odds[index] = _unwrapped(line, following, longest=margin)
        elif line.reach < margin.full:
            odds[index] = _after_short(line, following, margin)
        elif index == 1 and _may_be_headline(line, following):
            odds[index] = UNLIKELY if line.reach > margin.width else HEADLINE
        else:
            odds[index] = _after_full(lines, first, index)
        if odds[index] >= LIKELY:
            first = index
    return odds


def _belong_together(line: Line, following: Line) -> bool:
    """A broken word, or an item's bullet or number that has a line to itself, as in the text of a PDF."""
    if following.start not in (Start.SMALL, Start.CAPITAL, Start.OTHER):
        return False
    return line.end is End.HYPHEN or bool(_BARE_MARK.fullmatch(line.text) and following.length <= LONG)


def _is_item(lines: list[Line], index: int) -> bool:
    """Whether the line ends in a semicolon, and so does one beside it."""
    if not lines[index].text.endswith(";"):
        return False
    return sum(line.text.endswith(";") for line in lines[max(0, index - 1) : index + 2]) > 1


def _is_next_entry(opening: Line, line: Line, following: Line) -> bool:
    """Whether the following line lines up with the paragraph's opening one, as in a glossary or a tariff."""
    if following.indent != opening.indent or following.start not in (Start.CAPITAL, Start.OTHER):
        return False
    has_like_code = opening.text[:3].isdecimal() and opening.text[:3] == following.text[:3]
    return has_like_code or line.indent > opening.indent + 1


def _may_be_headline(line: Line, following: Line) -> bool:
    opens_sentence = following.text.lstrip(marks.DASHES + ' "„')[:1].isupper()
    return line.end is End.OPEN and line.length > NARROW and opens_sentence


def _spans_blank(line: Line, following: Line, margin: Margin) -> bool:
    """OCR and page breaks put blank lines inside sentences."""
    is_unfinished = line.end in (End.OPEN, End.HYPHEN, End.COMMA)
    return is_unfinished and following.start is Start.SMALL and line.reach >= 0.9 * margin.full


def _unwrapped(line: Line, following: Line, longest: int) -> float:
    """Where the text shows no margin. It may yet be wrapped, if it is short or was broken by hand."""
    is_full, is_short = line.reach > longest, line.reach < 0.6 * max(longest, NARROW)
    if longest > WIDEST or (longest > LONG and line.reach < 0.8 * longest):
        return LIKELY if line.ends_in_particle else BOUNDARY
    if following.start is Start.SMALL:
        if line.end is End.STOP:
            return EVEN if is_full else LIKELY
        if line.end is End.COLON:
            return WRAP if is_full and not is_short else BOUNDARY
        if line.comes_to_stop or line.end is End.COMMA or line.ends_in_particle:
            return WRAP
        return BOUNDARY if longest < 45 else LIKELY
    if following.start in (Start.DASH, Start.LIST_NUMBER):
        may_be_wrap = is_full and line.end is End.OPEN and line.length > NARROW
        return EVEN if may_be_wrap and line.start is not following.start else BOUNDARY
    if line.end is End.STOP:
        if is_short:
            return BOUNDARY if line.start is Start.LIST_NUMBER else VERY_LIKELY
        return EVEN if is_full and line.length > NARROW else LIKELY
    if line.end is End.COMMA or line.ends_in_particle:
        return UNLIKELY if is_full else EVEN
    if is_short and following.start is Start.CAPITAL:
        return BOUNDARY
    if line.start is Start.LIST_NUMBER and line.length < 50 and following.start is Start.CAPITAL:
        return VERY_LIKELY
    if is_short or not is_full:
        return VERY_LIKELY if line.reach < 0.85 * longest else LIKELY
    return UNLIKELY if line.length > 100 or line.has_stop else EVEN


def _after_short(line: Line, following: Line, margin: Margin) -> float:
    """In wrapped text, after a line that had room for the next word."""
    is_clear = line.reach < 0.7 * margin.full
    if following.start is Start.SMALL:
        if line.end is End.COLON and is_clear:
            return BOUNDARY
        return UNLIKELY if is_clear and line.end is not End.COMMA else WRAP
    if following.start is Start.LIST_NUMBER and (is_clear or line.end is not End.STOP):
        return BOUNDARY
    if following.start is Start.DASH and line.end is not End.OPEN:
        return BOUNDARY
    if line.end is End.COMMA or (following.start is Start.OTHER and line.end is End.OPEN):
        return EVEN if is_clear else WRAP
    return BOUNDARY if is_clear and not line.ends_in_particle else LIKELY


def _after_full(lines: list[Line], first: int, index: int) -> float:
    """In wrapped text, after a line that reaches the margin: a wrap, but for a sign of a new paragraph."""
    line, following = lines[index - 1], lines[index]
    if following.start is Start.LIST_NUMBER:
        return _before_number(lines, index)
    if following.start is Start.DASH and following.text[1:].lstrip()[:1].islower():
        is_in_list = lines[first].start is Start.DASH and lines[first].text[1:].lstrip()[:1].islower()
        return BOUNDARY if is_in_list or line.end is End.COLON else WRAP
    if following.start is Start.SMALL:
        return WRAP
    if line.end is End.STOP:
        after = lines[min(index + 1, len(lines) - 1)]
        is_indented = following.indent > max(line.indent, after.indent) + 1
        return LIKELY if is_indented else WRAP
    return WRAP


def _before_number(lines: list[Line], index: int) -> float:
    """A wrap may put `254)` of `(poz. 254)` or `2.` of `w ust. 2.` at the start of a line."""
    line, following = lines[index - 1], lines[index]
    if line.end is End.COLON or following.indent < line.indent or _continues_list(lines, index):
        return BOUNDARY
    if marks.LIST_NUMBER.fullmatch(following.text) and following.indent > line.indent + 8:
        return BOUNDARY
    return EVEN if line.end is End.STOP and following.text[0] in "§123456789" else WRAP


def _continues_list(lines: list[Line], index: int) -> bool:
    """Whether the line's number follows that of a line not far above."""
    own = marks.LIST_NUMBER.match(lines[index].text)
    if not own or not (number := own["number"]):
        return False
    if number.isdecimal():
        before = str(int(number) - 1)
    elif len(number) == 1 and number.islower():
        before = chr(ord(number) - 1)
    else:
        return False
    opening = lines[index].text[: own.start("number")] + before + own["close"]
    return any(line.text.lstrip('"„').startswith(opening) for line in lines[max(0, index - 20) : index])
