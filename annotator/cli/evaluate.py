"""`annotator evaluate`."""

from typing import TYPE_CHECKING, Any, Literal

import click

if TYPE_CHECKING:
    from annotator.evaluation.gold import Gold

FORMAT_VERSION = 1


@click.command()
@click.argument("gold", nargs=-1, required=True, type=click.Path())
@click.option("--model", metavar="NAME|DIR", help="The model to score.  [default: pl-fast]")
@click.option(
    "--predictions",
    metavar="PATH",
    multiple=True,
    help="Score this CoNLL-U file or corpus folder instead of a model. Give one for each GOLD.",
)
@click.option("--gold-segments", is_flag=True, help="Give the model the gold sentences and segments.")
@click.option(
    "--join",
    metavar="N",
    type=click.IntRange(min=1),
    default=1,
    help="Where the gold marks no paragraphs, make one of every N sentences.  [default: 1]",
)
@click.option(
    "--scheme",
    type=click.Choice(["pdb", "ud"], case_sensitive=False),
    help="What HEAD and DEPREL hold.  [default: told from the relations]",
)
@click.option(
    "--base-forms",
    metavar="FILE",
    type=click.Path(),
    help="Also score names' base forms against this table of type, form, base and optional sent_id.",
)
@click.option("--device", default="cpu", show_default=True, help="cpu, or a GPU such as cuda:0.")
@click.option(
    "--threads",
    metavar="N",
    type=click.IntRange(min=1),
    default=1,
    show_default=True,
    help="CPU threads for the network.",
)
@click.option("--details", is_flag=True, help="Also print breakdowns and the confusion of relations.")
@click.option("--json", "as_json", is_flag=True, help="Print everything as JSON.")
def evaluate(
    gold: tuple[str, ...],
    model: str | None,
    predictions: tuple[str, ...],
    gold_segments: bool,
    join: int,
    scheme: Literal["pdb", "ud"] | None,
    base_forms: str | None,
    device: str,
    threads: int,
    details: bool,
    as_json: bool,
) -> None:
    """Score a model, or predictions, on gold files.

    GOLD is a treebank in any format, or JSON Lines with entity spans. A model starts from the raw text.
    """
    if predictions and (model or gold_segments or join > 1 or device != "cpu"):
        raise click.UsageError(
            "--predictions runs no model: drop --model, --gold-segments, --join and --device"
        )
    if predictions and len(predictions) != len(gold):
        raise click.UsageError(f"give --predictions once for each of the {len(gold)} gold files")

    import json

    from annotator.errors import UserError
    from annotator.evaluation.base_forms import BaseFormList
    from annotator.evaluation.gold import read_gold
    from annotator.evaluation.scoring import score_predictions
    from annotator.evaluation.tables import render

    # All are read first, so that a fault in the last does not come to light after minutes of annotation.
    listed = BaseFormList(base_forms) if base_forms else None
    golds = [read_gold(path, scheme=scheme, join=join, base_forms=listed) for path in gold]
    if listed and not any(each.annotation.names for each in golds):
        raise UserError(f"no row of {base_forms} has the sent_id, type and form of an entity in the gold")
    if predictions:
        about = None
        results = [score_predictions(*pair, scheme=scheme) for pair in zip(predictions, golds, strict=True)]
    else:
        about, results = _score_model(model, golds, device, threads, gold_segments)
    if as_json:
        output = {"format_version": FORMAT_VERSION, "model": about, "results": results}
        click.echo(json.dumps(output, indent=2, ensure_ascii=False))
    else:
        heading = [f"Model {about['name']} ({about['hash'][:12]})"] if about else []
        click.echo("\n\n".join([*heading, *(render(result, details=details) for result in results)]))


def _score_model(
    model: str | None, golds: list["Gold"], device: str, threads: int, gold_segments: bool
) -> tuple[dict[str, str], list[dict[str, Any]]]:
    from annotator import DEFAULT_MODEL
    from annotator.evaluation.scoring import score_model
    from annotator.model.folder import ModelFolder
    from annotator.model.local_engine import local_engine
    from annotator.pipeline.annotator import Annotator

    folder = ModelFolder.find(model or DEFAULT_MODEL)
    engine = local_engine(folder, device=device, threads=threads)
    annotator = Annotator(folder, engine)
    uncorrected = Annotator(folder, engine, correct=False) if folder.card.dictionary else None
    results = [
        score_model(annotator, gold, gold_segments=gold_segments, uncorrected=uncorrected) for gold in golds
    ]
    return {"name": folder.card.name, "hash": folder.hash, "dictionary": folder.dictionary_id}, results
