"""The measures for hybrid trees of Krasnowska-Kieraś 2025, §4.2.1."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from annotator.errors import UserError
from annotator.evaluation.annotation import Annotation
from annotator.evaluation.counts import Score, match, match_by_label
from annotator.sentences.sentence import Sentence
from annotator.text.document import Span
from annotator.treebanks.derived import add_spines
from annotator.trees import hybrid


class _Constituent(NamedTuple):
    stretches: tuple[Span, ...]
    category: str
    is_central: bool


class _Edge(NamedTuple):
    """Each end is a category and its head segment. A segment with an empty spine has no category."""

    parent: tuple[str, Span]
    child: tuple[str | None, Span]
    relation: str | None


@dataclass
class _Parts:
    constituents: list[_Constituent] = field(default_factory=list)
    edges: list[_Edge] = field(default_factory=list)


def score_trees(gold: Annotation, predicted: Annotation) -> tuple[dict[str, Score], dict[str, Score]]:
    """The measures, and constituents by category. Gold without spines gets them from the rules."""
    derive = not gold.has("spine")
    trees = [(sentence, _derived(sentence) if derive else _given(sentence)) for sentence in gold.sentences]
    unknown = {offset for each, root in trees if not root for offset in range(*each.span)}
    unlabelled = gold.unknown("relation") if gold.has("relation") else None
    wanted = _parts(trees, unknown, unlabelled)
    found = _parts(((sentence, _given(sentence)) for sentence in predicted.sentences), unknown, unlabelled)
    sides = wanted.constituents, found.constituents
    broken = [[each for each in side if len(each.stretches) > 1] for side in sides]
    scores = _score_constituents("", *sides)
    scores["edges"] = match(wanted.edges, found.edges)
    scores |= _score_constituents("discontinuous_", *broken)
    return scores, match_by_label(*([each[:2] for each in side] for side in sides))


def _score_constituents(prefix: str, *sides: list[_Constituent]) -> dict[str, Score]:
    return {
        f"{prefix}brackets": match(*({each.stretches for each in side} for side in sides)),
        f"{prefix}constituents": match(*([each[:2] for each in side] for side in sides)),
        f"{prefix}constituents_with_heads": match(*sides),
    }


def _given(sentence: Sentence) -> hybrid.Node | None:
    if not any(token.spine for token in sentence.tokens):
        return None
    try:
        return sentence.tree()
    except ValueError as error:
        raise UserError(f"{sentence.place} is not a hybrid tree: {error}") from error


def _derived(sentence: Sentence) -> hybrid.Node | None:
    if any(token.head is None or token.tag is None for token in sentence.tokens):
        return None
    copy = Sentence([replace(token) for token in sentence.tokens])
    try:
        add_spines(copy)
    except ValueError as error:
        raise UserError(f"{sentence.place} is not a tree: {error}") from error
    return copy.tree()


def _parts(
    trees: Iterable[tuple[Sentence, hybrid.Node | None]], unknown: set[int], unlabelled: set[int] | None
) -> _Parts:
    """Leaves out what is headed in `unknown`, and the arcs to `unlabelled`. None there ignores relations."""
    parts = _Parts()
    for sentence, root in trees:
        if root is None:
            continue
        spans = [(0, 0), *(token.span for token in sentence.tokens)]
        yields = hybrid.yields(root)
        central = {node.central_child for node in yields}
        for node in root.walk():
            if node.category is None or spans[node.position][0] in unknown:
                continue
            stretches = tuple(
                (spans[first][0], spans[last][1]) for first, last in hybrid.stretches(yields[node])
            )
            parts.constituents.append(_Constituent(stretches, node.category, node in central))
            for child in node.children:
                span = spans[child.position]
                if child in central and child.is_leaf:
                    continue
                if child not in central and unlabelled and span[0] in unlabelled:
                    continue
                relation = None if unlabelled is None else child.relation
                parts.edges.append(
                    _Edge((node.category, spans[node.position]), (child.category, span), relation)
                )
    return parts
