"""Finding the files that are copies of others, such as `a.jsonl.zst` beside `a.jsonl`.

A file, or a member of an archive, is a copy if it gives just the documents of another. It stays one when
either is edited, and then only the records that the other lacks become documents. Equal records in
files that differ are no copies: many people give one answer to a survey.
"""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from annotator.corpus.digests import BLANK, is_among, name_digest
from annotator.corpus.plan import Plan, joined, places
from annotator.corpus.storage import Storage
from annotator.inputs.names import is_archive

_FILE = np.dtype(
    [
        ("file", "u8"),
        ("source", "u4"),
        ("name", "u8"),
        ("sum", "u8"),  # Of its documents' digests.
        ("count", "u8"),
        ("place", "i8"),
        ("is_settled", "?"),
    ]
)


def files_of(parts: Iterable[np.ndarray], plan: Plan | None = None) -> np.ndarray:
    """A row for each file that some rows of the plan lie in. With `plan`, it has the name that it has now."""

    def summed_up(rows: np.ndarray) -> np.ndarray:
        rows = rows[(rows["text"] != 0) & (rows["text"] != BLANK)]
        files = np.ones(len(rows), _FILE)
        for name in ("file", "source", "name", "is_settled"):
            files[name] = rows[name]
        files["sum"], files["place"] = rows["content"], places(rows)
        return _merged(files)

    files = _merged(np.concatenate([np.zeros(0, _FILE), *map(summed_up, parts)]))
    if plan:
        singles, names = np.flatnonzero(files["count"] == 1), files["name"]
        for index, source in zip(singles.tolist(), files["source"][singles].tolist(), strict=True):
            if not is_archive(location := plan.sources[source].location):
                names[index] = name_digest(location)
    return files


def signatures(files: np.ndarray) -> np.ndarray:
    """Equal for copies. Two files of one document each are copies only if they have one name too."""
    return np.asarray(files["sum"] + np.where(files["count"] == 1, files["name"], files["count"]))


def find_copied_files(plan: Plan, storage: Storage) -> list[int]:
    """The newly planned files that are copies. Those that were settled before stay as they are."""
    files = files_of(plan.rows(storage), plan)
    files = files[np.lexsort((files["place"], ~files["is_settled"]))]
    is_copy = ~files["is_settled"]
    is_copy[np.unique(signatures(files), return_index=True)[1]] = False
    return sorted(set(files["file"][is_copy].tolist()) - plan.copied_files)


def find_copies(plan: Plan, storage: Storage, copied_files: set[int]) -> dict[int, list[int]]:
    """For each shard, the indexes of its records that lie in a copy and that another file has."""
    if not copied_files:
        return {}
    copied = np.array(sorted(copied_files), np.uint64)
    rows = joined(part[is_among(part["file"], copied) & (part["text"] != 0)] for part in plan.rows(storage))
    rows = rows[np.argsort(places(rows))]
    contents, firsts, inverse = np.unique(rows["content"], return_index=True, return_inverse=True)
    has_original = np.zeros(len(contents), bool)
    for part in plan.rows(storage):
        others = part["content"][~is_among(part["file"], copied)]
        has_original[np.searchsorted(contents, others[is_among(others, contents)])] = True
    copies = defaultdict(list)
    rows = rows[has_original[inverse] | (rows["file"] != rows["file"][firsts][inverse])]
    for shard, index in zip(rows["shard"].tolist(), rows["index"].tolist(), strict=True):
        copies[shard].append(index)
    return copies


def _merged(files: np.ndarray) -> np.ndarray:
    files = files[np.argsort(files["file"])]
    starts = np.unique(files["file"], return_index=True)[1]
    merged = files[starts]
    for name, merge in (
        ("sum", np.add),
        ("count", np.add),
        ("place", np.minimum),
        ("is_settled", np.logical_and),
    ):
        merged[name] = merge.reduceat(files[name], starts)
    return merged
