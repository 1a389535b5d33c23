"""Finds verse whose sentences run over lines that all start in capitals."""

from itertools import groupby

from annotator.text.layout.lines import End, Line, Start

LONGEST_VERSE = 80


def continues_stanza(lines: list[Line]) -> list[bool]:
    """For each line, whether it goes on with a stanza whose lines start in capitals even after a comma."""
    result = [False] * len(lines)
    stanzas, count = [], 0
    for index, line in enumerate(lines):
        if line.follows_blank or max(line.length, lines[index - 1].length) > LONGEST_VERSE:
            count += 1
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
