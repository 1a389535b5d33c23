"""The copy of its model that a corpus keeps, so that no upgrade of the package strands it."""

import os
from contextlib import suppress
from pathlib import Path

from annotator.corpus import layout
from annotator.corpus.records import ModelIdentity
from annotator.corpus.storage import Storage
from annotator.corpus.writer import Writer
from annotator.errors import UserError
from annotator.model.folder import CARD, ModelFolder

# Holds the `--model` that found it: a shipped model's name, or a path.
_ORIGIN = "origin.txt"


def choose_model(
    storage: Storage,
    current: ModelIdentity | None,
    asked: str | None,
    default: str,
    scratch: Path,
    *,
    redo: bool,
) -> ModelFolder:
    """The corpus's own model, unless another is asked for.

    A shipped model's name stands for the version that the corpus began with, unless `redo` is given too.
    """
    if current is None:
        return ModelFolder.find(asked or default)
    copy = _stored_model(storage, current.hash, scratch)
    origin = _read_origin(storage, current.hash) or current.name
    if asked and asked != current.name and origin not in (asked, str(Path(asked).expanduser().resolve())):
        return _same_or_other(ModelFolder.find(asked), copy)
    found = None
    with suppress(UserError):
        found = ModelFolder.find(asked or origin)
    if found and asked and (redo or (copy and _is_path(asked, found))):
        return _same_or_other(found, copy)
    if copy:
        return copy
    if found and found.hash == current.hash:
        return found
    is_old = not storage.exists(_folder(current.hash))
    raise UserError(
        f"{storage} needs the model {current.name} ({current.hash[:8]}), and "
        + ("annotator 0.2.0 kept no copy of it. " if is_old else "its copy there is damaged. ")
        + "To go on, repeat the command once with --model FOLDER, where FOLDER holds that model. A shipped "
        f"one is annotator/models/{current.name} in the source or wheel of the release that began the job. "
        f"Or annotate again with `annotator update {storage} --model {default}`"
    )


def keep_model(writer: Writer, folder: ModelFolder, asked: str | None, scratch: Path) -> None:
    """Copy a model's own files into the corpus, unless it came from there."""
    storage, place = writer.storage, _folder(folder.hash)
    if folder.path in (scratch.resolve(), Path(storage.path(place)).resolve()):
        return
    origin = asked or _read_origin(storage, folder.hash) or folder.card.name
    origin = str(folder.path) if _is_path(origin, folder) else origin
    storage.make_folder(place)
    storage.sync(layout.MODELS)
    for name in folder.card.files:
        writer.publish({f"{place}/{name}": (folder.path / name).read_bytes()})
    card = (folder.path / CARD).read_bytes()
    writer.publish({f"{place}/{_ORIGIN}": os.fsencode(origin)}, {f"{place}/{CARD}": card})


def _is_path(asked: str, found: ModelFolder) -> bool:
    return Path(asked).expanduser().resolve() == found.path


def _same_or_other(found: ModelFolder, copy: ModelFolder | None) -> ModelFolder:
    return copy if copy and copy.hash == found.hash else found


def _stored_model(storage: Storage, model_hash: str, scratch: Path) -> ModelFolder | None:
    place = _folder(model_hash)
    if not storage.is_local:
        for name in storage.entries(place):
            (scratch / name).write_bytes(storage.read(f"{place}/{name}"))
    with suppress(UserError):
        folder = ModelFolder.find(storage.path(place) if storage.is_local else scratch)
        return folder if folder.hash == model_hash else None
    return None


def _read_origin(storage: Storage, model_hash: str) -> str | None:
    with suppress(FileNotFoundError):
        return os.fsdecode(storage.read(f"{_folder(model_hash)}/{_ORIGIN}"))
    return None


def _folder(model_hash: str) -> str:
    return f"{layout.MODELS}/{model_hash[:16]}"
