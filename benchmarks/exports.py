"""Segments a CPU second for each export format, and peak memory.

    annotator run kwjp.jsonl.zst --output corpus
    python benchmarks/exports.py corpus [FORMAT...]

Each figure is that of a whole `annotator export --workers 1`: start-up, counting, writing and reconciling,
in user and system time together. The exit status is 1 if cwb or conllu falls below its floor.
"""

import tempfile
from pathlib import Path

import click
from measuring import run_command

from annotator.corpus.reader import Corpus
from annotator.exports import FORMATS

FLOORS = {"conllu": 200_000, "cwb": 200_000}


def measure(corpus: str, format_name: str) -> tuple[float, int, int]:
    """CPU seconds, peak memory and the size of the output."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["--format", format_name, "--output", f"{folder}/export", "--workers", "1"]
        _, seconds, peak = run_command("export", corpus, *options)
        size = sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file())
    return seconds, peak, size


@click.command(help=__doc__)
@click.argument("corpus")
@click.argument("formats", nargs=-1, type=click.Choice(list(FORMATS)))
def main(corpus: str, formats: tuple[str, ...]) -> None:
    segments = Corpus.open(corpus).counts.segments
    print(f"{segments:,} segments\n")
    print("| Format | Segments a CPU second | Peak memory, MB | Bytes a segment |\n|---|---:|---:|---:|")
    too_slow = []
    for name in formats or FORMATS:
        seconds, memory, size = measure(corpus, name)
        speed = round(segments / seconds, -3)
        print(f"| `{name}` | {speed:,.0f} | {memory / 1e6:.0f} | {size / segments:.0f} |")
        if segments / seconds < FLOORS.get(name, 0):
            too_slow.append(name)
    if too_slow:
        raise click.ClickException(f"below the floor: {', '.join(too_slow)}")


if __name__ == "__main__":
    main()
