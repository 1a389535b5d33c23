"""Edits that keep a text's length, so that an offset means the same before and after them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from annotator.text.characters import FILLER, VISIBLE, normalise

BLANK = "\u2060"
"""An invisible character. It stands for text that belongs to no segment, as `FILLER` does for text in one."""


class Respelling(NamedTuple):
    """Overwrites as many characters as its text has."""

    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def replacing(start: int, end: int, text: str = "") -> Respelling:
    """Reads a stretch as `text`, or if that is empty as a silent part of the character before it."""
    return Respelling(start, text.ljust(end - start, FILLER))


def blanking(start: int, end: int, gap: str = "") -> Respelling:
    """Reads a stretch as some white space, or as nothing."""
    return Respelling(start, gap.ljust(end - start, BLANK))


def respelling(start: int, written: str, spelling: str) -> Respelling:
    """Reads a word as `spelling`, which has no more letters than it."""
    form, cuts = normalise(written)
    spelling = spelling.ljust(len(form), FILLER)
    if cuts is None:
        return Respelling(start, spelling)
    clusters = []
    for low, high in pairwise(cuts):
        cluster = written[cuts[low][1] : cuts[high][1]]
        is_changed = high - low == 1 and form[low] != spelling[low]
        clusters.append(spelling[low].ljust(len(cluster), FILLER) if is_changed else cluster)
    return Respelling(start, "".join(clusters))


def edited(text: str, edits: Iterable[Respelling]) -> str:
    """The edits are in text order and do not overlap."""
    stretches: list[str] = []
    position = 0
    for start, replacement in edits:
        stretches += (text[position:start], replacement)
        position = start + len(replacement)
    return "".join([*stretches, text[position:]])


def keeps_segments(edit: Respelling, boundaries: list[int]) -> bool:
    """Whether given segments, whose starts and ends in turn are `boundaries`, keep their spans."""
    after_start, before_end = bisect_right(boundaries, edit.start), bisect_left(boundaries, edit.end)
    if after_start < before_end:
        return FILLER not in edit.text and BLANK not in edit.text
    if after_start % 2 == 0:
        return not edit.text.startswith(FILLER)
    first, last = edit.text[0], edit.text[-1]
    keeps_start = boundaries[after_start - 1] < edit.start or (first != FILLER and VISIBLE.match(first))
    keeps_end = edit.end < boundaries[after_start] or VISIBLE.match(last)
    return bool(keeps_start and keeps_end)
