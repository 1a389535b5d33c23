"""Given tokens that hold several words, such as `zrobiłem` or `biało-czerwonego`.

The network labels each piece as if the text had been cut the usual way. So such a token's lemma is made from
those of its words, and its tag is that of the main one.
"""

from typing import NamedTuple

from annotator.text.pieces import Entry
from annotator.text.word_cache import Pieces, WordCache

HYPHEN = "-"


class CompoundWord(NamedTuple):
    piece: int
    """Its first piece in the block."""
    entry: int


def words_of(span: range, pieces: Pieces, word_cache: WordCache) -> list[CompoundWord]:
    """The words that hyphens join, less any clitics at the end. None if the token is not made that way."""
    entries = {piece: word_cache.entries[pieces.entry[piece]] for piece in span}

    def word(members: range) -> CompoundWord:
        return CompoundWord(
            members.start, word_cache.segment_entry("".join(entries[piece].form for piece in members))
        )

    def is_known(item: CompoundWord) -> bool:
        return bool(word_cache.entries[item.entry].analyses)

    while len(span) > 1 and _is_clitic(entries[span[-1]]):
        span = span[:-1]
        if is_known(word(span)):
            return [word(span)]
    hyphens = [piece for piece in span if entries[piece].form == HYPHEN]
    starts = [span.start, *(piece + 1 for piece in hyphens)]
    words = [word(range(start, end)) for start, end in zip(starts, [*hyphens, span.stop], strict=True)]
    # Not an acronym or a name with its ending, as in ZUS-ach: that is one segment in the usual cut too.
    forms = [word_cache.entries[item.entry].form for item in words]
    is_compound = all(map(is_known, words)) and min(map(len, forms)) > 2 and not forms[0].isupper()
    return words if hyphens and is_compound else []


def _is_clitic(entry: Entry) -> bool:
    """An abbreviation's full stop counts as one."""
    return entry.form.lower() in ("by", "ń", "że", "ż", ".") or any(
        item.reading.tags[0].startswith("aglt") for item in entry.analyses
    )
