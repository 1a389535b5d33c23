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
@click.option(
    "--unknown-words",
    metavar="FILE.tsv",
    help="Also save the commonest unknown words with their lemmas, as a start for --dictionary.",
)
def report(folder: str, output: str, by: str | None, unknown_words: str | None) -> None:
    """Write one HTML page for checking a corpus."""
    from annotator.corpus.reader import Corpus
    from annotator.errors import UserError
    from annotator.plumbing.progress import Display
    from annotator.viewing import page
    from annotator.viewing.report import groups, sections
    from annotator.viewing.report.survey import ReportCounts
    from annotator.viewing.report.unknown import UnknownWords

    corpus = Corpus.open(folder)
    path = page.target(output, (".html", ".htm"))
    unknown = UnknownWords.of(corpus)
    words_path = page.target(unknown_words, (".tsv", ".txt"), "--unknown-words") if unknown_words else None
    if words_path and unknown is None:
        raise UserError("--unknown-words needs a corpus whose model has a dictionary")
    if words_path and words_path.exists():
        raise UserError(f"{words_path} exists, and may hold your corrections: remove it or name another file")
    survey = ReportCounts(groups.choose(corpus.shards, by), unknown)
    with Display() as display:
        progress = display.counter("shards")
        for done, shard in enumerate(corpus.shards, 1):
            survey.add(shard)
            progress("Reading", done, len(corpus.shards))
    name = str(corpus.storage).rstrip("/").rpartition("/")[2]
    page.save(path, sections.render(corpus, survey, name))
    extent = "" if corpus.finished else " of an unfinished job"
    click.echo(f"Wrote {path}: {corpus.counts.documents:,} documents{extent}.")
    if words_path and unknown:
        words = unknown.commonest()
        page.save(words_path, "form\tlemma\ttag\n" + "".join(f"{form}\t{lemma}\n" for form, lemma in words))
        click.echo(f"Wrote {words_path}: {len(words):,} unknown words.")
