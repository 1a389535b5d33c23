"""Turns the markup inside TEI's `text` into paragraphs of plain text."""

import re
from collections.abc import Mapping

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

# Marks that XML itself can't hold, so no text is mistaken for one.
_BREAK, _LINE, _GLUE = "\0", "\1", "\2"
_SPACE = re.compile(r"[ \t\r\n]+")
_GLUED = re.compile(f" ?{_GLUE}[ {_GLUE}]*")
_LINES = re.compile(f" ?{_LINE}[ {_LINE}]*")


class Paragraphs:
    """Gathers one document's text from parser events. A note follows the paragraph that it interrupts."""

    def __init__(self, max_chars: int) -> None:
        self.has_features = False
        self._max_chars, self.length = max_chars, 0
        self._parts: list[str] = []
        self._notes: list[str] = []
        self._open: list[tuple[str, str]] = []
        self._n_skipped = self._n_notes = 0

    def start(self, name: str, attributes: Mapping[str, str]) -> None:
        """An element opens."""
        self.has_features |= name == "fs" or (name == "seg" and "corresp" in attributes)
        if self._n_skipped or name in _NOT_TEXT or (name in _UNEDITED and self._is_in_choice()):
            if name == "gap":
                self.data(" ")
            self._n_skipped += 1
            return
        self._n_notes += name == "note"
        before = after = ""
        if name in _PARAGRAPHS or name == "note":
            before = after = _BREAK
        elif name == "l":
            before = after = _LINE
        elif name in ("lb", "pb", "cb"):
            before = _GLUE if attributes.get("break") == "no" else _LINE * (name == "lb")
        elif name in ("w", "pc"):
            before = _GLUE * (attributes.get("join") in ("left", "both"))
            after = _GLUE * (attributes.get("join") in ("right", "both"))
        elif name in ("s", "stage", "pause", "space"):
            before = after = " "
        self._add(before)
        self._open.append((name, after))

    def data(self, text: str) -> None:
        """Characters arrive."""
        if not self._n_skipped and not self._is_in_choice():
            self._add(text if self._is_too_long() else _SPACE.sub(" ", text))

    def end(self, name: str) -> None:
        """An element closes."""
        if self._n_skipped:
            self._n_skipped -= 1
            return
        self._add(self._open.pop()[1])
        self._n_notes -= name == "note"

    def text(self) -> str | None:
        """The paragraphs with blank lines between them, or None if they are far past the limit."""
        if self._is_too_long():
            return None
        marked = _SPACE.sub(" ", "".join(self._parts + self._notes))
        paragraphs = _LINES.sub("\n", _GLUED.sub("", marked)).split(_BREAK)
        return "\n\n".join(filter(None, (paragraph.strip(" \n") for paragraph in paragraphs)))

    def _is_in_choice(self) -> bool:
        return bool(self._open) and self._open[-1][0] == "choice"

    def _is_too_long(self) -> bool:
        # The count includes marks and spaces that will go, so the exact check is left to the record.
        return self.length > 2 * self._max_chars + 1000

    def _add(self, text: str) -> None:
        self.length += len(text)
        if not text or self._is_too_long():
            return
        (self._notes if self._n_notes else self._parts).append(text)
        if text == _BREAK and not self._n_notes:
            self._parts += self._notes
            self._notes.clear()
