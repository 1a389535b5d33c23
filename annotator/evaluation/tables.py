"""A result as plain-text tables."""

from collections.abc import Iterator

from annotator.evaluation.counts import Score
from annotator.evaluation.scoring import Result
from annotator.evaluation.words import CONFIDENT, MISSED
from annotator.plumbing.figures import table

_NAMES = {
    "tag_uncorrected": "Tag, no dictionary correction",
    "lemma_uncorrected": "Lemma, no dictionary correction",
    "lemma_unknown": "Lemma, words not in the dictionary",
    "base_forms_changing": "Base forms, of several words that change",
    "base_forms_found": "Base forms, of names found",
    "upos": "UPOS",
    "feats": "Features, universal",
    "all_feats": "Features, all",
    "uas": "UAS, PDB scheme",
    "las": "LAS, PDB scheme",
    "ud_uas": "UAS, UD",
    "ud_las": "LAS, UD",
    "ud_las_subtypes": "LAS, UD with subtypes",
    "relations": "Relation, PDB scheme",
    "ud_relations": "Relation, UD",
    "categories": "Category",
    "entity_types": "Entity type",
}
_OF_TREES = ("brackets", "constituents", "constituents_with_heads", "edges", "categories")
# As many as fit a terminal. The JSON has the whole matrix.
_MATRIX_SIZE = 14


def render(result: Result, *, details: bool) -> str:
    return "\n\n".join(_blocks(result, details))


def _blocks(result: Result, details: bool) -> Iterator[str]:
    derived = result["gold_constituents"] == "rule-derived"

    def name(key: str) -> str:
        return _NAMES.get(key, key.replace("_", " ").capitalize()) + (
            " *" if derived and key.endswith(_OF_TREES) else ""
        )

    yield f"{result['gold']}, from {result['input']}"
    yield _scores("Measure", {name(key): score for key, score in result["scores"].items()})
    notes = []
    if derived:
        notes.append("* Against trees derived by rules from the gold dependencies, not gold constituents.")
    if result["old_tagset"] and "tag" in result["scores"]:
        notes.append("The gold has the old tagset: a tag is right if the gold tag may stand for it.")
    if "base_forms" in result["scores"]:
        notes.append(
            "Base forms are made for the gold's names, and in their last row for the predicted ones."
        )
    if result["not_predicted"]:
        notes.append(f"In the gold but not predicted, so not scored: {', '.join(result['not_predicted'])}.")
    if notes:
        yield "\n".join(notes)
    if result["calibration"]:
        yield table(
            [f"Rows above {CONFIDENT}", "Share", "Accuracy", "Accuracy of others"],
            [
                [column, figures["share"], figures["accuracy"], figures["accuracy_of_others"]]
                for column, figures in result["calibration"].items()
            ],
        )
    if details:
        for key, scores in result["breakdowns"].items():
            yield _scores(name(key), scores)
        for key, confusion in result["confusion"].items():
            title = f"{name(key)}: gold in rows, predicted in columns; {MISSED} is a wrong head or segment"
            yield f"{title}\n{_matrix(confusion)}"


def _scores(title: str, scores: dict[str, Score]) -> str:
    rows = []
    for name, each in scores.items():
        # A share of nothing is left blank, as 0 would read as a failure.
        precision = each["precision"] if each["predicted"] else None
        recall = each["recall"] if each["gold"] else None
        f1 = each["f1"] if each["gold"] or each["predicted"] else None
        rows.append([name, precision, recall, f1, each["gold"], each["predicted"]])
    return table([title, "Precision", "Recall", "F1", "Gold", "Predicted"], rows)


def _matrix(confusion: dict[str, dict[str, int]]) -> str:
    shown = list(confusion)[:_MATRIX_SIZE]
    rows = []
    for number, relation in enumerate(shown, 1):
        counts = [confusion[relation].get(label, 0) for label in (*shown, MISSED)]
        rows.append([f"{number:2} {relation}", *counts, sum(confusion[relation].values()) - sum(counts)])
    return table(["", *map(str, range(1, len(shown) + 1)), MISSED, "other"], rows)
