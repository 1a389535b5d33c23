"""`annotator run`."""

import signal
import time
from pathlib import Path
from typing import Any

import click


@click.command()
@click.argument("inputs", nargs=-1, metavar="INPUT...")
@click.option("--output", "-o", metavar="DIR", help="The corpus folder: a path or an s3:// address.")
@click.option(
    "--model",
    metavar="NAME|DIR",
    help="A shipped model or a model folder.  [default: the corpus's, or pl-fast]",
)
@click.option("--workers", type=click.IntRange(min=1), metavar="N", help="CPU workers.  [default: all cores]")
@click.option("--gpus", type=click.IntRange(min=0), metavar="N", help="GPUs to use.  [default: all]")
@click.option("--address", metavar="RAY", help="Join a Ray cluster: HOST:PORT, or auto on one of its nodes.")
@click.option(
    "--shard-chars", type=click.IntRange(min=1), metavar="N", help="Text in a shard.  [default: 600000]"
)
@click.option("--encoding", metavar="NAME", help="Of the inputs, such as windows-1250.  [default: utf-8]")
@click.option("--text-field", metavar="NAME", help="The field or column with the text.  [default: text]")
@click.option("--id-field", metavar="NAME", help="The field or column with the id.  [default: id]")
@click.option(
    "--prefix-ids/--no-prefix-ids", default=None, help="Put the file's name before each id: b.csv:1."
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
@click.option("--allow-loss", is_flag=True, help="Go on although documents or layers are lost by it.")
@click.option("--estimate", is_flag=True, help="Annotate a sample, predict time and disk, and write nothing.")
def run(file: Path | None, redo: bool, allow_loss: bool, estimate: bool, **options: Any) -> None:
    """Annotate texts into a Parquet corpus.

    An INPUT is a file, folder, glob or archive, local or on S3. Repeat the command to resume it or to add
    new files; with no INPUT, it finishes what is planned. Options override the job file.
    """
    start = time.monotonic()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # A scheduler's warning is a Ctrl-C.
    from annotator.errors import UserError
    from annotator.plumbing import figures
    from annotator.plumbing.progress import Display
    from annotator.runtime import status_text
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
    status, seconds = result.status, time.monotonic() - start
    if result.n_annotated and status.run:
        speed = f"{status.run.segments / seconds:,.0f} segments/s"
        shards = figures.counted(result.n_annotated, "shard")
        click.echo(f"Annotated {shards} in {figures.duration(seconds)}, {speed}.")
    elif status.state == "finished":
        click.echo("Nothing to do: the corpus is up to date.")
    click.echo(f"{job.output} holds {status_text.contents(status)}")
    click.echo("\n".join(status_text.reject_lines(status)))
    if result.faults:
        n_more = len(result.faults) - 3
        raise UserError("; ".join(result.faults[:3]) + f"; and {n_more:,} more" * (n_more > 0))
