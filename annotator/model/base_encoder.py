"""Finds, downloads and checks the pretrained weights that a model's adapters change."""

import logging
import os
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from annotator.errors import UserError
from annotator.model.card import BaseEncoder, Card
from annotator.model.folder import checksum
from annotator.plumbing.figures import size

FOLDER_VARIABLE = "ANNOTATOR_ENCODER"
"""Names a folder that stands in for the hub."""
TORCH_ADVICE = "install the torch extra (pip install '.[torch]' in the checkout)"


def require_base_encoder(card: Card) -> None:
    """Raises UserError unless this machine has, or can now download, all that the model's network needs."""
    if not card.adapters:
        return
    for library in ("torch", "transformers", "peft"):
        if not find_spec(library):
            raise UserError(f"the model {card.name} needs {library}: {TORCH_ADVICE}")
    fetch(card.adapters.base)


def fetch(base: BaseEncoder) -> Path:
    """A folder with the very weights that the card names."""
    if stand_in := os.environ.get(FOLDER_VARIABLE):
        folder = Path(stand_in).expanduser()
    elif base.revision:
        (folder,) = {_from_hub(base, name).parent for name in base.files}
    else:
        folder = Path(base.name)
    for name, expected in base.files.items():
        path = folder / name
        if not path.is_file():
            raise UserError(
                f"there is no {path}: set {FOLDER_VARIABLE} to a folder with {_describe(base, name)}"
            )
        if _checksum(path, path.stat().st_mtime_ns) != expected:
            remedy = (
                "replace it" if stand_in or not base.revision else "delete it, and it is downloaded again"
            )
            raise UserError(f"{path.resolve()} is not {_describe(base, name)}, by its checksum: {remedy}")
    return folder


@cache
def _checksum(path: Path, modified: int) -> str:
    """Gigabytes are read once in a process, unless they change."""
    return checksum(path)


def _describe(base: BaseEncoder, name: str) -> str:
    return f"the {name} of {base.name}" + (f" at revision {base.revision[:7]}" if base.revision else "")


def _from_hub(base: BaseEncoder, name: str) -> Path:
    """The hub's library keeps a cache, and a lock there lets one process of a machine download for all."""
    import huggingface_hub as hub

    if isinstance(cached := hub.try_to_load_from_cache(base.name, name, revision=base.revision), str):
        return Path(cached)
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        # Asked first, as a download would go on trying for minutes with no network.
        hub.get_hf_file_metadata(hub.hf_hub_url(base.name, name, revision=base.revision), timeout=15)
        place = hub.constants.HF_HUB_CACHE
        print(f"Downloading {base.name} ({size(base.n_bytes)}) once, into {place}.", file=sys.stderr)
        return Path(hub.hf_hub_download(base.name, name, revision=base.revision))
    except Exception as error:  # The library's own errors and those of its HTTP client share no other class.
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise UserError(
            f"cannot download {_describe(base, name)} ({cause}): with no network, copy that file into a "
            f"folder and set {FOLDER_VARIABLE} to the folder"
        ) from error
