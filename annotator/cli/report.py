"""`annotator report`."""

import click


@click.command()
@click.argument("folder", metavar="DIR")
@click.option("--output", required=True, metavar="FILE.html", help="The page to write.")
@click.option(
    "--by",
    metavar="FIELD",
    help="The metadata field to divide the corpus by, or source.  [default: one that has few values]",
)
def report(folder: str, output: str, by: str | None) -> None:
    """Write one HTML page for checking a corpus."""
    from rich.progress import track

    from annotator.console import ProgressConsole
    from annotator.corpus.reader import Corpus
    from annotator.text.dictionary import Dictionary
    from annotator.viewing import page
    from annotator.viewing.report import groups, sections
    from annotator.viewing.report.survey import Survey

    corpus = Corpus.open(folder)
    path = page.target(output, (".html", ".htm"))
    has_dictionary = corpus.plan.model and corpus.plan.model.dictionary
    survey = Survey(groups.choose(corpus.shards, by), Dictionary() if has_dictionary else None)
    console = ProgressConsole()
    for shard in track(
        corpus.shards, "Reading", console=console, transient=True, disable=not console.is_terminal
    ):
        survey.add(shard)
    name = str(corpus.storage).rstrip("/").rpartition("/")[2]
    page.save(path, sections.render(corpus, survey, name))
    extent = "" if corpus.finished else " of an unfinished job"
    click.echo(f"Wrote {path}: {corpus.counts.documents:,} documents{extent}.")
