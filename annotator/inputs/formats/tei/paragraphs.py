"""Turns the markup inside TEI's `text` into paragraphs of plain text."""

import re
from collections.abc import Mapping

from annotator.inputs.formats.tei.segments import (
    CLOSE,
    GLUE,
    OPEN,
    SENTENCE_END,
    SENTENCE_START,
    has_text,
    speaker_name,
)

# fmt: off
_PARAGRAPHS = {
    "ab", "argument", "back", "body", "byline", "castItem", "cell", "closer", "dateline", "div", "docAuthor",
    "docDate", "docImprint", "epigraph", "front", "head", "item", "lg", "list", "opener", "p", "row",
    "salute", "signed", "sp", "speaker", "table", "text", "titlePart", "trailer", "u",
    *(f"div{level}" for level in range(1, 8)),
}
# fmt: on

# The editor's words and the page's furniture.
_NOT_TEXT = {"binaryObject", "del", "desc", "figDesc", "fs", "fw", "gap", "index", "rdg"}

# Of two readings in a `choice`, the one that a dictionary knows is kept.
_UNEDITED = {"abbr", "orig", "sic"}

_SPEECH = ("u", "sp", "annotationBlock")
_MILESTONES = ("lb", "pb", "cb", "gb", "milestone")
_ANNOTATION = {"lemma", "pos", "msd", "ana"}

# Marks that XML itself can't hold, so no text is mistaken for one. A word goes on after `_NO_BREAK`.
# `_WEAK` stands around punctuation inside a word, and `_STRONG` after punctuation that ends one.
_BREAK, _LINE, _NO_BREAK, _WEAK, _STRONG = "\0", "\1", "\2", "\3", "\4"
# A spoken paragraph begins with the number of its speaker and this.
_SAYS = "\5"
_LINES = re.compile(f" ?{_LINE}[ {_LINE}]*")
_HYPHEN = "[-\xad\u2010\xac]"
_WEAK_HYPHEN = re.compile(f"{_WEAK} ?{_HYPHEN} ?{_WEAK} ?[{_LINE}{_NO_BREAK}]")
# The parts of a word may each be a `w`.
_BETWEEN_PARTS = re.compile(f"{CLOSE} ?{_WEAK}([^{_WEAK}{OPEN}{CLOSE}]*){_WEAK} ?{OPEN}")
_TAGGED_HYPHEN = re.compile(f"({CLOSE}?) ?{OPEN}({_HYPHEN}){CLOSE}(?= ?{_NO_BREAK})")
_BROKEN_WORD = re.compile(
    f"({_HYPHEN}?) ?({CLOSE}?){GLUE}? ?{_NO_BREAK}[ {_LINE}{_NO_BREAK}{GLUE}]*({OPEN}?)"
)


