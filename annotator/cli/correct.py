"""`annotator correct`."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR")
@click.argument("file", metavar="FILE.conllu", type=click.Path(path_type=Path))
@click.option(
    "--all", "take_all", is_flag=True, help="Also mark the sentences that you found right as they were."
)
def correct(folder: str, file: Path, take_all: bool) -> None:
    """Put sentences that were exported and edited back into a corpus.

    They are marked as corrected, and outlive every --redo and update. If one is faulty, none enters.
    """
    from annotator.corpus.storage import Storage
    from annotator.errors import UserError
    from annotator.plumbing.figures import counted
    from annotator.plumbing.progress import Display
    from annotator.runtime.correct import correct_corpus

    with Display() as display:
        result = correct_corpus(Storage.at(folder), file, display, take_all=take_all)
    taken = result.taken
    click.echo(f"Corrected {counted(len(taken.added), 'sentence')}.")
    if taken.n_unchanged:
        click.echo(f"Unchanged: {taken.n_unchanged:,}. To mark those as corrected too, add --all.")
    if taken.n_new_spines:
        click.echo(f"Spines were derived anew for {counted(taken.n_new_spines, 'sentence')}.")
    if taken.n_new_trees:
        click.echo(f"The model remade the stale tree in MISC for {counted(taken.n_new_trees, 'sentence')}.")
    if result.faults:
        raise UserError("; ".join(result.faults))
