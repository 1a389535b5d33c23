"""Turns files, folders and globs into a list of sources."""

import logging
import os
import posixpath
import re
import stat
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from pyarrow.fs import FileSelector, FileSystem, FileType, LocalFileSystem

from annotator.errors import UserError
from annotator.inputs.formats import UNKNOWN_FORMAT, format_of
from annotator.inputs.names import is_archive, tei_header_of
from annotator.inputs.options import ReadOptions
from annotator.inputs.passed_over import PassedOver
from annotator.inputs.records import storable
from annotator.inputs.source import InputSource
from annotator.plumbing.locations import resolve
from annotator.plumbing.store import N_CONNECTIONS

_WILDCARD = re.compile(r"[*?\[]")

_UNREAD = "unread"
_FILES_WORTH_A_LISTING = 64


class _Found(NamedTuple):
    path: str
    is_folder: bool = False
    size: int = 0
    mtime_ns: int = 0
    is_readable: bool = True
    inode: tuple[int, int] | None = None

    def stamp(self) -> str:
        return f"{self.size}:{self.mtime_ns}" if self.is_readable else "unreadable"


def discover(
    inputs: Iterable[str | Path],
    *,
    options: ReadOptions | None = None,
    known: Mapping[str, str] | None = None,
    formatted: Container[str] = (),
    exclude: Iterable[str] = (),
) -> list[InputSource]:
    """The files of `inputs`, in the order given and by path within each, every file once, however linked.

    `known` maps locations to the names that an earlier run gave them: names make default ids, so they
    must not move when inputs are added. The `formatted` locations were given a format then, whatever their
    names. Nothing under an `exclude` location is listed.
    """
    options, known = options or ReadOptions(), known or {}
    excluded = tuple(resolve(location)[1].rstrip("/") + "/" for location in exclude)
    sources: dict[str, InputSource] = {}
    for given in map(str, inputs):
        if not given:
            raise UserError("an input's name is empty")
        filesystem, path = resolve(given)
        is_remote = "://" in given and not isinstance(filesystem, LocalFileSystem)
        scheme = given.partition("://")[0] + "://" if is_remote else ""
        path = path.rstrip("/") or "/"

        def has_format(file: str, scheme: str = scheme) -> bool:
            return (
                is_archive(file)
                or format_of(file, options.format) is not None
                or storable(scheme + file) in formatted
            )

        try:
            files = _files(filesystem, path, given, has_format, excluded)
        except OSError as error:
            raise UserError(f"cannot list {given}: {error.strerror or error}") from error
        for name, found, fingerprint in files:
            location = storable(scheme + found.path)
            facts = (found.size, fingerprint, found.path, filesystem, found.inode)
            is_bare = found.path == path and not Path(given).parent.name
            folder = (
                "" if is_bare else storable(posixpath.basename(found.path.removesuffix(name).rstrip("/")))
            )
            sources.setdefault(location, InputSource(location, storable(name), *facts, folder=folder))
            if found.path == path:
                sources[location] = replace(sources[location], is_named=True)
    return list(_named_apart(_unlinked(list(sources.values()), known), known))


def look_again(sources: list[InputSource]) -> Iterator[InputSource | None]:
    """Each source as its file is now, or None if that is gone."""
    listed = _listed_together(sources)

    def look(source: InputSource) -> InputSource | None:
        try:
            found = listed.get(source.location) or _stat(source.filesystem, source.path)
            if found is None:
                return None
            is_read = source.fingerprint != _UNREAD
            return replace(
                source, fingerprint=_fingerprint(source.filesystem, found, is_read, {}), inode=found.inode
            )
        except OSError:
            return source  # A store that does not answer has lost nothing.

    if all(isinstance(source.filesystem, LocalFileSystem) for source in sources):
        yield from map(look, sources)
        return
    with ThreadPoolExecutor(N_CONNECTIONS) as pool:
        for first in range(0, len(sources), batch := 16 * N_CONNECTIONS):
            yield from pool.map(look, sources[first : first + batch])


def _listed_together(sources: list[InputSource]) -> dict[str, _Found]:
    """By location, those that share a folder of a store with many others. One request lists a thousand."""
    folders: dict[str, list[InputSource]] = defaultdict(list)
    for source in sources:
        if not (source.is_named or isinstance(source.filesystem, LocalFileSystem)):
            folders[source.path.rpartition("/")[0]].append(source)
    listed: dict[str, _Found] = {}
    for folder, own in folders.items():
        if len(own) >= _FILES_WORTH_A_LISTING:
            with suppress(OSError):
                files = {
                    file.path: file
                    for file in _list(own[0].filesystem, folder, recursive=False)
                    if not file.is_folder
                }
                listed.update((source.location, files[source.path]) for source in own if source.path in files)
    return listed


def _unlinked(sources: list[InputSource], known: Mapping[str, str]) -> list[InputSource]:
    """One path for each file: those that the corpus knows, or else one with a format and no link in it."""
    uses = Counter(source.inode for source in sources)
    linked = [source for source in sources if source.inode and uses[source.inode] > 1]

    def rank(source: InputSource) -> tuple[bool, ...]:
        is_link = os.path.realpath(source.path) != source.path
        return source.fingerprint == _UNREAD, source.location not in known, is_link

    chosen = {source.inode: source for source in sorted(linked, key=rank)[::-1]}
    return [
        source for source in sources if chosen.get(source.inode, source) is source or source.location in known
    ]


def _named_apart(sources: list[InputSource], known: Mapping[str, str]) -> Iterator[InputSource]:
    """The sources, with as many parent folders before a shared name as make it unique."""
    taken = set(known.values())
    uses = Counter(source.name for source in sources)
    for source in sources:
        name = known.get(source.location)
        if name is None:
            name = source.name
            parents = source.location.removesuffix(name).split("/")[:-1]
            while parents and (name in taken or uses[name] > (name == source.name)):
                name = f"{parents.pop()}/{name}"
            taken.add(name)
        yield source if name == source.name else replace(source, name=name)