class Paragraphs:
    """Gathers one document's text from parser events. A note follows the paragraph that it interrupts."""

    def __init__(self, max_chars: int) -> None:
        self.has_features = self.was_annotated = False
        self._max_visible, self._max_length = 1.1 * max_chars + 1000, 2 * max_chars + 100_000
        self._n_visible = self._length = 0
        self._parts: list[str] = []
        self._notes: list[str] = []
        self._open: list[tuple[str, str]] = []
        self._names: list[str | None] = []
        self._speaking: list[tuple[int, int]] = []  # The depth of an open element, and its speaker's number.
        self._n_skipped = self._n_notes = 0
        self._in_segment = self._is_too_long = False

    def start(self, name: str, attributes: Mapping[str, str]) -> None:
        """An element opens."""
        self.has_features |= name == "fs" or (name == "seg" and "corresp" in attributes)
        if self._n_skipped or name in _NOT_TEXT or (name in _UNEDITED and self._is_in_choice()):
            if name == "gap":
                self.data(" ")
            self._n_skipped += 1
            return
        if name == "note":
            self._n_notes += 1
        if (name in _SPEECH and "who" in attributes) or name == "speaker":  # A label is not spoken.
            self._speaking.append((len(self._open), len(self._names)))
            self._names.append(speaker_name(attributes.get("who", "")))
        before = after = ""
        if name in ("w", "pc"):
            before, after = self._segment(name, attributes)
        elif name in _PARAGRAPHS or name == "note":
            before = after = _BREAK
        elif name == "l":
            before = after = _LINE
        elif name in _MILESTONES:
            goes_on = attributes.get("break", "no" if self._in_segment else "yes") == "no"
            before = _NO_BREAK if goes_on else _LINE if name == "lb" else " "
        elif name == "s":
            before, after = " " + SENTENCE_START, SENTENCE_END + " "
        elif name in ("stage", "pause", "space"):
            before = after = " "
        self._add(before)
        self._open.append((name, after))

    def data(self, text: str) -> None:
        """Characters arrive."""
        if self._n_skipped or self._is_too_long or self._is_in_choice():
            return
        if text.strip(" \t\r\n"):
            self._n_visible += len(text) - text.count(" ") - text.count("\n")
            self._add(text)
        else:
            self._add(" ")
        # Spaces, marks and some hyphens will go, so the exact check is left to the record.
        self._is_too_long = self._n_visible > self._max_visible or self._length > self._max_length

    def end(self, name: str) -> None:
        """An element closes."""
        if self._n_skipped:
            self._n_skipped -= 1
            return
        after = self._open.pop()[1]
        if self._speaking and self._speaking[-1][0] == len(self._open):
            self._speaking.pop()
        self._add(after)
        self._in_segment &= CLOSE not in after
        if name == "note":
            self._n_notes -= 1

    def marked(self) -> tuple[str | None, list[str | None]]:
        """The text with the marks of `segments`, or None if too long, and each paragraph's speaker."""
        if self._is_too_long:
            return None, []
        paragraphs, speakers = [], []
        for written in "".join(self._parts + self._notes).split(_BREAK):
            number, _, paragraph = written.rpartition(_SAYS)
            if paragraph := _tidied(paragraph):
                paragraphs.append(paragraph)
            if has_text(paragraph):
                speakers.append(self._names[int(number)] if number else None)
        return "\n\n".join(paragraphs), speakers

    def _segment(self, name: str, attributes: Mapping[str, str]) -> tuple[str, str]:
        """The marks around a `w` or a `pc`. Of nested ones, the outermost is the segment."""
        self.was_annotated = self.was_annotated or not _ANNOTATION.isdisjoint(attributes)
        if name == "pc" and attributes.get("force") == "weak":
            return _WEAK, _WEAK
        if self._in_segment:
            return "", ""
        self._in_segment, join = True, attributes.get("join")
        is_strong = attributes.get("force") == "strong"
        return (GLUE if join in ("left", "both") else "") + OPEN, CLOSE + (
            GLUE if join in ("right", "both") else ""
        ) + (_STRONG if is_strong else "")

    def _is_in_choice(self) -> bool:
        return bool(self._open) and self._open[-1][0] == "choice"

    def _add(self, text: str) -> None:
        if not text:
            return
        self._length += len(text)
        (self._notes if self._n_notes else self._parts).append(text)
        if text == _BREAK and not self._n_notes:
            self._parts += self._notes
            self._notes.clear()
            if self._speaking:
                self._parts.append(f"{self._speaking[-1][1]}{_SAYS}")


def _tidied(paragraph: str) -> str:
    # A regular expression would make a string of every word.
    for space in ("\t", "\r", "\n", "  "):
        while space in paragraph:
            paragraph = paragraph.replace(space, " ")
    if _WEAK in paragraph:
        paragraph = _WEAK_HYPHEN.sub(_NO_BREAK, paragraph)
        paragraph = _BETWEEN_PARTS.sub(r"\1", paragraph).replace(_WEAK, "")
    if _NO_BREAK in paragraph:
        paragraph = _BROKEN_WORD.sub(_joined, _TAGGED_HYPHEN.sub(r"\2\1", paragraph))
    paragraph = paragraph.replace(_STRONG, "")
    return (_LINES.sub("\n", paragraph) if _LINE in paragraph else paragraph).strip(" \n")


def _joined(match: re.Match[str]) -> str:
    """A hyphen at the break is the printer's, unless it stands as in `Bielsko-Biała` or `20-letni`."""
    hyphen, close, open_ = match.groups()
    before, after = (
        match.string[match.start() - 1 : match.start()],
        match.string[match.end() : match.end() + 1],
    )
    is_kept = (
        hyphen in "-\u2010"
        and after != hyphen
        and (not (before + after).isalpha() or (before.islower() and after.isupper()))
    )
    is_one_word = close and open_ and (hyphen or (before + after).isalnum())
    return (hyphen if is_kept else "") + (
        "" if is_one_word else close + (GLUE if close and open_ else "") + open_
    )
