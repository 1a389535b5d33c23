"""Decides from a document's layout which line breaks are mere wraps and which end a paragraph.

Each break gets odds: the logarithm of the odds that it is a boundary, as far as the layout shows. Where
they are finite, the sentence splitter adds what the words show, and so decides.
"""

import re
from itertools import groupby
from math import inf

from annotator.text import marks
from annotator.text.lines import LONG, WIDEST, End, Line, Margin, Start, find_margin, read_lines

Break = tuple[int, float]
"""The position of a line's first visible character, and the odds of a boundary before it."""

WRAP, UNLIKELY, EVEN, LIKELY, BOUNDARY = -inf, -2.0, 0.0, 3.0, inf

STRETCH = 16
"""Lines that share a margin. It is measured on them and on as many on each side."""
NARROW = 35
"""Text that shows no margin is taken to have room for this many characters in a line."""
LONGEST_VERSE = 80

_LINE_END = re.compile(r"[\n\r\x85]")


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
    is_verse, ends_in_stop = _verse(lines), _ends_in_stop(lines)
    whole_margin = margin = find_margin(lines)
    has_long_lines = False
    first = 0  # The line that opens the paragraph.
    for index in range(1, len(lines)):
        if index % STRETCH == 1:
            around = lines[max(0, index - STRETCH) : index + 2 * STRETCH]
            shows_little = sum(line.runs_on for line in around) < 4
            margin = whole_margin if shows_little else find_margin(around)
            has_long_lines = any(line.length > WIDEST for line in around)
        line, following = lines[index - 1], lines[index]
        near = lines[max(0, index - 3) : index + 3]
        own_margin = margin
        if not margin and ends_in_stop[index] and sum(other.runs_on for other in near) > 1:
            own_margin = find_margin([other for other in near if other.length <= LONG])
        if own_margin and line.length > 1.3 * own_margin.width + 10:
            own_margin = None
        if following.follows_blank:
            odds[index] = WRAP if own_margin and _spans_blank(line, following, own_margin) else BOUNDARY
        elif is_verse[index] or _belong_together(line, following):
            odds[index] = WRAP
        elif following.start is Start.BULLET or _is_item(lines, index - 1):
            odds[index] = BOUNDARY
        elif own_margin is None:
            longest = WIDEST + 1 if has_long_lines else max(other.length for other in near)
            odds[index] = _unwrapped(line, following, longest, ends_in_stop=ends_in_stop[index])
        elif line.reach < own_margin.full:
            odds[index] = _after_short(line, following, own_margin)
        else:
            odds[index] = _after_full(lines, first, index)
        if odds[index] >= LIKELY:
            first = index
    return odds


def _belong_together(line: Line, following: Line) -> bool:
    """A broken word, or a bullet that has a line to itself."""
    if line.end is End.HYPHEN:
        return following.start in (Start.SMALL, Start.CAPITAL, Start.OTHER)
    return len(line.text) == 1 and line.text in marks.BULLETS


def _is_item(lines: list[Line], index: int) -> bool:
    """Whether the line ends in a semicolon, and so does one beside it."""
    return (
        lines[index].text[-1] == ";"
        and sum(line.text[-1] == ";" for line in lines[max(0, index - 1) : index + 2]) > 1
    )


def _spans_blank(line: Line, following: Line, margin: Margin) -> bool:
    """OCR and page breaks put blank lines inside sentences."""
    is_unfinished = line.end in (End.OPEN, End.HYPHEN, End.COMMA)
    return is_unfinished and following.start is Start.SMALL and line.reach >= 0.9 * margin.full


def _unwrapped(line: Line, following: Line, longest: int, *, ends_in_stop: bool) -> float:
    """Where the text shows no margin. It may yet be wrapped, if it is short or was broken by hand."""
    is_full, is_short = line.reach > longest, line.reach < 0.6 * max(longest, NARROW)
    if longest > WIDEST or (longest > LONG and line.reach < 0.8 * longest):
        return LIKELY if line.ends_in_particle else BOUNDARY
    if following.start is Start.SMALL:
        if line.end is End.STOP:
            return EVEN if is_full else LIKELY
        if line.end is End.COLON:
            return WRAP if is_full and not is_short else BOUNDARY
        if ends_in_stop or line.end is End.COMMA or line.ends_in_particle:
            return WRAP
        return BOUNDARY if longest < 45 else LIKELY
    if following.start in (Start.DASH, Start.LIST_NUMBER):
        return EVEN if is_full and line.end is End.OPEN and line.start is not following.start else BOUNDARY
    if line.end is End.STOP:
        return LIKELY
    if line.end is End.COMMA or line.ends_in_particle:
        return UNLIKELY if is_full else EVEN
    if is_short and following.start is Start.CAPITAL:
        return BOUNDARY
    if is_short or not is_full:
        return LIKELY
    return UNLIKELY if line.length > 100 or line.has_stop else EVEN


def _after_short(line: Line, following: Line, margin: Margin) -> float:
    """In wrapped text, after a line that had room for the next word."""
    is_clear = line.reach < 0.7 * margin.full
    if following.start is Start.SMALL:
        if line.end is End.COLON and is_clear:
            return BOUNDARY
        return EVEN if is_clear and line.end is not End.COMMA else WRAP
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
    if line.end is End.OPEN and following.start is Start.CAPITAL and first == index - 1 == 0:
        return UNLIKELY  # A headline may happen to fill its line.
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


def _ends_in_stop(lines: list[Line]) -> list[bool]:
    """For each line, whether it or the lines that it runs on to come to the end of a sentence."""
    result = [False] * len(lines)
    for index in reversed(range(len(lines))):
        line = lines[index]
        result[index] = (line.runs_on and result[index + 1]) or line.has_stop
    return result


def _verse(lines: list[Line]) -> list[bool]:
    """For each line, whether it goes on with a stanza whose lines start in capitals even after a comma."""
    result = [False] * len(lines)
    stanzas, count = [], 0
    for index, line in enumerate(lines):
        count += line.follows_blank or max(line.length, lines[index - 1].length) > LONGEST_VERSE
        stanzas.append(count)
    for _, group in groupby(range(len(lines)), stanzas.__getitem__):
        indices = list(group)
        if len(indices) > 1 and _is_stanza(lines[indices[0] : indices[-1] + 1]):
            result[indices[1] : indices[-1] + 1] = [True] * (len(indices) - 1)
    return result


def _is_stanza(lines: list[Line]) -> bool:
    starts = [line.start for line in lines]
    n_capitals = starts.count(Start.CAPITAL)
    if n_capitals < 0.7 * len(lines) or n_capitals + starts.count(Start.DASH) < 0.85 * len(lines):
        return False
    n_pauses = sum(line.end is End.COMMA for line in lines[:-1])
    lengths = sorted(line.length for line in lines)
    is_even = lengths[len(lines) // 4] >= 0.55 * lengths[-1 - len(lines) // 4]
    return n_pauses >= 0.15 * len(lines) and is_even and any(line.end is End.STOP for line in lines)
