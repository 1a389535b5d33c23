"""Splits a record with named fields into its text, its id and its metadata."""

import base64
import datetime
import json
import math
from collections.abc import Collection, Mapping
from decimal import Decimal
from typing import Any

from annotator.errors import InputError

MAX_DEPTH = 100
MAX_ID_CHARS = 4096

_MISSING = object()


def find(names: Collection[str], wanted: str) -> str | None:
    """The name among `names` that means `wanted`: itself, or else one that differs in case or padding."""
    if wanted in names:
        return wanted
    wanted = wanted.strip().casefold()
    return next((name for name in names if name.strip().casefold() == wanted), None)


def _take(row: dict[str, Any], field: str) -> Any:
    if (name := find(row, field)) is not None:
        return row.pop(name)
    outer, dot, inner = field.partition(".")
    if dot and (name := find(row, outer)) is not None and isinstance(row[name], dict):
        return _take(row[name], inner)
    return _MISSING


def missing(role: str, field: str, names: Collection[str]) -> InputError:
    """The fault of a record or table that lacks the field for its `role`: text or id."""
    present = ", ".join(repr(name[:40]) for name in list(names)[:20]) or "none"
    return InputError(f"no_{role}", f"no field {field!r} (found: {present}); name it with --{role}-field")


def take_text(row: dict[str, Any], field: str) -> str:
    """Remove the text from `row` and return it."""
    text = _take(row, field)
    if text is _MISSING:
        raise missing("text", field, row)
    if not isinstance(text, str):
        raise InputError("no_text", f"field {field!r} is {'null' if text is None else 'not a string'}")
    return text


def take_id(row: dict[str, Any], field: str) -> str | None:
    """Remove the id from `row` and return it as a string, or None if the record has none."""
    value = _take(row, field)
    # A field that the user named must exist: a typing mistake would otherwise cost every id, unnoticed.
    if value is _MISSING and field != "id":
        raise missing("id", field, row)
    if value is _MISSING or (value := _plain(value, 0)) is None:
        return None
    if isinstance(value, bool | list | dict):
        raise InputError("no_id", f"field {field!r} is not a string or a number; see --id-field")
    # pandas turns a column of integers with a gap into floats.
    doc_id = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    if len(doc_id) > MAX_ID_CHARS:
        raise InputError("no_id", f"the id is over {MAX_ID_CHARS:,} characters long; see --id-field")
    return doc_id if doc_id.strip() else None


def to_json(metadata: Mapping[str, Any]) -> str:
    """`metadata` as a JSON object that any parser accepts."""
    return json.dumps(_plain(metadata, 0), ensure_ascii=False)


def too_deep() -> InputError:
    """The fault of a record nested past the limit."""
    return InputError("too_deep", f"the record is nested more than {MAX_DEPTH} levels deep")


def _plain(value: Any, depth: int) -> Any:
    if value is None or isinstance(value, str | int):
        return value
    if depth > MAX_DEPTH:
        raise too_deep()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(key): _plain(inner, depth + 1) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner, depth + 1) for inner in value]
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else str(value)