def _files(
    filesystem: FileSystem,
    path: str,
    given: str,
    has_format: Callable[[str], bool],
    excluded: tuple[str, ...],
) -> list[tuple[str, _Found, str]]:
    """Name, facts and fingerprint of each file of one input."""

    listed: dict[str, _Found] = {}

    def fingerprint(file: _Found) -> str:
        return _fingerprint(filesystem, file, has_format(file.path), listed)

    found = _stat(filesystem, path)
    if found and not found.is_folder:
        if not found.is_readable:
            raise UserError(f"cannot read {given}: it is not a regular file that you may open")
        if not has_format(path):
            raise UserError(f"{given}: {UNKNOWN_FORMAT}")
        return [(path.rpartition("/")[2], found, fingerprint(found))]

    root, pattern = (path, []) if found else _split_glob(filesystem, path)
    if not found and not pattern:
        raise UserError(f"no such file or folder: {given}")
    prefix = root.rstrip("/") + "/"
    files = {file.path.removeprefix(prefix): file for file in _walk(filesystem, root, pattern, excluded)}
    if not files:
        raise UserError(f"no file matches {given}" if pattern else f"{given} holds no files")
    listed.update((file.path, file) for file in files.values())
    passed_over = PassedOver(files.__contains__)
    names = [name for name in sorted(files) if not passed_over.takes(name)]
    if not any(has_format(files[name].path) for name in names):
        raise UserError(f"{given} holds nothing to read: {UNKNOWN_FORMAT if names else 'only hidden files'}")
    for warning in passed_over.warnings(given):
        logging.getLogger("annotator.inputs").warning(warning)
    return [(name, files[name], fingerprint(files[name])) for name in names]


def _fingerprint(filesystem: FileSystem, file: _Found, has_format: bool, listed: Mapping[str, _Found]) -> str:
    """`listed` spares a store the request for a header."""
    if file.is_readable and not has_format:
        return _UNREAD  # A growing log beside the inputs is no change to them.
    header_path = tei_header_of(file.path)
    header = (listed.get(header_path) or _stat(filesystem, header_path)) if header_path else None
    return file.stamp() + (f"+{header.stamp()}" if header else "")


def _split_glob(filesystem: FileSystem, path: str) -> tuple[str, list[str]]:
    """The folder that a glob starts from, and the parts after it. An existing `[2024]` is no pattern."""
    parts = path.split("/")
    for index, part in enumerate(parts):
        if _WILDCARD.search(part) and not _stat(filesystem, "/".join(parts[: index + 1])):
            root = "/".join(parts[:index]) or "/"
            found = _stat(filesystem, root)
            return root, parts[index:] if found and found.is_folder else []
    return path, []


def _walk(
    filesystem: FileSystem,
    folder: str,
    pattern: list[str],
    excluded: tuple[str, ...],
    above: tuple[str, ...] = (),
) -> Iterator[_Found]:
    """The files under `folder` that match `pattern`. A folder that matches gives all that it holds."""
    real = os.path.realpath(folder) if isinstance(filesystem, LocalFileSystem) else folder
    if real in above:
        return  # A link back to a folder that is being listed.
    is_deep = pattern[:1] == ["**"]
    here = pattern[1:] if is_deep else pattern
    for found in _list(filesystem, folder, recursive=not here):
        if (found.path + "/").startswith(excluded):
            continue
        matches = not here or fnmatchcase(found.path.rpartition("/")[2], here[0])
        if found.is_folder and found.is_readable:
            if matches:
                yield from _walk(filesystem, found.path, here[1:], excluded, (*above, real))
            if is_deep and here:
                yield from _walk(filesystem, found.path, pattern, excluded, (*above, real))
        # A folder that can't be opened is listed, so that it is reported.
        elif (matches and len(here) <= 1) or (found.is_folder and (matches or is_deep)):
            yield found


def _list(filesystem: FileSystem, folder: str, *, recursive: bool) -> list[_Found]:
    """A folder's entries; with `recursive`, an object store gives all the files below it in one listing."""
    # Arrow's local listing fails on a name that is not UTF-8, and says nothing of broken links.
    if isinstance(filesystem, LocalFileSystem):
        paths = [entry.path for entry in os.scandir(folder)]
        return [_stat(filesystem, path) or _Found(path, is_readable=False) for path in paths]
    return [
        _Found(entry.path, entry.type == FileType.Directory, entry.size or 0, entry.mtime_ns or 0)
        for entry in filesystem.get_file_info(FileSelector(folder, recursive=recursive))
        if entry.is_file or not recursive
    ]


def _stat(filesystem: FileSystem, path: str) -> _Found | None:
    if not isinstance(filesystem, LocalFileSystem):
        entry = filesystem.get_file_info(path)
        if entry.type == FileType.NotFound:
            return None
        return _Found(path, entry.type == FileType.Directory, entry.size or 0, entry.mtime_ns or 0)
    try:
        facts = os.stat(path)  # noqa: PTH116  A Path costs more than the system call.
    except PermissionError:
        return _Found(path, is_readable=False)
    except OSError:
        return None
    is_folder = stat.S_ISDIR(facts.st_mode)
    is_readable = (is_folder or stat.S_ISREG(facts.st_mode)) and os.access(path, os.R_OK)
    inode = (facts.st_dev, facts.st_ino) if facts.st_ino else None  # Some file systems number no files.
    return _Found(path, is_folder, facts.st_size, facts.st_mtime_ns, is_readable, inode)
