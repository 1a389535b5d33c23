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
    from annotator.corpus.reader import Corpus
    from annotator.plumbing.progress import Display
    from annotator.text.dictionary import Dictionary
    from annotator.viewing import page
    from annotator.viewing.report import groups, sections
    from annotator.viewing.report.survey import ReportCounts

    corpus = Corpus.open(folder)
    path = page.target(output, (".html", ".htm"))
    has_dictionary = corpus.plan.model and corpus.plan.model.dictionary
    survey = ReportCounts(groups.choose(corpus.shards, by), Dictionary() if has_dictionary else None)
    with Display() as display:
        progress = display.counter("shards")
        for done, shard in enumerate(corpus.shards, 1):
            survey.add(shard)
            progress("Reading", done, len(corpus.shards))
    name = str(corpus.storage).rstrip("/").rpartition("/")[2]
    page.save(path, sections.render(corpus, survey, name))
    extent = "" if corpus.finished else " of an unfinished job"
    click.echo(f"Wrote {path}: {corpus.counts.documents:,} documents{extent}.")
