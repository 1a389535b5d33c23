"""`annotator remove`."""

from typing import TextIO

import click


@click.command()
@click.argument("folder", metavar="DIR")
@click.argument("ids", nargs=-1, metavar="ID...")
@click.option(
    "--ids-from", type=click.File(encoding="utf-8-sig"), metavar="FILE", help="One id a line; - for stdin."
)
@click.option("--undo", is_flag=True, help="Let these documents in again, at the next run.")
def remove(folder: str, ids: tuple[str, ...], ids_from: TextIO | None, undo: bool) -> None:
    """Take documents out of a corpus, and keep them out.

    Their text, annotation and corrections are deleted, under whatever id, and no later run brings them back.
    """
    from annotator.corpus import layout
    from annotator.corpus.planning.backfill import backfill
    from annotator.corpus.reader import Corpus
    from annotator.corpus.removing.removal import Remover
    from annotator.corpus.removing.rewriting import Rewriter
    from annotator.corpus.runs import exclusive_run
    from annotator.corpus.tables import FORMATS
    from annotator.errors import UserError
    from annotator.plumbing.figures import counted, listed

    try:
        wanted = {*ids, *(line.strip() for line in ids_from or ())} - {""}
        "".join(wanted).encode()
    except UnicodeError as error:
        raise UserError("the ids must be in UTF-8") from error
    if not wanted:
        raise UserError("name the documents to remove, as ID... or with --ids-from")
    corpus = Corpus.open(folder)
    with exclusive_run(corpus.storage, "remove", lambda line: click.echo(line, err=True)) as run:
        backfill(run.writer, corpus.plan)
        remover = Remover(run.writer, corpus.plan, corpus.removals)
        remover.learn_texts()
        unknown = sorted(remover.undo(wanted) if undo else remover.remove(wanted))
        done = Rewriter(run.writer, corpus.plan, corpus.removals).rewrite()
    if undo:
        n_lifted = len(wanted) - len(unknown)
        click.echo(
            f"Lifted {counted(n_lifted, 'takedown')}."
            + (" Repeat the job to annotate what is back." if n_lifted else "")
        )
        if unknown:
            raise UserError(f"{folder} has no takedown for the id {listed(unknown)}")
        return
    click.echo(f"Removed {counted(len((wanted - set(unknown)).union(done.ids)), 'document')}.")
    if others := sorted(set(done.ids) - wanted):
        click.echo(f"Among them, for having a text that is taken down: {listed(others)}.")
    if done.unfinished:
        click.echo(
            f"{counted(len(done.unfinished), 'shard')} had been damaged or unfinished: repeat the job."
        )
    if done.shards and not corpus.storage.is_local:
        click.echo("If the bucket keeps versions, delete the old versions of these, which hold the text:")
        tables = [table for table in reversed(FORMATS[corpus.plan.format]) if table != "rejected"]
        files = [layout.table_file(table, shard) for shard in done.shards for table in tables]
        if corpus.storage.exists(layout.CORRECTIONS):
            files.append(layout.CORRECTIONS)
        click.echo("\n".join(f"  {corpus.storage}/{name}" for name in (*files, f"{layout.WRITERS}/*")))
    if unknown:
        raise UserError(
            f"no document in {folder} has the id {listed(unknown)}. Any that arrives later is kept out, "
            "unless you repeat this for it with --undo"
        )
