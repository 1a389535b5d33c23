"""An output grows in a hidden folder beside its final name, and takes that name only once it is whole."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from annotator.errors import UserError
from annotator.plumbing import checksums
from annotator.plumbing.files import locked

MANIFEST = "export.json"
COMPRESSIONS = {".gz": "gzip", ".zst": "zstd"}


def create(path: Path, compression: str | None = None) -> pa.NativeFile:
    return pa.output_stream(path, compression=compression)


def write_text(path: Path, text: str, *, executable: bool = False) -> None:
    with create(path) as file:
        file.write(text.encode())
    if executable:
        mode = path.stat().st_mode
        path.chmod(mode | (mode & 0o444) >> 2)


def check_target(target: Path, is_folder: bool, *, overwrite: bool = False) -> None:
    """What is there may be replaced if it is empty, or an export that nothing has changed.

    `overwrite` allows any file and a changed export, but never a folder of something else.
    """
    if not target.exists():
        return
    target = target.resolve()
    if not is_folder:
        if not target.is_file():
            raise UserError(f"{target} is not a regular file, and this format is written to one file")
    elif not target.is_dir():
        raise UserError(f"{target} is a file, and this format is written to a folder")
    elif target.is_mount() or target == Path.cwd():
        raise UserError(f"{target} cannot be replaced by the export: name a new folder inside it")
    elif any(target.iterdir()) and not _is_export(target):
        raise UserError(f"{target} holds files that no export wrote: choose a new folder, or delete this one")
    if overwrite or not (any(target.iterdir()) if is_folder else target.stat().st_size):
        return
    advice = "choose another --output, or add --overwrite to replace it"
    if (changes := checksums.changes(target)) is None:
        count = sum(path.is_file() for path in target.rglob("*")) if is_folder else 1
        raise UserError(f"{target} exists, and no checksums show that its {_files(count)} unedited: {advice}")
    if count := changes[0]:
        raise UserError(
            f"{target} differs from what was written there, as {_files(count)} changed, new or gone "
            f"({changes[1]}{(', ...' if count > 1 else '')}): {advice}"
        )


def _files(count: int) -> str:
    return "1 file is" if count == 1 else f"{count:,} files are"


def _is_export(folder: Path) -> bool:
    try:
        return "annotator_export" in json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError, TypeError):
        return False


def write_manifest(folder: Path, content: dict[str, object]) -> None:
    manifest = {"annotator_export": {"version": 2}, **content}
    write_text(folder / MANIFEST, json.dumps(manifest, indent=2) + "\n")


@contextmanager
def staging(target: Path) -> Iterator[Path]:
    """An empty folder to work in, gone afterwards. What a killed export left there is cleared first."""
    outer = target.with_name(f".{target.name}.partial")
    with locked(outer, f"another export is writing {target}"):
        try:
            for leftover in ("new", "old"):
                shutil.rmtree(outer / leftover, ignore_errors=True)
            (outer / "new").mkdir()
            yield outer / "new"
        finally:
            shutil.rmtree(outer, ignore_errors=True)


def publish(result: Path, target: Path, *, overwrite: bool = False) -> None:
    """Give a staged file or folder its final name."""
    checksums.seal(result)
    check_target(target, result.is_dir(), overwrite=overwrite)
    if target.is_dir():
        target.rename(result.with_name("old"))
    result.replace(target)
    if target.is_file():
        checksums.place_of(result).replace(checksums.place_of(target))
    checksums.sync(target.parent)
