"""JSON Lines: an object on each line."""

import json
from collections.abc import Iterator

from annotator.inputs import fields
from annotator.inputs.file import InputFile
from annotator.inputs.records import InputError, Item


def read(file: InputFile) -> Iterator[Item]:
    """A record for each line that is not blank."""
    for line in file.lines():
        if line.strip() or len(line) > file.options.max_record_chars:
            yield parse(file, file.position, line)


def parse(file: InputFile, position: int, raw: str) -> Item:
    """The record that the JSON text `raw` holds."""
    try:
        file.check(raw)
        row = json.loads(raw)
    except InputError as fault:
        return file.reject(position, fault)
    except RecursionError:
        return file.reject(position, fields.too_deep())
    except ValueError as error:
        is_syntax = isinstance(error, json.JSONDecodeError)
        detail = f"{error.msg}, character {error.pos + 1} of the record" if is_syntax else error  # type: ignore[attr-defined]
        return file.reject(position, InputError("bad_json", f"not valid JSON: {detail}"))
    return file.record_from_fields(position, row)
