"""Which characters separate segments, which are invisible, and how the rest is normalised."""

import re
import unicodedata
from enum import IntEnum

# White space, control characters, the zero-width spaces and lone surrogates.
SEPARATORS = r"\s\x00-\x1f\x7f-\x9f\u180e\u200b\ud800-\udfff"
# The rest of Unicode's category Cf: soft hyphen, byte order mark, joiners, direction marks.
INVISIBLE = (
    r"\xad\u0600-\u0605\u061c\u06dd\u070f\u0890\u0891\u08e2\u200c-\u200f\u202a-\u202e\u2060-\u206f\ufeff"
    r"\ufff9-\ufffb\U000110bd\U000110cd\U00013430-\U0001343f\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
    r"\U000e0001\U000e0020-\U000e007f"
)

GAP = re.compile(f"([{SEPARATORS}][{SEPARATORS}{INVISIBLE}]*)")
VISIBLE = re.compile(f"[^{SEPARATORS}{INVISIBLE}]")

FILLER = "\ufdd0"
"""A noncharacter that spelling writes over what it does not read. It is part of the character before it."""
LIGATURES = "ﬀﬁﬂﬃﬄﬅﬆ"

_LINE_BREAK = re.compile(r"\r?\r?\n|[\r\x85\u2028]")
_INVISIBLE = re.compile(f"[{INVISIBLE}]")
_UNREAD = re.compile(f"[{INVISIBLE}{FILLER}]")
_SPELT_OUT = {ord(ligature): unicodedata.normalize("NFKC", ligature) for ligature in LIGATURES}
_SEPARATORS = re.compile(f"[{SEPARATORS}]+")
_ALREADY_NORMAL = re.compile(r"[!-\xac\xae-\u02ff\u2010-\u2027]*")
_JOINER = "\u200d"


class Gap(IntEnum):
    """What stands before a piece."""

    NONE = 0
    SPACE = 1
    LINE = 2
    PARAGRAPH = 3


def gap_kind(gap: str) -> Gap:
    """A blank line ends a paragraph. A single line break does not, as text may be hard-wrapped."""
    if not gap:
        return Gap.NONE
    n_breaks = len(_LINE_BREAK.findall(gap))
    if n_breaks > 1 or "\u2029" in gap:
        return Gap.PARAGRAPH
    return Gap.LINE if n_breaks else Gap.SPACE


def normalise(chunk: str) -> tuple[str, dict[int, tuple[int, int]] | None]:
    """A chunk in NFC without its invisible characters and ligatures, and the way back to the untouched one.

    The second value maps each offset of the result at which it may be cut to two offsets in `chunk`:
    where the text before the cut ends, and where the text after it starts. It is None if nothing changed
    and every offset will do.
    """
    if _ALREADY_NORMAL.fullmatch(chunk):
        return chunk, None
    forms, cuts, length, previous_end = [], {}, 0, 0
    for start, end in _clusters(chunk):
        cuts[length] = (previous_end, start)
        cluster = _UNREAD.sub("", chunk[start:end]).translate(_SPELT_OUT)
        forms.append(unicodedata.normalize("NFC", cluster))
        length += len(forms[-1])
        previous_end = end
    cuts[length] = (previous_end, previous_end)
    return "".join(forms), cuts


def as_written(stretch: str, *, has_spaces: bool) -> str:
    """A segment's `token`: in NFC, with no invisible character and no line break.

    Unless the segment was read with spaces in it, white space stays only before a digit.
    """
    if stretch.isalpha() and _ALREADY_NORMAL.fullmatch(stretch):
        return stretch
    visible = _INVISIBLE.sub("", stretch)

    def space(gap: re.Match[str]) -> str:
        if not has_spaces and not visible[gap.end() : gap.end() + 1].isdigit():
            return ""
        return gap[0] if len(gap[0]) == 1 and unicodedata.category(gap[0]) == "Zs" else " "

    return unicodedata.normalize("NFC", _SEPARATORS.sub(space, visible))


def _clusters(chunk: str) -> list[list[int]]:
    """Spans of what a reader sees as one character: a letter with its accents, a composed emoji."""
    clusters: list[list[int]] = []
    for match in VISIBLE.finditer(chunk):
        start, character = match.start(), match[0]
        category = unicodedata.category(character)
        continues = (
            category[0] == "M"
            or "\U0001f3fb" <= character <= "\U0001f3ff"  # skin tones
            or "\u1160" <= character <= "\u11ff"  # Hangul vowels and finals, which NFC composes
            or (category == "So" and chunk[start - 1 : start] == _JOINER)
        )
        # Normalising takes quadratic time in a run of accents; no script needs this many.
        if clusters and (character == FILLER or (continues and start - clusters[-1][0] < 32)):
            clusters[-1][1] = start + 1
        else:
            clusters.append([start, start + 1])
    return clusters
