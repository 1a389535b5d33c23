"""A user's own lemmas and tags: lines of form, lemma and optional tag, separated by tabs."""

import codecs
import difflib
import os
import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import cached_property
from math import prod
from pathlib import Path
from typing import NamedTuple

from annotator.errors import UserError
from annotator.text.characters import INVISIBLE
from annotator.text.dictionary import MAX_CHUNK, is_safe
from annotator.text.tagset import expand

_HEADINGS = {"form": 0, "forma": 0, "token": 0, "word": 0, "lemma": 1, "lemat": 1, "tag": 2, "znacznik": 2}
_INVISIBLE = re.compile(f"[{INVISIBLE}\u200b]")
_LINE_END = re.compile(r"\r\n?|\n")
_PLAIN_MARKS = str.maketrans("’‘ʼ´`‐‑", "'''''--")
_MAX_TAG = 100
_MAX_ALTERNATIVES = 200


class UserWord(NamedTuple):
    form: str
    lemma: str
    tag: str
    """Empty where the model chooses it."""


class UserDictionary:
    """A form matches text with any kind of apostrophe or hyphen, and with more capitals but not fewer."""

    def __init__(self, lines: dict[UserWord, int], name: str) -> None:
        """`lines` says where each word stands in the file called `name`."""
        self.name = name
        self._lines = lines
        self._words: dict[str, list[UserWord]] = {}
        for word in sorted(lines):
            self._words.setdefault(_key(word.form), []).append(word)
        self.longest = max((len(word.form) for word in lines), default=0)

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> "UserDictionary":
        try:
            content = Path(path).read_bytes()
        except OSError as error:
            raise UserError(f"cannot read the dictionary {path}: {error.strerror}") from error
        # A spreadsheet's "Unicode text" is UTF-16.
        encoding = "utf-16" if content[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8"
        try:
            return cls.parse(content.decode(encoding), str(path))
        except UnicodeDecodeError as error:
            number = len(_LINE_END.split(content[: error.start].decode(encoding)))
            raise UserError(f"{path}, line {number}: not UTF-8; save the file as UTF-8 text") from error

    @classmethod
    def parse(cls, text: str, name: str = "dictionary") -> "UserDictionary":
        lines: dict[UserWord, int] = {}
        for number, line in enumerate(_LINE_END.split(_INVISIBLE.sub("", text)), 1):
            cells = _cells(unicodedata.normalize("NFC", line))
            if not cells or _is_comment(cells):
                continue
            columns = [_HEADINGS.get(cell.lower()) for cell in cells]
            if not lines and None not in columns and len(set(columns)) > 1:
                if columns != [0, 1, 2][: len(columns)]:
                    raise UserError(f"{name}, line {number}: put the columns in the order form, lemma, tag")
                continue
            if fault := _fault(cells):
                raise UserError(f"{name}, line {number}: {fault}")
            form, lemma, tags = (*cells, "")[:3]
            for tag in expand(tags):
                lines.setdefault(UserWord(form, lemma, tag), number)
        return cls(lines, name)

    @cached_property
    def text(self) -> str:
        """The same for all files with the same entries, whatever their order, comments and encoding."""
        rows = ["\t".join(_quoted(cell) for cell in word if cell) for word in sorted(self._lines)]
        return "".join(f"{row}\n" for row in ["form\tlemma\ttag", *rows])

    def __len__(self) -> int:
        return len(self._lines)

    def checked(self, tags: Collection[str]) -> "UserDictionary":
        """This dictionary with its tags spelt as in `tags`. Any other tag is an error."""
        spellings = {tag.lower(): tag for tag in tags} | {tag: tag for tag in tags} | {"": ""}
        lines: dict[UserWord, int] = {}
        for word, number in self._lines.items():
            place = f"{self.name}, line {number}"
            tag = spellings.get(word.tag, spellings.get(word.tag.lower()))
            if tag is None:
                raise UserError(f"{place}: unknown tag {word.tag!r}; {_nearest(word.tag, tags)}")
            if not tag and ":" in word.lemma and word.lemma in spellings:
                raise UserError(f"{place}: a tag stands where the lemma should; write form, lemma, tag")
            lines.setdefault(word._replace(tag=tag), number)
        return UserDictionary(lines, self.name)

    def words(self, form: str) -> list[UserWord]:
        """The entries for a form. Of those that differ in capitals, the ones nearest to it."""
        words = self._words.get(_key(form))
        if words is None:
            return []
        own = _capitals(form)
        fitting = [(len(capitals), word) for word in words if (capitals := _capitals(word.form)) <= own]
        most = max((count for count, _ in fitting), default=0)
        return [word for count, word in fitting if count == most]


def _key(form: str) -> str:
    return form.lower() if form.isalpha() else form.lower().translate(_PLAIN_MARKS)


def _capitals(form: str) -> set[int]:
    return {index for index, letter in enumerate(form) if letter.isupper()}


def _cells(line: str) -> list[str]:
    """Without the quotes, padding and empty last cells that spreadsheets and editors add."""
    cells = [cell.strip() for cell in line.split("\t")]
    cells = [cell[1:-1].replace('""', '"').strip() if _is_quoted(cell) else cell for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _is_quoted(cell: str) -> bool:
    return len(cell) > 1 and cell[0] == cell[-1] == '"'


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"' if _is_quoted(cell) else cell


def _is_comment(cells: list[str]) -> bool:
    """A hashtag with a lemma is an entry."""
    return cells[0].startswith("#") and (len(cells) == 1 or " " in cells[0])


def _fault(cells: list[str]) -> str | None:
    form = cells[0]
    if len(cells) == 1:
        return f"no lemma after {form[:60]!r}; separate form, lemma and optional tag with tabs"
    if not form or not cells[1]:
        return f"the {'lemma' if form else 'form'} is empty; put one tab between columns"
    if len(cells) > 3:
        return f"{len(cells)} columns; write only form, lemma and optional tag"
    if len(form) > MAX_CHUNK:
        return f"the form is longer than {MAX_CHUNK} characters"
    if not is_safe(form):
        return f"the form {form!r} has a space or an unprintable character; give each word its own line"
    if len(cells) == 3 and len(cells[2]) > _MAX_TAG:
        return f"the tag is longer than {_MAX_TAG} characters"
    if len(cells) == 3 and prod(part.count(".") + 1 for part in cells[2].split(":")) > _MAX_ALTERNATIVES:
        return "the tag has too many alternatives"
    return None


def _nearest(tag: str, tags: Iterable[str]) -> str:
    nearest = difflib.get_close_matches(tag.lower(), list(tags), n=1, cutoff=0)
    return f"the nearest is {nearest[0]!r}" if nearest else "this model gives no tags"
