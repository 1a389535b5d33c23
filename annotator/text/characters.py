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

_LINE_BREAK = re.compile(r"\r?\r?\n|[\r\x85\u2028]")
_INVISIBLE = re.compile(f"[{INVISIBLE}]")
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
    """A chunk in NFC without its invisible characters, and the way back to the untouched one.

    The second value maps each offset of the result at which it may be cut to two offsets in `chunk`:
    where the text before the cut ends, and where the text after it starts. It is None if nothing changed
    and every offset will do.
    """
    if _ALREADY_NORMAL.fullmatch(chunk):
        return chunk, None
    forms, cuts, length, previous_end = [], {}, 0, 0
    for start, end in _clusters(chunk):
        cuts[length] = (previous_end, start)
        forms.append(unicodedata.normalize("NFC", _INVISIBLE.sub("", chunk[start:end])))
        length += len(forms[-1])
        previous_end = end
    cuts[length] = (previous_end, previous_end)
    return "".join(forms), cuts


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
        if continues and clusters and start - clusters[-1][0] < 32:
            clusters[-1][1] = start + 1
        else:
            clusters.append([start, start + 1])
    return clusters
