"""Unlabelled text, read as `annotator run` reads it."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from annotator.errors import UserError
from annotator.inputs import ReadOptions, Reject, discover, read
from annotator.text.document import Document
from annotator.text.parts import blocks
from annotator.text.word_cache import WordCache


def documents(paths: list[Path]) -> Iterator[Document]:
    for source in discover([str(path) for path in paths]):
        for item in read(source, ReadOptions()):
            if isinstance(item, Reject):
                raise UserError(f"{item.source}, {item.position}: {item.message}")
            yield item.document


def running_entries(paths: list[Path], word_cache: WordCache) -> np.ndarray:
    """The entry of each piece of the text."""
    parts = blocks(documents(paths), 1_000_000) if paths else []
    return np.concatenate([np.zeros(0, np.int32), *(word_cache.cut(block).entry for block in parts)])
