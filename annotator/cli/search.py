"""`annotator search`."""

import click

from annotator.cli.options import overwrite_option


@click.command()
@click.argument("location", metavar="DIR")
@click.argument("query")
@click.option("--count", is_flag=True, help="Print only the number of matches.")
@click.option(
    "--by",
    multiple=True,
    metavar="A,B",
    help="Print a frequency table of attributes or metadata fields: lemma, head_lemma, base, year.",
)
@click.option(
    "--where",
    multiple=True,
    metavar="CONDITION",
    help="Only documents that meet it: genre=news, 'year>=2015', language=pl. May be repeated.",
)
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Stop after N lines or rows.")
@click.option("--context", type=int, default=8, show_default=True, metavar="N", help="Segments on each side.")
@click.option("--output", metavar="FILE", help="Save the result as *.csv, *.jsonl or *.html.")
@overwrite_option
def search(
    location: str,
    query: str,
    count: bool,
    by: tuple[str, ...],
    where: tuple[str, ...],
    limit: int | None,
    context: int,
    output: str | None,
    overwrite: bool,
) -> None:
    """Search a corpus in CQL, and print a concordance.

    \b
    annotator search corpus '[pos="adj"] [lemma="kot"]'
    annotator search corpus '[deprel="obj.*" & head_lemma="mieć"]' --by lemma
    annotator search corpus '<ne type="orgName"/>' --by base --limit 20
    """
    import shutil
    import signal
    import sys
    from contextlib import ExitStack

    from annotator.corpus.reader import Corpus
    from annotator.plumbing.figures import counted
    from annotator.plumbing.progress import Display
    from annotator.plumbing.terminal import unguarded
    from annotator.search import printing, saving
    from annotator.search.results import searching

    # So that a request to stop deletes the temporary files, as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    corpus = Corpus.open(location)
    path = None if output is None else saving.target(output, corpus, overwrite=overwrite)
    names = ",".join(by) if by else ()
    display = Display()
    # A concordance shows its own progress, and a bar would be drawn over its lines.
    progress = display.counter("segments") if count or by or path else lambda stage, done, total: None
    with (
        searching(
            corpus,
            query,
            by=names,
            where=where,
            count=count,
            context=context,
            offsets=bool(path),
            progress=progress,
        ) as found,
        ExitStack() as bar,
    ):
        for note in found.notes:
            click.echo(f"Note: {note}", err=True)
        if count or by or path:
            bar.enter_context(display)
        if path:
            n_rows = saving.save(found, path, " ".join([query, *where]), limit=limit, overwrite=overwrite)
            bar.close()
            rest = "; there are more, and --limit sets how many" if found.is_cut_short else ""
            click.echo(f"Wrote {path}: {counted(n_rows, 'row')}{rest}.")
        elif count:
            total = next(found.batches())["count"][0]
            bar.close()
            click.echo(total)
        else:
            is_empty, columns = True, shutil.get_terminal_size().columns if sys.stdout.isatty() else None
            for text in printing.lines(found.batches(limit), columns):
                bar.close()
                click.echo(text, unguarded(sys.stdout), nl=False)
                is_empty = False
            bar.close()
            if is_empty:
                click.echo("No matches.", err=True)
