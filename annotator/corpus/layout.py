"""The names in a corpus folder."""

import re

from pyarrow import fs

from annotator.corpus.storage import Storage
from annotator.corpus.tables import FORMAT_VERSION, FORMATS, Table
from annotator.errors import UserError

# The reasons for a reject that do not come from reading.
REPEATED_ID = "repeated_id"
COPY = "copy"
REMOVED = "removed"
LOST = "lost"
CRASHED = "crashed"
DETAILS = {
    REPEATED_ID: "an earlier record has this id",
    COPY: "its file is a copy of another input, which has this record",
    REMOVED: "taken out with `annotator remove`",
    LOST: "its input was gone when it was to be annotated",
}

STATE = "job"
_FORMAT_NAME = "annotator-format-"
PLAN = f"{STATE}/plan"
RECORDS = f"{STATE}/shards"
REMOVALS = f"{STATE}/removed"
CORRECTIONS = f"{STATE}/corrections.parquet"
SHEETS = f"{STATE}/sheets"
DICTIONARIES = f"{STATE}/dictionaries"
MODELS = f"{STATE}/models"
RUNS = f"{STATE}/runs"
WRITERS = f"{STATE}/writers"
DAMAGED = f"{STATE}/damaged.json"

# What a file manager or a fresh file system leaves in an otherwise empty folder.
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", "lost+found", ".gitkeep"}


def numbered(number: int, suffix: str) -> str:
    """A file name that sorts by its number."""
    return f"{number:08d}.{suffix}"


def table_file(table: Table, shard: int) -> str:
    return f"{table}/{numbered(shard, 'parquet')}"


def record_file(shard: int) -> str:
    return f"{RECORDS}/{numbered(shard, 'json')}"


def format_file(version: int) -> str:
    """It is empty, so it can't be left half-written."""
    return f"{STATE}/{_FORMAT_NAME}{version}"


def require_corpus(storage: Storage) -> None:
    """Refuse anything but a corpus that this release can read."""
    if not storage.exists(""):
        raise UserError(f"there is no corpus at {storage}: the folder does not exist")
    if not format_of(storage):
        raise UserError(f"{storage} is not a corpus: it has no {format_file(FORMAT_VERSION)}")


def holds_corpus(storage: Storage) -> bool:
    """True for a corpus, false for a place where one can be made, and an error for anything else."""
    if storage.info("").type == fs.FileType.File:
        raise UserError(f"{storage} is a file: the output must be a folder")
    found = storage.entries("").keys() - _LITTER
    if found == {STATE} and _is_folder(storage, STATE) and not storage.entries(STATE):
        return False  # All that a job leaves if it is killed while it makes the folder.
    if found and not format_of(storage):
        raise UserError(
            f"{storage} is not a corpus and already holds {min(found)}: choose an empty or new output folder"
        )
    return bool(found)


def make_corpus(storage: Storage) -> None:
    """Make the folder a corpus, unless it is one."""
    if not holds_corpus(storage):
        storage.make_folder(STATE)
        storage.write(format_file(FORMAT_VERSION), b"")
        storage.sync(STATE)
    for folder in (*FORMATS[format_of(storage)], PLAN, RECORDS, REMOVALS, RUNS, WRITERS):
        storage.make_folder(folder)


def format_of(storage: Storage) -> int:
    """The version of the format that the corpus is written in; 0 for any other folder."""
    names = storage.entries(STATE) if _is_folder(storage, STATE) else {}
    versions = [int(match[1]) for name in names if (match := re.fullmatch(rf"{_FORMAT_NAME}(\d+)", name))]
    if versions and max(versions) > FORMAT_VERSION:
        raise UserError(f"{storage} has format {max(versions)}, from a later release: upgrade annotator")
    return max(versions, default=0)


def _is_folder(storage: Storage, name: str) -> bool:
    return bool(storage.info(name).type == fs.FileType.Directory)
