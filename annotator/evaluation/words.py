"""Measures that give each segment one value: tags, lemmas, features and dependency arcs."""

import operator
import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from annotator.evaluation.annotation import Annotation
from annotator.evaluation.counts import Score, match_by_label, score
from annotator.plumbing.figures import percent
from annotator.sentences.sentence import Sentence, Token
from annotator.text import tagset
from annotator.text.dictionary import Dictionary
from annotator.text.document import Span

CONFIDENT = 0.9
# In a confusion matrix, the column of gold arcs whose head or segment was missed.
MISSED = "-"

# Classes and genders that were renamed, and tags that now have one more value.
_OLD_TAG = re.compile(r"(qub|burk|xxx|numcol)(:.*)?|.*:(n[12]|p[123]?)(:.*)?|subst:.*:n|adjp")
# Segments that the dictionary knows only with their neighbour: `mogł` and `em`, `polsko` and its hyphen.
_BOUND_TAG = re.compile(r"aglt:.*|praet:.*:agl|adja|brev:pun")

# The features that `udeval` compares.
_UNIVERSAL_FEATURES = {
    *("PronType", "NumType", "Poss", "Reflex", "Foreign", "Abbr", "Gender", "Animacy", "Number", "Case"),
    *("Definite", "Degree", "VerbForm", "Mood", "Tense", "Aspect", "Voice", "Evident", "Polarity"),
    *("Person", "Polite"),
}


@dataclass(frozen=True)
class Measure:
    """Compares `column`, after `simplify`. With `heads`, the head's span in that column must match too."""

    column: str
    heads: str | None = None
    simplify: Callable[[Any], Any] = lambda value: value

    def value(self, sentence: Sentence, token: Token) -> Any:
        value = getattr(token, self.column)
        if value is None or self.heads is None:
            return None if value is None else self.simplify(value)
        if (head := getattr(token, self.heads)) is None:
            return None
        return sentence.tokens[head - 1].span if head else "root", self.simplify(value)


def _universal(features: str) -> set[str]:
    return {feature for feature in features.split("|") if feature.partition("=")[0] in _UNIVERSAL_FEATURES}


MEASURES = {
    "tag": Measure("tag"),
    "lemma": Measure("lemma", simplify=lambda lemma: unicodedata.normalize("NFC", lemma)),
    "upos": Measure("upos"),
    "feats": Measure("feats", simplify=_universal),
    "all_feats": Measure("feats", simplify=lambda features: set(features.split("|"))),
    "uas": Measure("head", "head", lambda _: None),
    "las": Measure("relation", "head"),
    "ud_uas": Measure("ud_head", "ud_head", lambda _: None),
    "ud_las": Measure("ud_relation", "ud_head", lambda relation: relation.partition(":")[0]),
    "ud_las_subtypes": Measure("ud_relation", "ud_head"),
}


class WordComparison:
    """One measure's values on both sides, by span, leaving out the text for which the gold has no value."""

    def __init__(self, measure: Measure, gold: Annotation, predicted: Annotation) -> None:
        values = {span: measure.value(sentence, token) for sentence, token, span in gold.tokens()}
        unknown = {offset for span, value in values.items() if value is None for offset in range(*span)}
        self._gold = {span: value for span, value in values.items() if value is not None}
        self._predicted = {
            span: measure.value(sentence, token)
            for sentence, token, span in predicted.tokens()
            if span[0] not in unknown
        }
        agree = _fits if measure.column == "tag" and has_old_tagset(gold) else operator.eq
        self._correct = {
            span
            for span, value in self._predicted.items()
            if value is not None and span in self._gold and agree(self._gold[span], value)
        }

    def score(self, only: set[Span] | None = None) -> Score:
        """On all segments, or on `only` some of the gold's."""
        sides = self._gold, self._predicted, self._correct
        gold, predicted, correct = (len(side if only is None else only.intersection(side)) for side in sides)
        return score(gold=gold, predicted=predicted, correct=correct)

    def calibration(self, confidences: dict[Span, float]) -> dict[str, float | int | None]:
        """How many rows are confident, and how often those and the others are right."""
        confident = {span for span in self._predicted if confidences.get(span, 0) > CONFIDENT}
        others = self._predicted.keys() - confident
        return {
            "threshold": CONFIDENT,
            "rows": len(confident),
            "share": percent(len(confident), len(self._predicted)),
            "accuracy": percent(len(confident & self._correct), len(confident)) if confident else None,
            "accuracy_of_others": percent(len(others & self._correct), len(others)) if others else None,
        }

    def by_relation(self) -> dict[str, Score]:
        sides = self._gold, self._predicted
        return match_by_label(*([(span, *arc) for span, arc in side.items() if arc] for side in sides))

    def confusion(self) -> dict[str, dict[str, int]]:
        """For each gold relation, the commonest first, how its arcs were labelled."""
        rows: dict[str, Counter[str]] = {}
        for span, (head, relation) in self._gold.items():
            predicted_head, label = self._predicted.get(span) or (None, MISSED)
            rows.setdefault(relation, Counter())[label if predicted_head == head else MISSED] += 1
        return {
            relation: dict(rows[relation].most_common())
            for relation in sorted(rows, key=lambda relation: (-rows[relation].total(), relation))
        }


def has_old_tagset(gold: Annotation) -> bool:
    """Whether the tags are NKJP's old ones: one is peculiar to them, and none to the current tagset."""
    tags = {token.tag for _, token, _ in gold.tokens() if token.tag}
    parts = {part for tag in tags for part in tag.split(":")}
    return any(map(_OLD_TAG.fullmatch, tags)) and not parts & {"part", "frag", "col", "ncol", "pt"}


def unknown_words(gold: Annotation) -> set[Span]:
    """The words of two or more letters that Morfeusz lacks. There are none unless the tags are Polish."""
    tokens = [token for _, token, _ in gold.tokens() if token.tag and token.lemma]
    if not any(str(token.tag).startswith("subst:") for token in tokens):
        return set()
    knows = cache(Dictionary().knows)
    return {
        token.span
        for token in tokens
        if sum(map(str.isalpha, token.form)) > 1 and not _BOUND_TAG.fullmatch(str(token.tag))
        if not knows(unicodedata.normalize("NFC", token.form))
    }


def _fits(old: str, tag: str) -> bool:
    return old == tag or tagset.fits(old, tag)
