"""`annotator update`."""

from typing import Any

import click

from annotator.cli import jobs


@click.command()
@click.argument("output", metavar="DIR")
@click.option(
    "--model", metavar="NAME|DIR", help="A shipped model or a model folder.  [default: the corpus's]"
)
@click.option(
    "--layers", multiple=True, metavar="A,B", help="Replace only these, such as entities or tag,lemma."
)
@click.option("--redo", is_flag=True, help="Annotate again with the same model, as after an upgrade.")
@jobs.job_options
@click.option("--encoding", metavar="NAME", help="Of the sheet, such as windows-1250.  [default: utf-8]")
@click.option("--id-field", metavar="NAME", help="The sheet's column with the ids.")
def update(layers: tuple[str, ...], redo: bool, allow_loss: bool, **options: Any) -> None:
    """Annotate a corpus again from its stored text, or change its metadata.

    It needs no inputs, keeps corrections, and brings the corpus to the latest format. With --layers, the
    segments, sentences and all other columns stay as they are. Repeat the command to resume it.
    """
    start = jobs.begin()
    from annotator.plumbing.progress import Display
    from annotator.runtime.settings import load_job
    from annotator.runtime.update import update_job

    job = load_job(None, options)
    names = ",".join(layers).lower().replace(",", " ").split()
    if layers and not names:
        raise click.BadParameter("name at least one layer", param_hint="--layers")
    with Display() as display:
        result = update_job(job, display, layers=names, redo=redo, allow_loss=allow_loss)
    jobs.end(result, job.output, start)
    if not (result.done.annotated or job.metadata or job.set):
        click.echo("The annotation is as it was. To make it again with the same model, add --redo.")
