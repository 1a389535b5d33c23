"""The end of a planning: which records are copies or repeats, whatever order the shards are done in."""

from bisect import bisect_left
from collections.abc import Iterator

import numpy as np

from annotator.corpus.digests import ID_BYTES, is_among
from annotator.corpus.plan import Plan, PlanStep, joined, places
from annotator.corpus.planning.copies import find_copied_files, find_copies
from annotator.corpus.planning.repeats import find_repeats
from annotator.corpus.records import ModelIdentity
from annotator.corpus.storage import Storage


def settle(plan: Plan, storage: Storage, model: ModelIdentity) -> PlanStep:
    """The step that brings every shard's copies and repeats up to date."""
    copied_files = find_copied_files(plan, storage)
    copies = find_copies(plan, storage, plan.copied_files.union(copied_files))
    repeats = find_repeats(_ids(plan, storage, copies))
    shards = plan.shards.items()
    return PlanStep(
        model=model,
        sources=[],
        portions=[],
        repeats={
            number: now for number, shard in shards if (now := repeats.get(number, [])) != shard.repeats
        },
        copies={number: now for number, shard in shards if (now := copies.get(number, [])) != shard.copies},
        copied_files=copied_files,
        clashing=_clashing(plan, storage, repeats) if repeats else [],
        complete=all(source.complete for source in plan.sources.values()),
    )


def _ids(plan: Plan, storage: Storage, copies: dict[int, list[int]]) -> Iterator[tuple[int, int, bytes]]:
    """The input of `find_repeats`. A copy claims no id."""
    starts = (start for step in plan.steps for start in plan.starts(step.portions))
    for (portion, ids), start in zip(plan.ids(storage), starts, strict=True):
        if not plan.is_current(portion):
            continue
        if indexes := copies.get(portion.shard):
            own = indexes[bisect_left(indexes, start) : bisect_left(indexes, start + portion.count)]
            blanked = np.frombuffer(ids, np.uint8).reshape(-1, ID_BYTES).copy()
            blanked[[index - start for index in own]] = 0
            ids = blanked.tobytes()
        yield portion.shard, start, ids


def _clashing(plan: Plan, storage: Storage, repeats: dict[int, list[int]]) -> list[int]:
    """The sources with a file that numbers its records anew: its first two have the ids of other texts."""
    repeated = np.array(
        sorted(shard << 32 | index for shard, indexes in repeats.items() for index in indexes)
    )
    openings = _openings(joined(map(_openings, plan.rows(storage))))
    is_repeat = is_among(places(openings), repeated)
    suspects = openings[~np.isin(openings["file"], openings["file"][~is_repeat])]
    for part in plan.rows(storage):
        held = part[~is_among(places(part), repeated)]
        suspects = suspects[~np.isin(suspects["id"] ^ suspects["text"], held["id"] ^ held["text"])]
    return np.unique(suspects["source"]).tolist()


def _openings(rows: np.ndarray) -> np.ndarray:
    rows = rows[rows["id"] != 0]
    rows = rows[np.lexsort((rows["ordinal"], rows["file"]))]
    return rows[np.arange(len(rows)) - np.searchsorted(rows["file"], rows["file"]) < 2]
