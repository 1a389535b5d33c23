"""The options and the last lines that `run` and `update` share."""

import signal
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from annotator.runtime.job import Result

F = TypeVar("F", bound=Callable[..., Any])


def _fields(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str] | None:
    if wrong := [pair for pair in pairs if "=" not in pair]:
        raise click.BadParameter(f"write FIELD=VALUE, not {wrong[0]!r}")
    return dict(pair.split("=", 1) for pair in pairs) or None


_OPTIONS = [
    click.option("--dictionary", metavar="FILE", help="Your own lemmas and tags: form, lemma, tag."),
    click.option("--metadata", metavar="SHEET", help="A CSV or XLSX table with a row for each file or id."),
    click.option(
        "--set",
        multiple=True,
        callback=_fields,
        metavar="FIELD=VALUE",
        help="Metadata for all the documents.",
    ),
    click.option(
        "--workers", type=click.IntRange(min=1), metavar="N", help="CPU workers.  [default: all cores]"
    ),
    click.option("--gpus", type=click.IntRange(min=0), metavar="N", help="GPUs to use.  [default: all]"),
    click.option(
        "--address", metavar="RAY", help="Join a Ray cluster: HOST:PORT, or auto on one of its nodes."
    ),
    click.option("--allow-loss", is_flag=True, help="Go on although documents or layers are lost by it."),
]


def job_options(command: F) -> F:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def begin() -> float:
    """Returns the time."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # A scheduler's warning is a Ctrl-C.
    return time.monotonic()


def end(result: "Result", folder: object, start: float) -> None:
    from annotator.errors import UserError
    from annotator.runtime.status_text import result_lines

    click.echo("\n".join(result_lines(result, folder, time.monotonic() - start)))
    if faults := result.done.faults:
        more = [f"and {len(faults) - 3:,} more"] if len(faults) > 3 else []
        raise UserError("; ".join([*faults[:3], *more]))
