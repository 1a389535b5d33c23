"""Reads a source, and the archives in it, so that no fault in the data escapes as an exception."""

from collections.abc import Iterator

from annotator.inputs.file import InputFile
from annotator.inputs.formats import UNKNOWN_FORMAT, format_of
from annotator.inputs.options import ReadOptions
from annotator.inputs.records import InputError, Item
from annotator.inputs.source import Progress, Source, open_stored


def read(
    source: Source, options: ReadOptions | None = None, progress: Progress | None = None
) -> Iterator[Item]:
    """Every record of `source` in order, and at least one item.

    `progress` is called with each count of stored bytes read. A failure of the storage raises UserError.
    """
    options = options or ReadOptions()
    with open_stored(source.filesystem, source.path, progress) as stored:
        file = InputFile(source.name, stored, options)
        format_ = format_of(source.name, options)
        try:
            if format_ is None:
                raise InputError("unknown_format", UNKNOWN_FORMAT)
            yield from format_.read(file)
        except InputError as fault:
            yield file.reject(file.position, fault)
