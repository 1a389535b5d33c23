"""The files of a treebank: one file, a folder, an archive, or a folder inside an archive."""

import io
import re
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa

from annotator.errors import UserError

_COMPRESSED = re.compile(r"\.(gz|bz2|zst|lz4)$")
_ARCHIVE = re.compile(r"\.(zip|tgz|tar(\.\w+)?)$", re.IGNORECASE)
_CODECS = {".gz": "gzip", ".tgz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".lz4": "lz4"}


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
        return suffix_of(self.path)

    @contextmanager
    def open(self) -> Iterator[pa.NativeFile]:
        try:
            with pa.input_stream(self.path, _CODECS.get(self.path.suffix.lower())) as stream:
                yield stream
        except OSError as error:
            raise UserError(f"cannot read {self.name}: {error}") from error

    def lines(self) -> Iterator[str]:
        with self.open() as stream:
            try:
                yield from io.TextIOWrapper(stream, self.encoding)
            except UnicodeError as error:
                raise UserError(
                    f"{self.name} is not {self.encoding.removesuffix('-sig').upper()}: "
                    "`annotator treebank convert --encoding NAME` reads other encodings"
                ) from error

    def beside(self, name: str) -> "File | None":
        """The file of that name in the same folder, compressed or not."""
        for path in sorted(self.path.parent.glob(f"{name}*")):
            if _COMPRESSED.sub("", path.name) == name:
                return replace(self, path=path, name=str(Path(self.name).with_name(path.name)))
        return None

    def place(self, sentence: str | int) -> str:
        return f"{self.name}, sentence {sentence}"

    def error(self, message: str, *, line: int | None = None) -> UserError:
        return UserError(f"{self.name}{f', line {line}' if line else ''}: {message}")


def suffix_of(path: Path) -> str:
    """In lower case, and under any compression: `.conllu` for `a.CoNLLU.gz`."""
    return Path(_COMPRESSED.sub("", path.name.lower())).suffix


def stored_in(path: Path) -> Path:
    """The path itself, or the archive that it leads into."""
    if path.exists():
        return path
    for parent in path.parents:
        if parent.is_file() and _ARCHIVE.search(parent.name):
            return parent
    raise UserError(f"{path} does not exist")


@contextmanager
def files_of(path: Path, encoding: str) -> Iterator[list[File]]:
    """In order of name, with numbers compared by value. An archive is unpacked for as long as this lasts."""
    stored = stored_in(path)
    if stored.is_dir() or not _ARCHIVE.search(stored.name):
        yield _listed(path, path, encoding)
        return
    with tempfile.TemporaryDirectory() as unpacked:
        _unpack(stored, unpacked)
        inside = Path(unpacked, path.relative_to(stored))
        if ".." in inside.parts or not inside.exists():
            raise UserError(f"{stored} holds no {path.relative_to(stored)}")
        yield _listed(inside, path, encoding)


def _unpack(archive: Path, folder: str) -> None:
    try:
        if archive.suffix.lower() == ".zip":
            with zipfile.ZipFile(archive) as members:
                members.extractall(folder)
        else:
            with (
                File(archive, str(archive)).open() as stream,
                tarfile.open(fileobj=stream, mode="r|*") as tar,
            ):
                tar.extractall(folder, filter="data")
    except (tarfile.TarError, zipfile.BadZipFile, EOFError) as error:
        raise UserError(f"cannot unpack {archive}: {error}") from error


def _listed(path: Path, name: Path, encoding: str) -> list[File]:
    if not path.is_dir():
        return [File(path, str(name), encoding)]
    found = [item.relative_to(path) for item in path.rglob("*") if item.is_file()]
    found = [item for item in found if not any(part.startswith((".", "__MACOSX")) for part in item.parts)]
    found.sort(key=lambda item: re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(item)))
    return [File(path / item, str(name / item), encoding, "/".join(item.parts[:-1])) for item in found]
