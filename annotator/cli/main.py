"""The `annotator` command."""

import os
import sys
from pkgutil import resolve_name

import click

from annotator.errors import UserError
from annotator.plumbing.terminal import guard_output

# Each is the function of that name in the module of that name in this package.
COMMANDS = [
    "run",
    "update",
    "correct",
    "status",
    "verify",
    "remove",
    "search",
    "export",
    "show",
    "report",
    "train",
    "evaluate",
    "compare",
    "treebank",
    "project",
]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = resolve_name(f"annotator.cli.{cmd_name}:{cmd_name}")
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="annotator")
def cli() -> None:
    """Turn raw Polish text into an annotated Parquet corpus."""


def main() -> None:
    """Run the command line. A user's mistake gets one line on standard error and no traceback."""
    guard_output()
    # On import NumPy would start a thread for each core, and each would spin for a while with nothing to do.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        sys.exit(cli(standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message(), err=True)
        sys.exit(error.exit_code)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except (UserError, OSError) as error:
        _fail(str(error), 1)
    except click.Abort:
        _fail("interrupted", 130)


def _fail(message: str, status: int) -> None:
    click.echo(f"Error: {' '.join(line.strip() for line in message.splitlines())}", err=True)
    sys.exit(status)
