"""`annotator show`."""

import click

from annotator import DEFAULT_MODEL, load
from annotator.errors import UserError


@click.command()
@click.argument("subject", metavar='"TEXT" | DIR')
@click.option("--doc", metavar="ID", help="Show this document of the corpus DIR.")
@click.option(
    "--sentences",
    "extent",
    metavar="N[-M]",
    help="Which sentences, counted from 1: 7, 3-9 or 3-.  [default: all; the first 200 in a file]",
)
@click.option("--output", metavar="FILE.svg|FILE.html", help="Draw the trees in this file.")
@click.option(
    "--model", metavar="NAME|DIR", help=f"The model that annotates TEXT.  [default: {DEFAULT_MODEL}]"
)
def show(subject: str, doc: str | None, extent: str | None, output: str | None, model: str | None) -> None:
    """Show the annotation of a text, or of a document in a corpus.

    With - as TEXT, it is read from standard input.
    """
    import sys

    from annotator.names.table import base_forms
    from annotator.plumbing.terminal import unguarded
    from annotator.sentences.table import to_sentences
    from annotator.viewing import page, terminal
    from annotator.viewing import show as showing

    first, last = showing.parse_range(extent) if extent else (1, showing.DRAWN_BY_DEFAULT if output else None)
    path = page.target(output, (".svg", ".html", ".htm")) if output else None
    if doc is None:
        text = _text(subject)
        annotator = load(model or DEFAULT_MODEL)
        polish = bool(annotator.folder.card.dictionary)
        shown = showing.Shown("Annotated text", annotator.annotate([text]), {}, polish)
    elif model:
        raise UserError("--model annotates a text, and a document of a corpus is annotated already")
    else:
        shown = showing.stored_document(subject, doc)
    if not shown.n_sentences:
        raise UserError("the text has no words to show")
    tokens = showing.select(shown, first, last)
    if path:
        hint = "; choose others with --sentences" if not extent and len(tokens) < len(shown.tokens) else ""
        click.echo(f"Wrote {path}: {showing.write(shown, tokens, path)}{hint}.")
    else:
        for sentence in to_sentences(tokens):
            bases = base_forms(sentence, polish=shown.polish)
            click.echo("\n".join(terminal.lines(sentence, bases)), unguarded(sys.stdout))


def _text(subject: str) -> str:
    import os.path
    import sys

    if subject == "-":
        try:
            return sys.stdin.buffer.read().decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise UserError(f"standard input is not UTF-8: {error}") from error
    # Unlike pathlib's, these take a text too long for a file's name.
    if subject.startswith("s3://") or os.path.isdir(subject):  # noqa: PTH112
        raise UserError(f"{subject} is a folder: name one of its documents with --doc ID")
    if os.path.isfile(subject):  # noqa: PTH113
        raise UserError(f"{subject} is a file: to show its text, use `annotator show - < {subject}`")
    return subject
