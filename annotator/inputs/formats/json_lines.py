"""JSON Lines: an object on each line."""

import re
from collections.abc import Iterator

from annotator.inputs.file import InputFile
from annotator.inputs.formats import json_file
from annotator.inputs.records import Item

_ARRAY_OF_OBJECTS = re.compile(rb"(\xef\xbb\xbf)?\s*\[\s*\{")


def read(file: InputFile) -> Iterator[Item]:
    """A record for each line that is not blank. A JSON array saved under this name is read as one."""
    if _ARRAY_OF_OBJECTS.match(file.content.peek(64)):
        yield from json_file.read(file)
        return
    limit = file.options.max_record_chars
    for line in file.lines():
        if line.strip() or len(line) > limit:
            yield json_file.parse(file, file.position, line)
