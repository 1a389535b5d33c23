"""What a worker does with a batch, in each of the two passes."""

from collections import Counter
from dataclasses import dataclass, field

from annotator.projection import graphs
from annotator.projection.batches import PairBatch
from annotator.projection.editing import Editor
from annotator.projection.induction import ArcTypes, Candidates
from annotator.projection.pairs import MAX_TOKENS, Pair, parse_pairs
from annotator.projection.rules import ProjectionRules
from annotator.projection.valency import Valency
from annotator.sentences.sentence import Sentence
from annotator.treebanks.findings import Findings
from annotator.treebanks.formats import conllu
from annotator.treebanks.formats.conllu.writer import write
from annotator.trees.hybrid import count_crossing

WRITTEN = "trees written"
TOO_LONG = f"pairs dropped as longer than {MAX_TOKENS} tokens"
NO_TREE = "pairs dropped as their links give no tree"
NON_PROJECTIVE = "trees dropped for their non-projective arcs"
UNLABELLED = "trees dropped for their unlabelled arcs"


@dataclass
class Method:
    k: int
    iterations: int
    alpha: float
    features: tuple[str, ...]
    rules: ProjectionRules = field(default_factory=ProjectionRules)
    valency: Valency = field(default_factory=dict)
    max_non_projective: float = 100
    max_unlabelled: float = 100
    """Percentages of a tree's arcs."""
    plain: bool = False


def candidates(batch: PairBatch, method: Method) -> Candidates:
    return Candidates.of(graphs.project(parse_pairs(batch)), method.features, method.k)


def final_trees(batch: PairBatch, method: Method, types: ArcTypes | None) -> tuple[bytes, Counter[str]]:
    """The batch's trees in CoNLL-U, and what became of its pairs."""
    pairs = parse_pairs(batch)
    counts = Counter({TOO_LONG: batch.n_pairs - len(pairs)})
    sentences = _plain(pairs) if method.plain else _induced(pairs, method, types, counts)
    counts[NO_TREE] = len(pairs) - len(sentences)
    kept = []
    for sentence in sentences:
        share = 100 / len(sentence.tokens)
        if method.max_non_projective < 100 and (
            share * count_crossing(sentence.column("ud_head")) > method.max_non_projective + 1e-9
        ):
            counts[NON_PROJECTIVE] += 1
        elif share * sentence.column("ud_relation").count(graphs.UNLABELLED) > method.max_unlabelled + 1e-9:
            counts[UNLABELLED] += 1
        else:
            kept.append(sentence)
    counts[WRITTEN] = len(kept)
    return "".join(write(kept, "ud", Findings(strict=True))).encode(), counts


def _plain(pairs: list[Pair]) -> list[Sentence]:
    sentences = []
    for pair in pairs:
        arcs = graphs.project_plainly(pair)
        if any(head is not None for head, _ in arcs):
            sentences.append(_with_arcs(pair.target, arcs))
    return sentences


def _induced(
    pairs: list[Pair], method: Method, types: ArcTypes | None, counts: Counter[str]
) -> list[Sentence]:
    projected = graphs.project(pairs)
    weights = projected.weights
    if types:
        weights = types.reweighted(weights, projected.types(method.features), method.alpha)
    (best,) = projected.best_trees(weights, 1)
    editor = Editor(method.rules, method.valency, counts)
    sentences = []
    for pair, first in zip(pairs, projected.token_offsets, strict=False):
        chosen = best[first : first + len(pair.target.tokens)]
        if chosen[0] >= 0 and pair.links[1:].any():
            relations = [projected.relations[label] for label in projected.labels[chosen]]
            sentences.append(
                _with_arcs(pair.target, list(zip(projected.heads[chosen].tolist(), relations, strict=True)))
            )
            editor.edit(pair.target.tokens, projected.is_linked[chosen].tolist())
    return sentences


def _with_arcs(sentence: Sentence, arcs: list[tuple[int | None, str | None]]) -> Sentence:
    """Any syntax that the target had goes, lest it pass for projected."""
    sentence.comments.pop(conllu.SCHEME, None)
    for token, arc in zip(sentence.tokens, arcs, strict=True):
        token.ud_head, token.ud_relation = arc
        token.head = token.relation = token.spine = token.attach_to = token.attach_height = None
    return sentence
