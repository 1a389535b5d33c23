"""A job's status, as `run` and `status` print it."""

from annotator.corpus.status import STAGES, Status
from annotator.plumbing.figures import counted, duration, size

_REMEDIES = {
    "read": "the driver reads too slowly for the workers; JSON Lines or Parquet on a near disk reads fastest",
    "commit": "compressing and storing shards; faster storage or a larger --shard-chars helps",
}


def contents(status: Status) -> str:
    counts = status.counts
    parts = [(counts.documents, "document"), (counts.sentences, "sentence"), (counts.segments, "segment")]
    return f"{', '.join(counted(*part) for part in parts)}; {size(status.bytes)}"


def reject_lines(status: Status) -> list[str]:
    counts = status.counts
    heading = f"Rejected: {counts.rejects:,} of {counted(counts.records, 'record')}"
    if not counts.rejects:
        return [heading]
    return [
        f"{heading} (see rejected/)",
        *(f"  {reason}: {count:,}" for reason, count in status.reasons.items()),
    ]


def status_lines(status: Status) -> list[str]:
    share = status.characters_done * 100 // status.planned_characters if status.planned_characters else 0
    state = status.state + f": {status.error}" * bool(status.error)
    if status.state == "removing":
        state += "; unless `annotator remove` is at work, repeat it, as the files still hold removed text"
    elif status.state not in ("finished", "running", "planning", "failed"):
        state += "; repeat the command to go on"
    lines = [
        f"State: {state}",
        f"Progress: {status.shards:,} of {counted(status.planned_shards, 'shard')}, {share}% of the text",
        f"Annotated: {contents(status)}",
    ]
    if status.model:
        dictionary = f", dictionary {status.model.dictionary}" * bool(status.model.dictionary)
        lines.append(f"Model: {status.model.name} ({status.model.hash[:8]}){dictionary}")
    if (run := status.run) and run.seconds and status.bottleneck:
        machines = counted(run.workers, "worker") + f" and {counted(run.encoders, 'GPU')}" * bool(
            run.encoders
        )
        lines.append(f"Throughput: {run.segments / run.seconds:,.0f} segments/s with {machines}")
        if status.seconds_left is not None:
            lines.append(f"Time left: {duration(status.seconds_left)}")
        lines.append(f"{'Stage':<10}{'busy, s':>12}{'waiting, s':>12}")
        lines += [
            f"  {name:<8}{run.stages[name].busy:>12,.1f}{run.stages[name].waiting:>12,.1f}" for name in STAGES
        ]
        lines.append(f"Bottleneck: {status.bottleneck} ({_remedy(status.bottleneck, run.encoders)})")
    return lines + reject_lines(status)


def _remedy(stage: str, n_encoders: int) -> str:
    if stage == "encode":
        return (
            "the workers wait for the GPUs; more GPUs help"
            if n_encoders
            else "the network; a GPU or more cores help"
        )
    return _REMEDIES.get(stage, "the workers' CPU time; more cores help")
