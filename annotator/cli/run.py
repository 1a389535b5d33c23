"""`annotator run`."""

from pathlib import Path
from typing import Any

import click

from annotator.cli import jobs


@click.command()
@click.argument("inputs", nargs=-1, metavar="INPUT...")
@click.option("--output", "-o", metavar="DIR", help="The corpus folder: a path or an s3:// address.")
@click.option(
    "--model",
    metavar="NAME|DIR",
    help="A shipped model or a model folder.  [default: the corpus's, or pl-fast]",
)
@jobs.job_options
@click.option(
    "--shard-chars", type=click.IntRange(min=1), metavar="N", help="Text in a shard.  [default: 600000]"
)
@click.option("--encoding", metavar="NAME", help="Of the inputs, such as windows-1250.  [default: utf-8]")
@click.option("--text-field", metavar="NAME", help="The field or column with the text.  [default: text]")
@click.option("--id-field", metavar="NAME", help="The field or column with the id.  [default: id]")
@click.option(
    "--prefix-ids/--no-prefix-ids", default=None, help="Put the file's name before each id: b.csv:1."
)
@click.option(
    "--lines",
    type=click.Choice(["auto", "wrapped", "paragraphs", "sentences"], case_sensitive=False),
    help="Whether a line break is a mere wrap, or ends a paragraph or a sentence.  [default: auto]",
)
@click.option("--format", metavar="NAME", help="Read every file in this format, whatever its name.")
@click.option("--separator", metavar="CHAR", help="Between CSV columns.  [default: as in the header]")
@click.option(
    "--max-document-chars", type=click.IntRange(min=1), metavar="N", help="Reject longer documents."
)
@click.option(
    "--job", "file", type=click.Path(path_type=Path), metavar="FILE", help="These settings in YAML."
)
@click.option(
    "--redo", is_flag=True, help="Annotate again the shards whose input, settings or model changed."
)
@click.option("--estimate", is_flag=True, help="Annotate a sample, predict time and disk, and write nothing.")
def run(file: Path | None, redo: bool, allow_loss: bool, estimate: bool, **options: Any) -> None:
    """Annotate texts into a Parquet corpus.

    An INPUT is a file, folder, glob or archive, local or on S3. Repeat the command to resume it or to add
    new files; with no INPUT, it finishes what is planned. Options override the job file.
    """
    start = jobs.begin()
    from annotator.plumbing.progress import Display
    from annotator.runtime.estimate import estimate as estimate_job
    from annotator.runtime.job import run_job
    from annotator.runtime.settings import load_job

    job = load_job(file, options)
    if estimate:
        with Display() as display:
            lines = estimate_job(job, display).lines()
        click.echo("\n".join(lines))
        return
    with Display() as display:
        result = run_job(job, display, redo=redo, allow_loss=allow_loss)
    jobs.end(result, job.output, start)
