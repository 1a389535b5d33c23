"""`annotator treebank`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annotator.cli.options import overwrite_option
from annotator.treebanks.formats import FORMATS

if TYPE_CHECKING:
    from annotator.treebanks.findings import Findings

# Spelt out, as importing their modules would slow `--help`. A test holds them to the code.
HEURISTICS = ["first", "middle", "shallowest", "commonest"]
SPELLINGS = ["iob2", "bioes", "bilou", "bie1"]

_FORMAT = click.Choice(list(FORMATS), case_sensitive=False)
_PATH = click.Path(path_type=Path)
_MOST_FAULTS_SHOWN = 20

_SOURCE = [
    click.argument("paths", metavar="INPUT...", nargs=-1, required=True, type=_PATH),
    click.option(
        "--from", "format", type=_FORMAT, help="The input's format.  [default: told from the files]"
    ),
    click.option("--encoding", default="utf-8", show_default=True, help="Of inputs other than XML."),
    click.option(
        "--scheme",
        type=click.Choice(["pdb", "ud"], case_sensitive=False),
        help="What HEAD and DEPREL hold.  [default: told from the relations]",
    ),
    click.option("--rules", metavar="NAME|FILE", help="Head rules: tiger, alpino, skladnica or a YAML file."),
    click.option(
        "--heads",
        type=click.Choice(HEURISTICS, case_sensitive=False),
        help="Choose every head by a heuristic.",
    ),
    click.option(
        "--dependencies",
        type=_PATH,
        help="Take heads and relations from this treebank of the same sentences.",
    ),
    click.option("--derive-spines", is_flag=True, help="Derive constituents from Polish PDB-scheme trees."),
    click.option(
        "--report",
        type=click.Path(dir_okay=False, path_type=Path),
        help="List here each sentence that is left out, and exit with 0 though some are.",
    ),
]


def _source_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_SOURCE):
        command = option(command)
    return command


@click.group()
def treebank() -> None:
    """Convert, split and describe treebanks.

    An INPUT is a file, a folder, an archive, or a folder inside an archive (data.tar.gz/train).
    """


@treebank.command()
@_source_options
@click.option("--to", required=True, type=_FORMAT, help="The output's format.")
@click.option("--output", required=True, type=_PATH, help="A file; for tei, a folder.")
@click.option(
    "--entities",
    type=click.Choice(SPELLINGS, case_sensitive=False),
    default="iob2",
    show_default=True,
    help="How to spell entity labels. Any of these is read.",
)
@overwrite_option
def convert(
    to: str, output: Path, entities: str, overwrite: bool, report: Path | None, **options: Any
) -> None:
    """Write a treebank in another format.

    Constituency trees get heads and relations, unless the output is a constituency format too.
    """
    from annotator.exports.treebank import write_tei
    from annotator.plumbing.output import check_target
    from annotator.treebanks.conversion.source import TreebankInput
    from annotator.treebanks.conversion.writing import write_treebank
    from annotator.treebanks.findings import Findings
    from annotator.treebanks.formats.base import find_format

    source, findings = TreebankInput(**options), Findings()
    if to == "tei" and entities != "iob2":
        raise click.UsageError("tei holds entities as spans, not as labels: drop --entities")
    if report and report.resolve() == output.resolve():
        raise click.UsageError("--report and --output name the same file")
    for target in filter(None, (output, report)):
        source.check_output(target)
    check_target(output, is_folder=to == "tei", overwrite=overwrite)
    sentences = source.read(findings, keep_phrases=find_format(to).write_tree is not None)
    n_written = 0
    if sentences:
        n_written = write_treebank(
            sentences,
            to,
            output.resolve(),
            findings,
            entities=entities,
            overwrite=overwrite,
            write_folder=write_tei if to == "tei" else None,
        )
    click.echo(f"Wrote {n_written:,} sentences to {output}" if n_written else "Wrote nothing.")
    _finish(findings, report, failed=not n_written)


@treebank.command()
@_source_options
@click.option("--output", required=True, type=click.Path(file_okay=False, path_type=Path), help="A folder.")
@click.option("--shares", default="80/10/10", show_default=True, help="Of train, dev and test.")
@click.option("--seed", default=0, show_default=True)
def split(output: Path, shares: str, seed: int, report: Path | None, **options: Any) -> None:
    """Draw train.conllu, dev.conllu and test.conllu from a treebank."""
    from annotator.treebanks.conversion import splitting
    from annotator.treebanks.conversion.source import TreebankInput
    from annotator.treebanks.conversion.writing import write_treebank
    from annotator.treebanks.findings import Findings

    source, findings, sizes = TreebankInput(**options), Findings(), splitting.parse_shares(shares)
    targets = {name: output / f"{name}.conllu" for name in splitting.PARTS}
    for target in filter(None, (*targets.values(), report)):
        source.check_output(target)
    if existing := [target for target in targets.values() if target.exists()]:
        raise click.UsageError(
            f"{existing[0]} exists, and a model may have learnt from it: choose a new folder"
        )
    for name, part in splitting.split(source.read(findings, keep_phrases=False), sizes, seed).items():
        if part:
            n_written = write_treebank(part, "conllu", targets[name].resolve(), findings)
            click.echo(f"Wrote {n_written:,} sentences to {targets[name]}")
    _finish(findings, report)


@treebank.command()
@_source_options
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def stats(as_json: bool, report: Path | None, **options: Any) -> None:
    """Count trees, discontinuities and labels, and compare the head heuristics."""
    import json
    from dataclasses import replace

    from annotator.treebanks.conversion import statistics
    from annotator.treebanks.conversion.source import TreebankInput
    from annotator.treebanks.findings import Findings

    source, findings = TreebankInput(**options), Findings()
    if report:
        source.check_output(report)
    groups = [source.paths] if source.dependencies else [(path,) for path in source.paths]
    parts = {
        ", ".join(map(str, paths)): replace(source, paths=paths).read(findings, keep_phrases=False)
        for paths in groups
    }
    description = statistics.describe(parts, findings)
    click.echo(
        json.dumps(description, indent=2, ensure_ascii=False) if as_json else statistics.render(description)
    )
    _finish(findings, report)


def _finish(findings: "Findings", report: Path | None, *, failed: bool = False) -> None:
    faults = [" ".join(str(fault).splitlines()) for fault in findings.faults]
    lines = findings.changes()
    if report:
        report.parent.mkdir(parents=True, exist_ok=True)
        report.write_text("".join(f"{fault}\n" for fault in faults), "utf-8")
    else:
        lines += [f"Left out: {fault}" for fault in faults[:_MOST_FAULTS_SHOWN]]
    if faults:
        lines.append(
            f"{len(faults):,} left out"
            + (f", listed in {report}" if report else ". --report FILE lists all.")
        )
    for line in lines:
        click.echo(line, err=True)
    if failed or (faults and not report):
        raise SystemExit(1)
