"""`annotator export`."""

import click

from annotator.cli.options import overwrite_option
from annotator.exports import FORMATS


@click.command()
@click.argument("corpus", metavar="DIR")
@click.option(
    "--format",
    "format_name",
    required=True,
    type=click.Choice(list(FORMATS), case_sensitive=False),
    help="cwb, manatee, blacklab and tei make a folder; the others make one file.",
)
@click.option("--output", required=True, metavar="PATH", help="A file named *.gz or *.zst is compressed.")
@click.option(
    "--where",
    multiple=True,
    metavar="CONDITION",
    help="Only documents whose metadata meet it: genre=news, 'year>=2015', 'title~^Pan'. May be repeated.",
)
@click.option("--corrected", is_flag=True, help="Only the corrected sentences, to fine-tune on.")
@click.option(
    "--least-confident",
    type=click.IntRange(1),
    metavar="N",
    help="Only the N sentences most worth correcting.",
)
@click.option("--fields", metavar="A,B,...", help="The metadata fields to write.  [default: all]")
@click.option(
    "--scheme",
    type=click.Choice(["ud", "pdb"], case_sensitive=False),
    help="conllu: the dependencies in HEAD and DEPREL; the others go to MISC.  [default: ud]",
)
@click.option("--name", help="cwb, manatee, blacklab: the corpus's name there.  [default: that of DIR]")
@click.option(
    "--part-segments",
    type=click.IntRange(1, 2**31 - 2),
    metavar="N",
    help="cwb: the most segments in one indexed part.  [default: CWB's limit]",
)
@click.option("--unfinished", is_flag=True, help="Export what an unfinished job has done so far.")
@overwrite_option
@click.option(
    "--workers", type=click.IntRange(1), metavar="N", help="Processes.  [default: one for each core]"
)
def export(
    corpus: str,
    format_name: str,
    output: str,
    where: tuple[str, ...],
    corrected: bool,
    least_confident: int | None,
    fields: str | None,
    scheme: str | None,
    name: str | None,
    part_segments: int | None,
    unfinished: bool,
    overwrite: bool,
    workers: int | None,
) -> None:
    """Write a corpus for a search engine or a treebank tool."""
    import signal

    from annotator.exports import job
    from annotator.plumbing.processes import count_cores
    from annotator.plumbing.progress import Display

    # So that a scheduler's request to stop cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with Display() as display:
        summary = job.export(
            corpus,
            format_name,
            output,
            where=where,
            corrected=corrected,
            least_confident=least_confident,
            fields=None
            if fields is None
            else [field.strip() for field in fields.split(",") if field.strip()],
            scheme=scheme,
            name=name,
            part_segments=part_segments,
            unfinished=unfinished,
            overwrite=overwrite,
            workers=workers or count_cores(),
            progress=display.counter("segments", last_stage="Writing"),
        )
    counts = ", ".join(_counted(count, unit) for unit, count in summary.counts.items())
    click.echo(f"Wrote {summary.path}: {counts}.")
    exception = f", apart from the {summary.omitted:,} regions noted below" if summary.omitted else ""
    whole = "selected documents" if where else "corpus"
    if corrected or least_confident:
        whole = "chosen sentences"
    click.echo(f"The counts agree with the {whole}{exception}.")
    for note in summary.notes:
        click.echo(f"Note: {note}", err=True)


def _counted(count: int, plural: str) -> str:
    return f"{count:,} {plural.replace('ies', 'y').removesuffix('s') if count == 1 else plural}"
