"""Reading an input under the name and with the options that the plan has for it."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from annotator.corpus.plan import PlannedSource
from annotator.inputs import InputSource, ReadOptions, Record, Reject, read
from annotator.inputs.options import FirstReadOptions
from annotator.plumbing.locations import resolve


class Wanted(NamedTuple):
    """An input that is about to be read, as far as its first `n_items` records."""

    source: InputSource
    options: ReadOptions
    n_items: float = math.inf


class Reader:
    """Reads in this process. A job's own reader leaves that to the workers."""

    def expect(self, wanted: Iterable[Wanted]) -> None:
        """Say what will be read next, and in which order, so that it can be read ahead."""

    def read(self, source: InputSource, options: ReadOptions) -> Iterator[Record | Reject]:
        return read(source, options)


def expect_as_named(reader: Reader, wanted: Iterable[Wanted]) -> None:
    """What `read_as_named` will ask for."""
    reader.expect(each._replace(source=_as_stored(each.source)) for each in wanted)


def read_as_named(reader: Reader, source: InputSource, options: ReadOptions) -> Iterator[Record | Reject]:
    """A file that was renamed or compressed keeps its first name in the corpus, so that no id moves."""
    if (stored := _as_stored(source)) is source:
        yield from reader.read(source, options)
        return
    for item in reader.read(stored, options):
        name = source.name + item.source.removeprefix(stored.name)
        if isinstance(item, Reject):
            yield replace(item, source=name)
            continue
        document = item.document
        if document.id.startswith((f"{item.source}#", f"{item.source}:")):
            document = replace(document, id=name + document.id.removeprefix(item.source))
        yield replace(item, source=name, document=document)


def _as_stored(source: InputSource) -> InputSource:
    actual = source.location.rpartition("/")[2]
    return source if source.name.rpartition("/")[2] == actual else replace(source, name=actual)


def sources_of(planned: Iterable[PlannedSource]) -> list[InputSource]:
    """Inputs that this run does not name."""
    connect = cache(resolve)
    sources = []
    for each in planned:
        # One connection serves a whole bucket.
        filesystem, _ = connect(
            "/" if each.location.startswith("/") else "/".join(each.location.split("/")[:3])
        )
        path = each.location if each.location.startswith("/") else each.location.partition("://")[2]
        sources.append(InputSource(each.location, each.name, each.size, each.fingerprint, path, filesystem))
    return sources


def options_of(planned: PlannedSource) -> ReadOptions:
    return _options(planned.reading, planned.all_formats)


@cache
def _options(reading: str, all_formats: bool) -> ReadOptions:
    return (ReadOptions if all_formats else FirstReadOptions).model_validate_json(reading)


def options_for(
    source: InputSource, given: ReadOptions, old: PlannedSource | None
) -> tuple[ReadOptions, list[str]]:
    """The options to read a file with now, and those of them that are the file's own.

    A file keeps its options until a run gives others. One that was changed for the file alone is its own,
    and what is later given for its whole folder leaves it be.
    """
    if old is None:
        return given, []
    before = options_of(old)
    changed = {
        name: getattr(given, name)
        for name in given.model_fields_set
        if getattr(given, name) != getattr(before, name) and (source.is_named or name not in old.own_options)
    }
    return before.model_copy(update=changed), sorted(
        {*old.own_options, *(changed if source.is_named else ())}
    )
