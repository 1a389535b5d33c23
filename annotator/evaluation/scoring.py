"""Scores a model, or predictions, on one gold file. Results are plain dicts, ready for JSON."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from annotator.evaluation.annotation import Annotation
from annotator.evaluation.base_forms import score_base_forms
from annotator.evaluation.constituents import score_trees
from annotator.evaluation.counts import match, match_by_label
from annotator.evaluation.gold import Gold, read_gold
from annotator.evaluation.predictions import predict, read_predictions
from annotator.evaluation.words import MEASURES, WordComparison, has_old_tagset, unknown_words
from annotator.layers import LAYERS, columns_of
from annotator.treebanks.reading import Scheme

if TYPE_CHECKING:
    from annotator.pipeline.annotator import Annotator

Result = dict[str, Any]

_CONFIDENCES = {"tag": "tag_confidence", "uas": "head_confidence"}
_RELATIONS = {"las": "relations", "ud_las_subtypes": "ud_relations"}
# A spine is scored together with its attachment.
_SCORED = [column for column in columns_of(*LAYERS) if column not in columns_of("spines")[1:]]


def score_model(
    model: "Annotator",
    gold: Gold | str | Path,
    *,
    gold_segments: bool = False,
    uncorrected: "Annotator | None" = None,
) -> Result:
    """Annotate the gold's text and score it, as in `result["scores"]["las"]["f1"]`.

    `uncorrected` is the same model without the dictionary correction. It costs a second pass.
    """
    gold = gold if isinstance(gold, Gold) else read_gold(gold)
    predicted = predict(model, gold, gold_segments=gold_segments)
    plain = None
    if uncorrected and (gold.annotation.has("tag") or gold.annotation.has("lemma")):
        plain = predict(uncorrected, gold, gold_segments=gold_segments)
    return {
        "gold": gold.path,
        "input": "gold segments" if gold_segments else f"raw text: {gold.layout}",
        **compare(gold.annotation, predicted, uncorrected=plain, segmentation=not gold_segments),
    }


def score_predictions(
    predictions: str | Path, gold: Gold | str | Path, *, scheme: Scheme | None = None
) -> Result:
    """Score a CoNLL-U file or a corpus folder."""
    gold = gold if isinstance(gold, Gold) else read_gold(gold, scheme=scheme)
    predicted = read_predictions(predictions, gold, scheme=scheme)
    return {"gold": gold.path, "input": f"predictions: {predictions}", **compare(gold.annotation, predicted)}


def compare(
    gold: Annotation,
    predicted: Annotation,
    *,
    uncorrected: Annotation | None = None,
    segmentation: bool = True,
) -> Result:
    """Every measure for which both sides have the layers."""
    in_gold = [column for column in _SCORED if gold.has(column)]
    in_both = [column for column in in_gold if predicted.has(column)]
    result: Result = {
        "old_tagset": has_old_tagset(gold),
        "gold_constituents": None,
        "not_predicted": [column for column in in_gold if column not in in_both],
        "scores": {},
        "calibration": {},
        "breakdowns": {},
        "confusion": {},
    }
    scores, sides = result["scores"], (gold, predicted)
    if segmentation and gold.sentences:
        scores["sentences"] = match(*([each.span for each in side.sentences] for side in sides))
        scores["segments"] = match(*([span for _, _, span in side.tokens()] for side in sides))
    for name, measure in MEASURES.items():
        if measure.column not in in_both or (measure.heads and measure.heads not in in_both):
            continue
        comparison = WordComparison(measure, gold, predicted)
        scores[name] = comparison.score()
        if name == "lemma" and (unknown_spans := unknown_words(gold)):
            scores["lemma_unknown"] = comparison.score(unknown_spans)
        if uncorrected and name in ("tag", "lemma"):
            scores[f"{name}_uncorrected"] = WordComparison(measure, gold, uncorrected).score()
        if name in _CONFIDENCES and (confidences := predicted.values(_CONFIDENCES[name])):
            result["calibration"][_CONFIDENCES[name]] = comparison.calibration(confidences)
        if name in _RELATIONS:
            result["breakdowns"][_RELATIONS[name]] = comparison.by_relation()
            result["confusion"][_RELATIONS[name]] = comparison.confusion()
    if predicted.has("spine") and ("spine" in in_gold or {"head", "tag"} <= set(in_gold)):
        result["gold_constituents"] = "given" if "spine" in in_gold else "rule-derived"
        tree_scores, result["breakdowns"]["categories"] = score_trees(gold, predicted)
        scores.update(tree_scores)
    if "ne" in in_both:
        unknown = gold.unknown("ne")
        entities = [[each for each in side.entity_spans() if each[0] not in unknown] for side in sides]
        scores["entities"] = match(*entities)
        result["breakdowns"]["entity_types"] = match_by_label(*entities)

    if gold.names:
        scores.update(score_base_forms(gold, predicted))
    return result
