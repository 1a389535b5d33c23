"""The user's dictionaries and sheets that a corpus keeps, each under the hash of its text."""

import hashlib
from collections.abc import Collection
from contextlib import suppress

from annotator.corpus import layout
from annotator.corpus.storage import Storage
from annotator.corpus.writer import Writer
from annotator.errors import UserError

_KINDS = {layout.SHEETS: ("json", "--metadata"), layout.DICTIONARIES: ("tsv", "--dictionary")}


def hash_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def keep(writer: Writer, folder: str, text: str) -> str:
    """Returns the hash."""
    writer.storage.make_folder(folder)
    writer.storage.sync(layout.STATE)
    writer.publish({_file(folder, hash_of(text)): text.encode()})
    return hash_of(text)


def read(storage: Storage, folder: str, text_hash: str) -> str:
    name = _file(folder, text_hash)
    with suppress(FileNotFoundError, UnicodeDecodeError):
        text = storage.read(name).decode()
        if hash_of(text) == text_hash:
            return text
    raise UserError(
        f"{storage}/{name} is missing or damaged: restore it, or give the same {_KINDS[folder][1]} again"
    )


def keep_only(storage: Storage, folder: str, hashes: Collection[str]) -> None:
    for name in storage.entries(folder):
        if name.partition(".")[0] not in hashes:
            storage.delete(f"{folder}/{name}")


def _file(folder: str, text_hash: str) -> str:
    return f"{folder}/{text_hash}.{_KINDS[folder][0]}"
