"""The files of a treebank: one file, a folder, an archive, or a folder inside an archive."""

import io
import posixpath
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from annotator.errors import InputError, UserError
from annotator.plumbing.unpacking.archives import ARCHIVES
from annotator.plumbing.unpacking.member import Member
from annotator.plumbing.unpacking.streams import blocks_of, decompressed, stream_of, suffixes

# A treebank is held in memory, so a small file must not stand for an endless one.
MAX_EXPANSION, _FREE_BYTES = 300, 1 << 21
MAX_LINE_CHARS = 10_000_000


@dataclass(frozen=True)
class File:
    path: Path
    name: str
    """As the user knows it. `path` may be in a temporary folder."""
    encoding: str = "utf-8-sig"
    folder: str = ""
    """The folders between the one that the user named and the file."""

    @property
    def suffix(self) -> str:
        return suffixes(self.path.name)[0]

    @contextmanager
    def open(self) -> Iterator[io.BufferedReader]:
        """The decompressed bytes."""
        try:
            with self.path.open("rb") as stored:
                content = decompressed(stored, self.path.name)
                yield stored if content is stored else stream_of(_Expansion(stored).of(blocks_of(content)))
        except (OSError, InputError) as error:
            raise UserError(f"cannot read {self.name}: {error}") from error

    def lines(self) -> Iterator[str]:
        with self.open() as stream:
            text = io.TextIOWrapper(stream, self.encoding)
            try:
                while line := text.readline(MAX_LINE_CHARS):
                    if len(line) == MAX_LINE_CHARS:
                        raise self.error(f"a line reaches the limit of {MAX_LINE_CHARS:,} characters")
                    yield line
            except UnicodeError as error:
                raise UserError(
                    f"{self.name} is not {self.encoding.removesuffix('-sig').upper()}: "
                    "`annotator treebank convert --encoding NAME` reads other encodings"
                ) from error

    def beside(self, name: str) -> "File | None":
        """The file of that name in the same folder, compressed or not."""
        for path in sorted(self.path.parent.glob(f"{name}*")):
            if path.name == name or (path.stem == name and suffixes(path.name)[1]):
                return replace(self, path=path, name=str(Path(self.name).with_name(path.name)))
        return None

    def place(self, sentence: str | int) -> str:
        return f"{self.name}, sentence {sentence}"

    def error(self, message: str, *, line: int | None = None) -> UserError:
        return UserError(f"{self.name}{f', line {line}' if line else ''}: {message}")


class _Expansion:
    """Sets the bytes that come out of a packed file against those read from it."""

    def __init__(self, stored: io.BufferedReader) -> None:
        self._stored, self._n_bytes = stored, 0

    def of(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        for block in blocks:
            self._n_bytes += len(block)
            # A pipe cannot tell how far it has been read.
            if self._stored.seekable() and self._n_bytes > _FREE_BYTES + MAX_EXPANSION * self._stored.tell():
                message = (
                    f"it unpacks to over {MAX_EXPANSION} times its size; if that is right, unpack it first"
                )
                raise InputError("too_large", message)
            yield block


def stored_in(path: Path) -> Path:
    """The path itself, or the archive that it leads into."""
    if path.exists():
        return path
    for parent in path.parents:
        if _is_archive(parent):
            return parent
    raise UserError(f"{path} does not exist")


@contextmanager
def files_of(path: Path, encoding: str) -> Iterator[list[File]]:
    """In order of name, with numbers compared by value. An archive is unpacked for as long as this lasts."""
    stored = stored_in(path)
    if not _is_archive(stored):
        yield _listed(path, path, encoding)
        return
    with tempfile.TemporaryDirectory() as unpacked:
        try:
            _unpack(stored, Path(unpacked))
        except (InputError, OSError, ValueError) as error:
            raise UserError(f"cannot unpack {stored}: {error}") from error
        inside = Path(unpacked, path.relative_to(stored))
        if ".." in inside.parts or not inside.exists():
            raise UserError(f"{stored} holds no {path.relative_to(stored)}")
        yield _listed(inside, path, encoding)


def _is_archive(path: Path) -> bool:
    return suffixes(path.name)[0] in ARCHIVES and path.is_file()


def _unpack(archive: Path, folder: Path) -> None:
    """Any damage is an error: a part of a treebank would pass for the whole."""
    links = {}
    with archive.open("rb") as stored:
        expansion = _Expansion(stored)
        for member in ARCHIVES[suffixes(archive.name)[0]](decompressed(stored, archive.name)):
            if not isinstance(member, Member):
                raise member
            path = _inside(folder, member.name.lstrip("/"))
            path.parent.mkdir(parents=True, exist_ok=True)
            if member.link is not None:
                links[path] = _inside(folder, member.link)
                continue
            try:
                with path.open("wb") as file:
                    file.writelines(expansion.of(member.blocks))
            except InputError as fault:
                raise InputError(fault.reason, f"{member.name}: {fault}") from fault
    # Last, so that no file is written through one.
    for path, target in links.items():
        path.symlink_to(target)


def _inside(folder: Path, name: str) -> Path:
    name = posixpath.normpath(name)
    if name.partition("/")[0] in ("", ".."):
        raise InputError("corrupt", f"{name} leads out of the archive")
    return folder / name


def _listed(path: Path, name: Path, encoding: str) -> list[File]:
    if not path.is_dir():
        return [File(path, str(name), encoding)]
    # A broken link is listed, so that reading it fails.
    found = [item.relative_to(path) for item in path.rglob("*") if item.is_file() or not item.exists()]
    found = [item for item in found if not any(part.startswith((".", "__MACOSX")) for part in item.parts)]
    found.sort(key=lambda item: re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(item)))
    return [File(path / item, str(name / item), encoding, "/".join(item.parts[:-1])) for item in found]
