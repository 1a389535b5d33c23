"""Several models on several corpora: the train-by-test matrix of Simon et al., by genre and by type."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from annotator.evaluation.annotation import Annotation
from annotator.evaluation.counts import Score, score
from annotator.evaluation.gold import Gold
from annotator.evaluation.predictions import predict
from annotator.evaluation.scoring import compare
from annotator.plumbing.figures import table

if TYPE_CHECKING:
    from annotator.pipeline.annotator import Annotator

Cell = dict[str, Any]
"""A model on a corpus: `total`, and scores by `genres` and by `types`. None where a side lacks the layer."""


def score_cell(
    model: "Annotator", genres: dict[str, Gold], measure: str, renames: dict[str, str], *, raw_text: bool
) -> Cell | None:
    by_genre: dict[str, Score] = {}
    by_type: dict[str, list[Score]] = {}
    for genre, gold in genres.items():
        gold_segments = bool(gold.annotation.sentences) and not raw_text
        sides = gold.annotation, predict(model, gold, gold_segments=gold_segments)
        result = compare(*(_renamed(side, renames) for side in sides), segmentation=not gold_segments)
        if measure in result["scores"]:
            by_genre[genre] = result["scores"][measure]
        for type_, own in result["breakdowns"].get("entity_types", {}).items():
            by_type.setdefault(type_, []).append(own)
    if not by_genre:
        return None
    return {
        "total": _summed(by_genre.values()),
        "genres": by_genre if len(genres) > 1 else {},
        "types": {name: _summed(by_type[name]) for name in sorted(by_type) if measure == "entities"},
    }


def _renamed(annotation: Annotation, renames: dict[str, str]) -> Annotation:
    """A type's subtypes go with it. An empty name drops it."""
    if not renames or not annotation.has("ne"):
        return annotation
    spans = {
        (start, end, renames.get(type_, renames.get(type_.partition(".")[0], type_))): None
        for start, end, type_ in annotation.entity_spans()
    }
    return replace(annotation, entities=[span for span in spans if span[2]])


def _summed(scores: Iterable[Score]) -> Score:
    counts = [(each["gold"], each["predicted"], each["correct"]) for each in scores]
    gold, predicted, correct = map(sum, zip(*counts, strict=True))
    return score(gold=gold, predicted=predicted, correct=correct)


def render(measure: str, matrix: dict[str, dict[str, Cell | None]]) -> str:
    """`matrix[model][corpus]`."""
    return "\n\n".join(_tables(measure, matrix))


def _tables(measure: str, matrix: dict[str, dict[str, Cell | None]]) -> Iterator[str]:
    corpora = list(next(iter(matrix.values())))
    rows = [
        [model, *(cell and cell["total"]["f1"] for cell in row.values())] for model, row in matrix.items()
    ]
    yield table([f"F1 of {measure}", *corpora], rows)
    for corpus in corpora:
        for key, title in (("genres", "by genre"), ("types", "by type")):
            cells = [(row[corpus] or {}).get(key, {}) for row in matrix.values()]
            if names := list(dict.fromkeys(name for cell in cells for name in cell)):
                rows = [
                    [name, *(cell[name]["f1"] if name in cell else None for cell in cells)] for name in names
                ]
                yield table([f"{corpus}, {title}", *matrix], rows)
