"""Lemmas, tags, trees and named entities for raw Polish text."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from annotator.objects.corpus import CorpusView
    from annotator.objects.model import Model

# ONNX Runtime reports usage to its makers unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

DEFAULT_MODEL = "pl-fast"


def load(
    model: str | os.PathLike[str] = DEFAULT_MODEL,
    *,
    device: str = "cpu",
    threads: int = 1,
    dictionary: str | os.PathLike[str] | None = None,
) -> "Model":
    """Load a shipped model by name, or a model folder by path.

    `device` is `cpu`, where the network runs on `threads` threads, or a CUDA device such as `cuda:0`.
    `dictionary` is a file of forms, lemmas and tags that win over the model's.
    """
    # Imported here so that `annotator --help` loads no numerical library.
    from annotator.model.folder import ModelFolder
    from annotator.model.local_engine import local_engine
    from annotator.objects.model import Model
    from annotator.text.user_dictionary import UserDictionary

    folder = ModelFolder.find(model)
    words = None if dictionary is None else UserDictionary.read(dictionary)
    return Model(folder, local_engine(folder, device=device, threads=threads), dictionary=words)


def open(corpus: str | os.PathLike[str], *, unfinished: bool = False) -> "CorpusView":
    """The corpus at a local path or an `s3://` address. With `unfinished`, what its job has done so far."""
    from annotator.objects.corpus import CorpusView

    return CorpusView(corpus, unfinished=unfinished)
