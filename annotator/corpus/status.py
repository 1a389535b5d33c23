"""How far a job has come, how fast it goes, and what holds it back."""

from collections import Counter
from dataclasses import dataclass

from annotator.corpus import layout
from annotator.corpus.correcting.store import Corrections
from annotator.corpus.plan import Plan
from annotator.corpus.reader import Shard
from annotator.corpus.records import Counts, ModelIdentity, read_records
from annotator.corpus.removing.takedowns import Removals
from annotator.corpus.runs import RunRecord, StageTime, read_run, run_names, seems_alive
from annotator.corpus.storage import Storage

STAGES = ("read", "prepare", "encode", "decode", "commit")

# A process that is busy for this share of the time has others waiting for it.
_SATURATED = 0.8


@dataclass
class Status:
    state: str  # finished, planning, running, interrupted, failed, killed, unfinished or removing
    error: str
    format: int
    model: ModelIdentity | None
    shards: int
    planned_shards: int
    characters_done: int
    planned_characters: int
    counts: Counts
    reasons: dict[str, int]
    languages: dict[str, int]
    corrections_aside: int  # Corrected sentences that the text no longer has.
    bytes: int
    run: RunRecord | None  # The latest that annotated something.
    bottleneck: str | None
    seconds_left: float | None


def status_of(storage: Storage, plan: Plan | None = None) -> Status:
    """Reads the plan and the records, and no table unless a removal was cut short."""
    layout.require_corpus(storage)
    runs = (read_run(storage, name) for name in reversed(run_names(storage)))
    jobs = (run for run in runs if run and run.command != "remove")
    latest = next(jobs, None)
    alive = latest is not None and seems_alive(latest)
    working = (
        latest if latest and (alive or latest.stages) else next((run for run in jobs if run.stages), None)
    )

    plan = plan or Plan.load(storage)
    counts: Counter[str] = Counter()
    reasons: Counter[str] = Counter()
    languages: Counter[str] = Counter()
    n_shards = n_bytes = done = 0
    removals, is_removing = Removals(storage), False
    for stored in read_records(storage):
        is_removing |= removals.is_due(stored)
        if not plan.is_met_by(stored):
            continue
        record = Shard(storage, stored).after(removals).record
        counts.update(vars(record.counts))
        reasons.update(record.reasons)
        languages.update(record.languages)
        n_shards += 1
        n_bytes += sum(file.size for file in record.files.values())
        done += plan.shards[record.shard].characters
    planned = sum(shard.characters for shard in plan.shards.values())

    is_done = plan.complete and n_shards == len(plan.shards)
    if alive and not (is_done and latest and latest.stages):
        state = "running" if plan.complete and not is_done else "planning"
    elif is_removing:
        state = "removing"
    elif is_done:
        state = "finished"
    else:
        state = (
            {"running": "killed", "finished": "unfinished"}.get(latest.state, latest.state)
            if latest
            else "unfinished"
        )
    n_corrections = Corrections.count(storage)
    return Status(
        state=state,
        error=latest.error if latest and state == "failed" else "",
        format=plan.format,
        model=plan.model,
        shards=n_shards,
        planned_shards=len(plan.shards),
        characters_done=done,
        planned_characters=planned,
        counts=Counts(**counts),
        reasons=dict(reasons.most_common()),
        languages=dict(languages.most_common()),
        corrections_aside=max(n_corrections - counts["corrected_sentences"], 0) if state == "finished" else 0,
        bytes=n_bytes,
        run=working,
        bottleneck=bottleneck(working) if working and working.stages else None,
        seconds_left=seconds_left(working, planned - done) if working and state == "running" else None,
    )


def seconds_left(run: RunRecord, characters_left: int) -> float | None:
    return characters_left * run.seconds / run.characters if run.characters else None


def bottleneck(run: RunRecord) -> str:
    """The stage whose speed decides the job's."""
    stages = {name: run.stages.get(name, StageTime()) for name in STAGES}

    def is_saturated(name: str) -> bool:
        return stages[name].busy > _SATURATED * (stages[name].busy + stages[name].waiting)

    if is_saturated("read"):
        return "read"
    if run.encoders and is_saturated("encode"):
        return "encode"
    # Otherwise the workers decide, and their largest share counts. With GPUs, their share of encoding
    # is the wait for its results.
    shares = {
        "read": stages["prepare"].waiting,
        "prepare": stages["prepare"].busy,
        "encode": stages["decode"].waiting if run.encoders else stages["encode"].busy,
        "decode": stages["decode"].busy,
        "commit": stages["commit"].busy + stages["commit"].waiting,
    }
    return max(shares, key=shares.__getitem__)
