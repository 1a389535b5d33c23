"""JSON: an array of objects, or objects one after another, read without loading the file."""

import json
import re
from collections.abc import Iterator
from typing import Any

from annotator.errors import InputError
from annotator.inputs import fields
from annotator.inputs.file import InputFile
from annotator.inputs.records import Item

_GAP = re.compile(r"[\s,\ufeff]*")
_NOT_AN_OBJECT = re.compile(r'(?:[^{\]"]++|"(?:[^"\\\n]++|\\.)*+"|"){1,1000}')
# An escape, a quote, a brace, or a line's start. With a set of characters first, it is found much faster.
_MARK = re.compile(r'[\\"{}\n](?:(?<=\\)[^\n]|(?<=\n)[ \t]*+\{?|(?<!\\))')

_BEGINS_A_VALUE = "[{,"
# A mark that is read one at a time costs as much as this many lines.
_MARK_PARTS = 2

# Enough to see a mark whole, or to tell a syntax error from a value that the buffer's end cuts.
_LOOKAHEAD = 256


class _Cursor:
    """A window on the file's text that keeps count of lines."""

    def __init__(self, file: InputFile) -> None:
        self._file, self._blocks = file, file.text()
        self.text, self.at, self.indent = "", 0, 0
        self.ended = False
        self.fault: InputError | None = None
        file.position = 1

    def fill(self, size: int) -> None:
        """Have `size` characters ahead, if the file has them."""
        if self.ended or (length := len(self.text) - self.at) >= size:
            return
        parts = [self.text[self.at :]]
        try:
            while length < size:
                parts.append(next(self._blocks))
                length += len(parts[-1])
        except StopIteration:
            self.ended = True
        except InputError as fault:  # Raised once the records before it are out.
            self.ended, self.fault = True, fault
        self.text, self.at = "".join(parts), 0

    def take(self, end: int) -> str:
        """Move on to `end`, and return what was passed."""
        passed, self.at = self.text[self.at : end], end
        self._file.position += passed.count("\n")
        return passed

    def next_character(self) -> str:
        """Skip white space and commas. The result is empty at the file's end."""
        while True:
            self.fill(_LOOKAHEAD)
            gap = _GAP.match(self.text, self.at)
            if not gap or not gap[0]:
                return self.text[self.at : self.at + 1]
            _, newline, indent = self.take(gap.end()).rpartition("\n")
            self.indent = len(indent) + (0 if newline else self.indent)


def read(file: InputFile) -> Iterator[Item]:
    """A record for each object at the top or in the array at the top."""
    cursor, n_open_arrays = _Cursor(file), 0
    while character := cursor.next_character():
        position = file.position
        if character in "[]":
            n_open_arrays += 1 if character == "[" else -1
            cursor.take(cursor.at + 1)
            file.advance(0, _MARK_PARTS)
        elif character != "{":
            stray = _NOT_AN_OBJECT.match(cursor.text, cursor.at)
            assert stray
            message = f"expected an object with named fields, found {cursor.take(stray.end())[:40]!r}"
            yield file.reject(position, InputError("bad_json", message))
        elif (decoded := _decode(cursor, file)) is None:
            yield _damaged(cursor, file)
        else:
            row, raw = decoded
            is_alone = not n_open_arrays and not file.n_records and not cursor.next_character()
            try:
                file.check(raw)
            except InputError as fault:
                yield file.reject(position, fault)
                continue
            if is_alone and (rows := _unwrapped(row, file.options.text_field)):
                yield from (file.record_from_fields(position, inner) for inner in rows)
            else:
                yield file.record_from_fields(position, row)
    if cursor.fault:
        raise cursor.fault
    if n_open_arrays > 0:
        raise InputError("truncated", "the array is never closed, so the file is probably cut off")


def parse(file: InputFile, position: int, raw: str) -> Item:
    """The record that the JSON text `raw` holds."""
    try:
        file.check(raw)
        file.check_parts(raw, _BEGINS_A_VALUE)
        return file.record_from_fields(position, json.loads(raw))
    except InputError as fault:
        return file.reject(position, fault)
    except RecursionError:
        return file.reject(position, fields.too_deep())
    except json.JSONDecodeError as error:
        detail = f"{error.msg} (character {error.pos + 1} of the record)"
    except ValueError:
        detail = "a number has thousands of digits"
    return file.reject(position, InputError("bad_json", f"not valid JSON: {detail}"))


def _decode(cursor: _Cursor, file: InputFile) -> tuple[dict[str, Any], str] | None:
    """The object ahead and its text; None if it is damaged or may be too large."""
    limit = file.options.max_record_chars
    while True:
        try:
            row, end = json.JSONDecoder().raw_decode(cursor.text, cursor.at)
        except json.JSONDecodeError as error:
            ahead = len(cursor.text) - cursor.at
            may_go_on = error.msg.startswith("Unterminated") or error.pos > len(cursor.text) - _LOOKAHEAD
            if cursor.ended or ahead > limit or not may_go_on:
                return None
            cursor.fill(min(2 * ahead, limit + 1))
            try:
                file.check_parts(cursor.text, _BEGINS_A_VALUE)
            except InputError:
                return None
        except (ValueError, RecursionError):
            return None
        else:
            return row, cursor.take(end)


def _damaged(cursor: _Cursor, file: InputFile) -> Item:
    """Skip an object: to its closing brace or, if that is lost, to the next line that starts like it."""
    position, limit = file.position, file.options.max_record_chars
    parts: list[str] = []
    length, depth, in_string, is_over = 0, 0, False, False
    while not is_over:
        cursor.fill(2 * _LOOKAHEAD)
        end = len(cursor.text) - (0 if cursor.ended else _LOOKAHEAD)
        is_over = cursor.ended
        for mark in _MARK.finditer(cursor.text, cursor.at):
            file.advance(0, _MARK_PARTS)
            if mark.start() >= end:
                break
            end = max(end, mark.end())
            if mark[0] == '"':
                in_string = not in_string
            elif mark[0][0] == "\n":
                in_string = False
                if mark[0][-1] == "{" and len(mark[0]) - 2 <= cursor.indent:
                    end, is_over = mark.start(), True
                    break
            if not in_string and mark[0][0] != "\\":
                if mark[0][-1] == "{":
                    depth += 1
                elif mark[0] == "}":
                    depth -= 1
                if not depth:
                    end, is_over = mark.end(), True
                    break
        parts.append(cursor.take(end))
        length += len(parts[-1])
        if length > limit:
            parts.clear()
    if length > limit:
        return file.reject(position, file.too_large())
    return parse(file, position, "".join(parts))


def _unwrapped(row: dict[str, Any], text_field: str) -> list[dict[str, Any]]:
    """The records of a file like `{"name": "…", "documents": [...]}`, if it has exactly one such list."""

    def has_text(value: object) -> bool:
        names = (text_field, text_field.partition(".")[0])
        return isinstance(value, dict) and any(fields.find(value, name) for name in names)

    lists = [name for name, value in row.items() if isinstance(value, list) and any(map(has_text, value))]
    if has_text(row) or len(lists) != 1:
        return []
    records = row.pop(lists[0])
    # What the wrapper says of the whole file stays with each record, under a name that takes no id away.
    return [{"file": row} | record if row and isinstance(record, dict) else record for record in records]
