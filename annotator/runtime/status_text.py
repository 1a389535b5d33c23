"""A job's status, as `run` and `status` print it."""

from typing import TYPE_CHECKING

from annotator.corpus.metadata import Unmatched
from annotator.corpus.records import ModelIdentity
from annotator.corpus.status import STAGES, Status
from annotator.plumbing.figures import counted, duration, listed, size

if TYPE_CHECKING:
    from annotator.runtime.job import Result

_MOST_LANGUAGES = 6
_REMEDIES = {
    "read": "the workers wait for the inputs; several files read faster than one",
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


def result_lines(result: "Result", folder: object, seconds: float) -> list[str]:
    status, done, lines = result.status, result.done, []
    if done.annotated and status.run:
        speed = f"{status.run.segments / seconds:,.0f} segments/s"
        lines.append(f"Annotated {counted(len(done.annotated), 'shard')} in {duration(seconds)}, {speed}.")
    if rewritten := done.rewritten - done.annotated:
        lines.append(f"Rewrote {counted(len(rewritten), 'shard')}, with no annotating.")
    if not lines and status.state == "finished":
        lines.append("Nothing to do: the corpus is up to date.")
    lines += [f"{folder} holds {contents(status)}", *_document_lines(status)]
    if result.unmatched:
        lines += _sheet_lines(result.unmatched)
    return lines + reject_lines(status)


def _document_lines(status: Status) -> list[str]:
    if status.format == 1:
        return ["It has format 1: `annotator update` adds languages, duplicates, entities and speakers."]
    counts, lines = status.counts, []
    if counts.documents:
        languages = list(status.languages.items())
        shares = dict(languages[:_MOST_LANGUAGES])
        shares["others"] = sum(count for _, count in languages[_MOST_LANGUAGES:])
        shares["unknown"] = counts.documents - sum(status.languages.values())
        lines.append(
            f"Languages: {', '.join(f'{name} {count:,}' for name, count in shares.items() if count)}"
        )
        lines.append(f"Duplicates: {counts.duplicates:,} of {counted(counts.documents, 'document')}")
    if counts.corrected_sentences or status.corrections_aside:
        line = f"Corrected: {counted(counts.corrected_sentences, 'sentence')}"
        aside = f"; {status.corrections_aside:,} more set aside, as the text no longer has them"
        lines.append(line + aside if status.corrections_aside else line)
    return lines


def _sheet_lines(unmatched: Unmatched) -> list[str]:
    lines = [f"The sheet matches {counted(unmatched.n_matched, 'document')}."]
    if unmatched.rows:
        lines.append(f"  {counted(len(unmatched.rows), 'row')} with no document: {listed(unmatched.rows)}")
    if n_documents := unmatched.n_documents:
        more = ", ..." if n_documents > len(unmatched.documents) else ""
        lines.append(f"  {counted(n_documents, 'document')} with no row: {listed(unmatched.documents)}{more}")
    return lines


def _model_lines(model: ModelIdentity) -> list[str]:
    def described(maker: ModelIdentity) -> str:
        parts = [f"{maker.name} ({maker.hash[:8]})"]
        if maker.dictionary:
            parts.append(f"dictionary {maker.dictionary}")
        if maker.user_dictionary:
            parts.append(f"user's dictionary {maker.user_dictionary[:8]}")
        return ", ".join(parts)

    return [
        f"Model: {described(model)}",
        *(f"  {layer}: {described(own)}" for layer, own in model.layers.items()),
    ]


def status_lines(status: Status) -> list[str]:
    share = status.characters_done * 100 // status.planned_characters if status.planned_characters else 0
    state = status.state + (f": {status.error}" if status.error else "")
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
        lines += _model_lines(status.model)
    if (run := status.run) and run.seconds and status.bottleneck:
        machines = counted(run.workers, "worker") + (
            f" and {counted(run.encoders, 'GPU')}" if run.encoders else ""
        )
        lines.append(f"Throughput: {run.segments / run.seconds:,.0f} segments/s with {machines}")
        if status.seconds_left is not None:
            lines.append(f"Time left: {duration(status.seconds_left)}")
        lines.append(f"{'Stage':<10}{'busy, s':>12}{'waiting, s':>12}")
        lines += [
            f"  {name:<8}{run.stages[name].busy:>12,.1f}{run.stages[name].waiting:>12,.1f}" for name in STAGES
        ]
        lines.append(f"Bottleneck: {status.bottleneck} ({_remedy(status.bottleneck, run.encoders)})")
    return lines + _document_lines(status) + reject_lines(status)


def _remedy(stage: str, n_encoders: int) -> str:
    if stage == "encode":
        return (
            "the workers wait for the GPUs; more GPUs help"
            if n_encoders
            else "the network; a GPU or more cores help"
        )
    return _REMEDIES.get(stage, "the workers' CPU time; more cores help")
