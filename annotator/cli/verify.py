"""`annotator verify`."""

import click


@click.command()
@click.argument("folder", metavar="DIR")
@click.option("--workers", type=click.IntRange(min=1), metavar="N", help="Processes.  [default: all cores]")
def verify(folder: str, workers: int | None) -> None:
    """Check a corpus: checksums, counts, ids, offsets and trees.

    Exits with status 1 on any fault. Repeating the job then redoes the faulty shards.
    """
    from annotator.corpus.reader import Corpus
    from annotator.errors import UserError
    from annotator.plumbing.figures import counted
    from annotator.plumbing.progress import Display
    from annotator.runtime.verification import verify_in_parallel

    corpus = Corpus.open(folder)
    with Display() as display:
        faults = verify_in_parallel(corpus, workers, display)
    if faults:
        click.echo("\n".join(faults))
        raise UserError(
            f"{counted(len(faults), 'fault')} in {folder}: repeat its `annotator run` to mend shards"
        )
    counts = corpus.counts
    click.echo(
        f"OK: {counted(len(corpus.shards), 'shard')}, {counted(counts.segments, 'segment')}; "
        f"{counted(counts.records, 'record')} read = "
        f"{counts.documents:,} annotated + {counts.rejects:,} rejected"
    )
