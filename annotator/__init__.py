"""Lemmas, tags, trees and named entities for raw Polish text."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from annotator.pipeline.annotator import Annotator

# ONNX Runtime reports usage to its makers unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

DEFAULT_MODEL = "pl-fast"


def load(
    model: str | os.PathLike[str] = DEFAULT_MODEL, *, device: str = "cpu", threads: int = 1
) -> "Annotator":
    """Load a shipped model by name, or a model folder by path.

    `device` is `cpu` (ONNX Runtime, on `threads` threads) or a CUDA device such as `cuda:0` (torch).
    """
    # Imported here so that `annotator --help` loads no numerical library.
    from annotator.model.folder import ModelFolder
    from annotator.model.local_engine import local_engine
    from annotator.pipeline.annotator import Annotator

    folder = ModelFolder.find(model)
    return Annotator(folder, local_engine(folder, device=device, threads=threads))
