"""`annotator remove`."""

from typing import TextIO

import click


@click.command()
@click.argument("folder", metavar="DIR")
@click.argument("ids", nargs=-1, metavar="ID...")
@click.option(
    "--ids-from", type=click.File(encoding="utf-8-sig"), metavar="FILE", help="One id a line; - for stdin."
)
def remove(folder: str, ids: tuple[str, ...], ids_from: TextIO | None) -> None:
    """Take documents out of a corpus for good.

    Their text and tokens are deleted, and no later run brings them back.
    """
    from annotator.corpus.reader import Corpus
    from annotator.corpus.removal import Removals
    from annotator.corpus.runs import exclusive_run
    from annotator.errors import UserError
    from annotator.runtime.wording import counted

    try:
        wanted = {*ids, *(line.strip() for line in ids_from or ())} - {""}
        "".join(wanted).encode()
    except UnicodeError as error:
        raise UserError("the ids must be in UTF-8") from error
    if not wanted:
        raise UserError("name the documents to remove, as ID... or with --ids-from")
    corpus = Corpus.open(folder)
    with exclusive_run(corpus.storage, "remove", lambda line: click.echo(line, err=True)) as run:
        removals = Removals(corpus.storage)
        unknown = sorted(removals.add(run.writer, corpus.plan, wanted))
        damaged = removals.apply(run.writer)
    click.echo(f"Removed {counted(len(wanted) - len(unknown), 'document')}.")
    if damaged:
        click.echo(
            f"Deleted {counted(len(damaged), 'damaged shard')} whole: repeat the job to restore the rest."
        )
    if unknown:
        listed = ", ".join(map(repr, unknown[:5])) + f" and {len(unknown) - 5:,} more" * (len(unknown) > 5)
        raise UserError(f"no document in {folder} has the id {listed}; any that arrives later is kept out")
