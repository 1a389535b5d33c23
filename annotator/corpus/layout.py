"""The names in a corpus folder, and the columns of its tables."""

import re
from typing import Literal

import pyarrow as pa
from pyarrow import fs

from annotator.columns import TOKENS
from annotator.corpus.storage import Storage
from annotator.errors import UserError

FORMAT_VERSION = 1

Table = Literal["tokens", "rejected", "documents"]

DOCUMENTS = pa.schema(
    pa.field(name, pa.string(), metadata={"description": meaning})
    for name, meaning in [
        ("doc_id", "The document's id, unique in the corpus"),
        ("text", "The untouched text"),
        ("source", "The file that the document came from"),
        ("metadata", "A JSON object of the input's other fields"),
    ]
)

REJECTED = pa.schema(
    pa.field(name, type_, metadata={"description": meaning})
    for name, type_, meaning in [
        ("doc_id", pa.string(), "The record's id; null if it could not be read"),
        ("source", pa.string(), "The file that the record came from"),
        ("position", pa.int64(), "Its first line or its row; 0 for a whole file; null once removed"),
        ("reason", pa.string(), "A short code for the kind of fault: repeated_id"),
        ("detail", pa.string(), "What exactly was wrong and, where there is one, the fix"),
    ]
)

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

# In the order of a commit. An interrupted removal relies on it: see `removal.py`.
TABLES: dict[Table, pa.Schema] = {"tokens": TOKENS, "rejected": REJECTED, "documents": DOCUMENTS}

STATE = "job"
_FORMAT_NAME = "annotator-format-"
FORMAT = f"{STATE}/{_FORMAT_NAME}{FORMAT_VERSION}"  # An empty file, as that can't be left half-written.
PLAN = f"{STATE}/plan"
RECORDS = f"{STATE}/shards"
REMOVALS = f"{STATE}/removed"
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


def require_corpus(storage: Storage) -> None:
    """Refuse anything but a corpus that this release can read."""
    if not storage.exists(""):
        raise UserError(f"there is no corpus at {storage}: the folder does not exist")
    if not _has_format(storage):
        raise UserError(f"{storage} is not a corpus: it has no {FORMAT}")


def holds_corpus(storage: Storage) -> bool:
    """True for a corpus, false for a place where one can be made, and an error for anything else."""
    if storage.info("").type == fs.FileType.File:
        raise UserError(f"{storage} is a file: the output must be a folder")
    found = storage.entries("").keys() - _LITTER
    if found == {STATE} and _is_folder(storage, STATE) and not storage.entries(STATE):
        return False  # All that a job leaves if it is killed while it makes the folder.
    if found and not _has_format(storage):
        raise UserError(
            f"{storage} is not a corpus and already holds {min(found)}: choose an empty or new output folder"
        )
    return bool(found)


def make_corpus(storage: Storage) -> None:
    """Make the folder a corpus, unless it is one."""
    if not holds_corpus(storage):
        storage.make_folder(STATE)
        storage.write(FORMAT, b"")
        storage.sync(STATE)
    for folder in (*TABLES, PLAN, RECORDS, REMOVALS, RUNS, WRITERS):
        storage.make_folder(folder)


def _has_format(storage: Storage) -> bool:
    names = storage.entries(STATE) if _is_folder(storage, STATE) else {}
    versions = [int(match[1]) for name in names if (match := re.fullmatch(rf"{_FORMAT_NAME}(\d+)", name))]
    if versions and max(versions) > FORMAT_VERSION:
        raise UserError(f"{storage} has format {max(versions)}, from a later release: upgrade annotator")
    return bool(versions)


def _is_folder(storage: Storage, name: str) -> bool:
    return bool(storage.info(name).type == fs.FileType.Directory)
