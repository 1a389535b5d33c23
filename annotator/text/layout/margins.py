"""Finds the margin at which lines were wrapped, which may change in the course of a document."""

from collections.abc import Iterator
from dataclasses import dataclass

from annotator.text.layout.lines import Line

NARROWEST = 14
"""Lines typically shorter than this are a list of words, not wrapped text."""
LONG = 130
"""Text is seldom wrapped wider than this."""
WIDEST = 220
"""It takes several lines alike to show that it was wrapped wider than this."""
STRETCH = 16
"""Lines that share a margin. It is measured on them and on as many on each side."""
NEAR = 3


@dataclass(frozen=True, slots=True)
class Margin:
    """Where lines were wrapped, in characters."""

    width: int
    full: float
    """A line with this reach may have been broken for want of room."""


def margins(lines: list[Line]) -> Iterator[Margin | int]:
    """For each line, the margin at which it was wrapped or, if none shows, the longest length around it."""
    whole = _measure(lines)
    for first in range(0, len(lines), STRETCH):
        around = lines[max(0, first - STRETCH) : first + 2 * STRETCH]
        shared = whole if sum(line.runs_on for line in around) < 4 else _measure(around)
        longest = max(line.length for line in around)
        for index, line in enumerate(lines[first : first + STRETCH], first):
            near = lines[max(0, index + 1 - NEAR) : index + 1 + NEAR]
            margin = shared
            if not margin and line.comes_to_stop and sum(other.runs_on for other in near) > 1:
                margin = _measure([other for other in near if other.length <= LONG])
            if margin and line.length <= _stretched(margin.width):
                yield margin
            else:
                yield longest if longest > WIDEST else max(other.length for other in near)


def _stretched(width: int) -> float:
    """The longest that a line may be in text that is wrapped at about this width."""
    return 1.3 * width + 10


def _measure(lines: list[Line]) -> Margin | None:
    """The margin that the lines show, if those that run on are alike in length and the longest do run on."""
    wrapped = [line for line in lines if line.runs_on]
    if not wrapped:
        return None
    lengths, reaches = sorted(line.length for line in wrapped), sorted(line.reach for line in wrapped)
    count = len(wrapped)
    typical = lengths[count // 2]
    n_long = sum(line.length >= typical for line in lines)
    is_prose = typical >= 45 or any(line.has_stop for line in lines)
    if typical < NARROWEST or 4 * (count - count // 2) < n_long or not is_prose:
        return None
    # A paragraph or two may break off in the middle of a sentence.
    if count < 3 and max(line.length for line in lines) > min(WIDEST, _stretched(lengths[-1])):
        return None

    # In type of one width, no reach falls within the margin. In print and by hand, they overlap.
    width, least_reach = lengths[-1 - count // 10], reaches[count // 10]
    overlap, doubt = max(0, width + 1 - least_reach), 0.25 * width / count
    full = min(width + 1, least_reach) - 0.7 * overlap - doubt
    is_even = reaches[count // 4] >= 0.92 * lengths[-1 - count // 4]
    is_ragged = typical <= LONG and full >= 0.35 * width
    return Margin(width, max(full, 0.35 * width)) if is_even or is_ragged else None
