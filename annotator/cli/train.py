"""`annotator train`."""

from pathlib import Path

import click

from annotator.errors import UserError


@click.command()
@click.argument("job_file", metavar="JOB.yaml", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--set", "overrides", metavar="NAME=VALUE", multiple=True, help="Set a parameter or a top-level setting."
)
@click.option("--restart", is_flag=True, help="Discard the checkpoint and train from the start.")
def train(job_file: Path, overrides: tuple[str, ...], restart: bool) -> None:
    """Train a model from a job file. Repeating the command resumes it."""
    from annotator.training.job import read_job

    for override in overrides:
        if "=" not in override:
            raise UserError(f"--set takes NAME=VALUE, not {override!r}")
    job = read_job(job_file, dict(override.split("=", 1) for override in overrides))
    try:
        from annotator.training import run
    except ModuleNotFoundError as error:
        raise UserError(f"training needs {error.name}: install annotator[torch]") from error
    click.echo(f"Wrote {run.train(job, restart=restart)}")
