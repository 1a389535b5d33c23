"""Time and peak memory of `annotator search` over 100 million segments, on two cores.

    annotator run kwjp.jsonl.zst --output corpus
    python benchmarks/search.py corpus

The large corpus is made of links to the shards of the given one, over and over, so it takes no time or space
and its files are in the page cache. Each figure is that of a whole command, start-up included. The exit
status is 1 if a query of two segments misses the floor.
"""

import os
import shlex
import tempfile
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import click
from measuring import run_command

from annotator.corpus import layout
from annotator.corpus.plan import PlanStep, step_file
from annotator.corpus.reader import Corpus

FLOOR_SECONDS = 10
FLOOR_BYTES = 1e9

TWO_SEGMENTS = [
    ['[pos="adj"] [lemma="dom"]', "--count"],
    ['[pos="adj"] [lemma="dom"]'],
    ['[pos="adj"] [pos="subst"] within <s/>', "--count"],
    ['[word="nie"%c] [word=".*ć"]', "--count"],
    ['[pos="adj"] [lemma="dom"]', "--by", "lemma"],
]
OTHERS = [
    ['[lemma="mieć"] []{0,5} [case="acc"] within <s/>', "--count"],
    ['[deprel="obj.*" & head_lemma="mieć"]', "--by", "lemma"],
    ['[pos="adj"] [pos="subst"]'],
    ['<ne type="orgName"/>', "--by", "base"],
    ['<c cat="NP"/> containing [lemma="dom"]', "--count"],
    ['[lemma="dom"]', "--by", "source"],
]


def enlarge(small: Corpus, folder: Path, n_segments: int) -> int:
    """Makes a corpus of at least so many segments, and gives their number. Its ids repeat."""
    for name in (layout.PLAN, layout.RECORDS, *small.shards[0].record.files):
        (folder / name).mkdir(parents=True)
    for marker in Path(small.storage.path(layout.STATE)).glob("annotator-format-*"):
        (folder / layout.STATE / marker.name).touch()
    portions, repeats, copies, total = [], {}, {}, 0
    for number, shard in enumerate(cycle(small.shards)):
        if total >= n_segments:
            break
        total += shard.counts.segments
        planned = small.plan.shards[shard.number]
        portions += (replace(portion, shard=number) for portion in planned.portions.values())
        repeats[number], copies[number] = planned.repeats, planned.copies
        for table in shard.record.files:
            stored = small.storage.path(layout.table_file(table, shard.number))
            (folder / layout.table_file(table, number)).symlink_to(stored)
        record = shard.record.model_copy(update={"shard": number})
        (folder / layout.record_file(number)).write_text(record.model_dump_json())
    sources = list(small.plan.sources.values())
    step = PlanStep(
        model=small.plan.model,
        sources=sources,
        portions=portions,
        repeats=repeats,
        copies=copies,
        complete=True,
    )
    (folder / step_file(0, "json")).write_text(step.model_dump_json())
    return total


def measure(corpus: str, arguments: list[str]) -> tuple[float, float, int]:
    """Seconds, CPU seconds and peak memory."""
    return run_command("search", corpus, *arguments)


@click.command(help=__doc__)
@click.argument("corpus")
@click.option("--segments", "n_segments", default=100_000_000, show_default=True)
@click.option(
    "--all", "has_others", is_flag=True, help="Also time gaps, spans, metadata and a long concordance."
)
def main(corpus: str, n_segments: int, has_others: bool) -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    too_slow = []
    with tempfile.TemporaryDirectory() as folder:
        total = enlarge(Corpus.open(corpus), Path(folder), n_segments)
        if Corpus.open(folder).counts.segments != total:
            raise click.ClickException("the large corpus lacks some of its shards")
        print(
            f"{total:,} segments\n\n| Query | Seconds | CPU seconds | Peak memory, MB |\n|---|---:|---:|---:|"
        )
        for arguments in TWO_SEGMENTS + OTHERS if has_others else TWO_SEGMENTS:
            seconds, cpu_seconds, memory = measure(folder, arguments)
            print(
                f"| `{shlex.join(arguments)}` | {seconds:.1f} | {cpu_seconds:.1f} | {memory / 1e6:.0f} |",
                flush=True,
            )
            if arguments in TWO_SEGMENTS and (seconds > FLOOR_SECONDS or memory > FLOOR_BYTES):
                too_slow.append(shlex.join(arguments))
    if too_slow:
        raise click.ClickException(f"below the floor: {'; '.join(too_slow)}")


if __name__ == "__main__":
    main()
