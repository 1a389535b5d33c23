"""`annotator compare`."""

import click

from annotator.errors import UserError

FORMAT_VERSION = 1
MEASURES = ["entities", "tag", "lemma", "upos", "uas", "las", "ud_uas", "ud_las", "constituents"]


@click.command()
@click.argument("gold", metavar="[NAME=]GOLD...", nargs=-1, required=True)
@click.option("--model", "models", metavar="NAME|DIR", multiple=True, required=True, help="Once for each.")
@click.option(
    "--measure", type=click.Choice(MEASURES, case_sensitive=False), default="entities", show_default=True
)
@click.option(
    "--rename",
    metavar="TYPE=NEW",
    multiple=True,
    help="Rename an entity type in gold and predictions alike. TYPE= drops it.",
)
@click.option("--raw-text", is_flag=True, help="Start from raw text, not from the gold segments.")
@click.option("--device", default="cpu", show_default=True, help="cpu, or a GPU such as cuda:0.")
@click.option("--threads", metavar="N", type=click.IntRange(min=1), default=1, show_default=True)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with precision, recall and counts.")
def compare(
    gold: tuple[str, ...],
    models: tuple[str, ...],
    measure: str,
    rename: tuple[str, ...],
    raw_text: bool,
    device: str,
    threads: int,
    as_json: bool,
) -> None:
    """Score each model on each corpus, by genre and by entity type.

    A corpus's genres are its subfolders, or its `# genre` comments.
    """
    import json
    from pathlib import Path

    from annotator.evaluation import matrix
    from annotator.evaluation.gold import read_genres
    from annotator.model.folder import ModelFolder
    from annotator.model.local_engine import local_engine
    from annotator.pipeline.annotator import Annotator

    if wrong := [item for item in rename if "=" not in item]:
        raise UserError(f"--rename takes TYPE=NEW, not {wrong[0]}")
    renames = {old.strip(): new.strip() for old, _, new in (item.partition("=") for item in rename)}
    paths: dict[str, str] = {}
    for item in gold:
        name, _, path = item.partition("=")
        paths |= {name: path} if path and not Path(item).exists() else {item: item}
    if len(paths) < len(gold):
        raise UserError("two corpora have the same name")
    folders = {name: ModelFolder.find(name) for name in models}
    corpora = {name: read_genres(path) for name, path in paths.items()}
    cells = {}
    for name, folder in folders.items():
        model = Annotator(folder, local_engine(folder, device=device, threads=threads))
        cells[name] = {
            corpus: matrix.score_cell(model, genres, measure, renames, raw_text=raw_text)
            for corpus, genres in corpora.items()
        }
    if as_json:
        output = {"format_version": FORMAT_VERSION, "measure": measure, "matrix": cells}
        click.echo(json.dumps(output, indent=2, ensure_ascii=False))
    else:
        click.echo(matrix.render(measure, cells))
