"""Unlabelled text, read as `annotator run` reads it."""

import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from annotator.errors import UserError
from annotator.inputs import ReadOptions, Reject, discover, read
from annotator.plumbing.terminal import as_plain_text
from annotator.text.document import Document
from annotator.text.parts import blocks
from annotator.text.word_cache import WordCache


def documents(paths: list[Path]) -> Iterator[Document]:
    """Bad records are left out, as long as they are no more than one in a thousand."""
    n_records, faults = 0, []
    for source in discover([str(path) for path in paths]):
        for item in read(source, ReadOptions()):
            n_records += 1
            if isinstance(item, Reject):
                faults.append(f"{item.source}, {item.position}: {item.message}")
            else:
                yield item.document
    if 1000 * len(faults) > n_records:
        raise UserError(faults[0])
    for fault in faults:
        logging.getLogger("annotator.inputs").warning("Left out a bad record: %s", as_plain_text(fault))


def running_entries(paths: list[Path], word_cache: WordCache) -> np.ndarray:
    """The entry of each piece of the text."""
    parts = blocks(documents(paths), 1_000_000) if paths else []
    return np.concatenate([np.zeros(0, np.int32), *(word_cache.cut(block).entry for block in parts)])
