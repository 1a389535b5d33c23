"""Which shards of an unfinished planning the rest of it can't change, so that they may be annotated now."""

import numpy as np

from annotator.corpus.digests import BLANK, is_among
from annotator.corpus.plan import Plan
from annotator.corpus.storage import Storage


def sure_shards(settled: Plan, storage: Storage, first: int) -> list[int]:
    """From shard `first` on, in a plan that has been settled on trial.

    Only earlier records make one a repeat, and only earlier files make a file a copy. So the doubt is in
    the last file, which is half read. Shards with repeats or copies wait for the step that stores those.
    """
    shards = [settled.shards[number] for number in range(first, _first_in_doubt(settled, storage))]
    return [shard.number for shard in shards if not (shard.repeats or shard.copies)]


def _first_in_doubt(plan: Plan, storage: Storage) -> int:
    """The last file may yet prove a copy, unless it has a document that no other file has."""
    latest = plan.step_rows(storage, max(number for number, step in enumerate(plan.steps) if step.portions))
    file, first = latest["file"][-1], len(plan.shards)
    own = latest["content"][(latest["file"] == file) & (latest["text"] != 0) & (latest["text"] != BLANK)]
    for part in plan.rows(storage):
        is_own = part["file"] == file
        own = own[~is_among(own, np.sort(part["content"][~is_own]))]
        first = int(part["shard"][is_own].min(initial=first))
    return len(plan.shards) if len(own) else first
