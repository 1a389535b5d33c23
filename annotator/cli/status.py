"""`annotator status`."""

import click


@click.command()
@click.argument("folder", metavar="DIR")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
def status(folder: str, as_json: bool) -> None:
    """Show a job's progress, speed, bottleneck and rejects.

    It only reads, so it works while the job runs.
    """
    from pydantic import TypeAdapter

    from annotator.corpus.status import Status, status_of
    from annotator.corpus.storage import Storage
    from annotator.runtime.status_text import status_lines

    found = status_of(Storage.at(folder))
    click.echo(
        TypeAdapter(Status).dump_json(found, indent=2).decode() if as_json else "\n".join(status_lines(found))
    )
