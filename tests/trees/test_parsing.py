"""The kernel that decodes under a grammar, against exhaustive search."""

from functools import cache
from itertools import product
from random import Random

import numpy as np
import pytest
from trees_support import all_trees, random_heads

from annotator.trees.grammar import FORBIDDEN, OBJECT, SUBJECT, Prices, Role, tabulate
from annotator.trees.hybrid import count_crossing, top_down
from annotator.trees.parsing import Proposals, SegmentFacts, parse

WORD, MARK = 0, 1
LABELS = ["subject", "object", "leaf", "chain", "mark"]
PRICES = Prices(unlabelled_head=1, substitute=2, last_resort=4)


def role_of(kind, relation):
    if kind == MARK:
        return Role("mark", "mark", 0 if relation in ("mark", "root") else FORBIDDEN, frozenset({"mark"}))
    return Role(
        group={"subject": SUBJECT, "object": OBJECT}.get(relation, relation),
        substitute="object" if relation == "subject" else "other",
        cost={"mark": FORBIDDEN, "leaf": 0.5}.get(relation, 0),
        takes=frozenset({"mark"}) if relation == "leaf" else None,
        refuses=frozenset({"chain"} if relation == "object" else ()),
        follows_head=relation == "chain",
    )


GRAMMAR = tabulate(LABELS, [WORD, MARK], role_of)._replace(prices=PRICES)
ANYTHING = tabulate(LABELS, [WORD, MARK], lambda kind, relation: Role("word", "other"))._replace(
    prices=Prices(unlabelled_head=0)
)


def draw(random, n, *, marks=0.0, gap=0.0):
    """One sentence's proposals and words."""
    is_mark = random.random(n) < marks
    heads = np.array([random.permutation(max(n, 2))[:2] + 1 for _ in range(n)])
    logits = -np.sort(random.exponential(2, (n, 2, 2))).astype(np.float32)
    scores = (random.normal(size=n * n) * 2).astype(np.float32)
    proposals = Proposals(scores, np.array([0, n]), heads, random.integers(0, 5, (n, 2, 2)), logits)
    return proposals, SegmentFacts(is_mark.astype(int), is_mark, is_mark, np.full(n, gap))


def score(proposals, heads):
    return proposals.scores[proposals.cells(np.arange(len(heads)), np.array(heads))].sum(dtype=float)


def options(proposals, words, token, head):
    """The least cost of each relation that a token may have under this head."""
    kind, heads = words.kinds[token], proposals.heads[token].tolist()
    if not head:
        return {"root": 0}
    rank = heads.index(head) if head in heads else 0
    names = [LABELS[number] for number in proposals.relations[token, rank]]
    lag = min(proposals.logits[token, rank, 0] - proposals.logits[token, rank, 1], PRICES.last_resort)
    names += [role_of(kind, names[0]).substitute, role_of(kind, "root").substitute]
    extra = 0 if head in heads or kind == MARK else PRICES.unlabelled_head
    found = {}
    for name, cost in zip(names, [0, lag, lag + PRICES.substitute, lag + PRICES.last_resort], strict=True):
        role = role_of(kind, name)
        if role.cost < FORBIDDEN and (token >= head or not role.follows_head):
            found[name] = min(found.get(name, FORBIDDEN), extra + cost + role.cost)
    return found


@cache
def obeys(kinds, heads, relations):
    roles = list(map(role_of, kinds, relations))
    arcs = [(head, role.group) for head, role in zip(heads, roles, strict=True) if head]
    singles = [arc for arc in arcs if arc[1] in (SUBJECT, OBJECT)]
    return len(singles) == len(set(singles)) and all(
        group not in roles[head - 1].refuses and group in (roles[head - 1].takes or [group])
        for head, group in arcs
    )


def cost(proposals, words, heads, relations=None):
    """Of these relations, or of the cheapest."""
    each = [options(proposals, words, token, head) for token, head in enumerate(heads)]
    choices = product(*each) if relations is None else [tuple(relations)]
    kinds = tuple(words.kinds.tolist())
    lawful = (choice for choice in choices if obeys(kinds, tuple(heads), choice))
    return min((sum(map(dict.__getitem__, each, choice)) for choice in lawful), default=FORBIDDEN)


def phrases(heads):
    below = {position: {position} for position in range(1, len(heads) + 1)}
    for position in reversed(top_down(heads)[1:]):
        below[heads[position - 1]] |= below[position]
    return below


def is_tangled(heads, mark):
    below, head = phrases(heads), heads[mark - 1]
    between = set(range(min(head, mark) + 1, max(head, mark))) if head else set()
    return any(position not in below[head] for position in between) or any(
        min(position, other) < mark < max(position, other)
        and between & {position, other}
        and mark not in below[other]
        for position, other in enumerate(heads, 1)
        if other
    )


def value(proposals, words, heads):
    if any(is_tangled(heads, mark + 1) for mark in np.flatnonzero(words.is_punctuation)):
        return -np.inf
    gaps = [head - 1 for head, phrase in phrases(heads).items() if max(phrase) - min(phrase) >= len(phrase)]
    return score(proposals, heads) - words.gap_prices[gaps].sum() - cost(proposals, words, heads)


@pytest.mark.parametrize("gap", [0, 1e4])
def test_free_gaps_give_the_best_tree_and_dear_ones_the_best_projective_tree(gap):
    random = np.random.default_rng(0)
    trees = {
        n: [heads for heads in all_trees(n) if not gap or not count_crossing(heads)] for n in range(1, 6)
    }
    for n in random.integers(1, 6, 150):
        proposals, words = draw(random, n, gap=gap)
        cells = proposals.cells(np.arange(n), np.array(trees[n]))
        found = parse(proposals, words, ANYTHING).heads.tolist()
        assert tuple(found) in trees[n]
        assert score(proposals, found) == pytest.approx(proposals.scores[cells].sum(1).max(), abs=1e-4)


def test_the_relations_of_a_sure_tree_are_the_cheapest_that_obey():
    random, shapes = np.random.default_rng(1), Random(1)
    for n in random.integers(1, 7, 120).tolist():
        proposals, words = draw(random, n)
        heads = random_heads(shapes, n)
        proposals.scores[proposals.cells(np.arange(n), np.array(heads))] += 100
        trees = parse(proposals, words, GRAMMAR)
        relations = [GRAMMAR.relations[number] for number in trees.relations]
        assert trees.heads.tolist() == heads
        assert cost(proposals, words, heads, relations) == pytest.approx(
            cost(proposals, words, heads), abs=1e-4
        )


def test_the_climb_is_lawful_and_mostly_finds_the_best_tree():
    random = np.random.default_rng(2)
    n_best = 0
    for _ in range(40):
        proposals, words = draw(random, 4, marks=0.25, gap=1.0)
        found = value(proposals, words, parse(proposals, words, GRAMMAR).heads.tolist())
        assert found > -np.inf
        rivals = (heads for heads in all_trees(4) if score(proposals, heads) > found)
        n_best += all(value(proposals, words, heads) < found + 1e-4 for heads in rivals)
    assert n_best >= 24


@pytest.mark.parametrize("kind", ["normal", "ties", "extreme"])
def test_any_scores_give_a_lawful_tree(kind):
    random = np.random.default_rng(3)
    for n in random.integers(1, 30, 60).tolist():
        proposals, words = draw(random, n, marks=random.choice([0.3, 0.9]), gap=0.2)
        if kind != "normal":
            proposals.scores[:] = random.choice([0, 1] if kind == "ties" else [-1e9, 0, 1e9], n * n)
        heads, relations, confidence = parse(proposals, words, GRAMMAR)
        names = [GRAMMAR.relations[number] for number in relations]
        assert cost(proposals, words, heads.tolist(), names) < FORBIDDEN
        assert not any(is_tangled(heads.tolist(), mark + 1) for mark in np.flatnonzero(words.is_punctuation))
        assert ((confidence >= 0) & (confidence <= 1.001)).all()


@pytest.mark.parametrize(("gap", "heads"), [(1, [3, 0, 2, 2]), (3, [2, 0, 2, 2])])
def test_a_crossing_arc_must_outscore_the_price_of_its_gap(gap, heads):
    """`Lód trzeba kruszyć.` The full stop stays with the root, though its arc crosses the object's."""
    proposals, words = draw(np.random.default_rng(4), 4, gap=gap)
    proposals.scores[:] = np.ravel([[0, 8, 10, 0], [0, 10, 0, 0], [0, 10, 0, 0], [0, 10, 0, 0]])
    trees = parse(proposals, words._replace(is_punctuation=np.arange(4) == 3), ANYTHING)
    assert trees.heads.tolist() == heads
    row = np.exp(proposals.scores[:4])
    assert trees.confidence[0] == pytest.approx(row[heads[0] - 1] / row.sum(), rel=1e-3)


@pytest.mark.parametrize(
    "change",
    [{"relations": np.full((3, 2, 2), 99)}, {"logits": np.zeros((3, 2, 1))}, {"heads": np.ones((2, 2), int)}],
)
def test_arrays_that_disagree_are_refused(change):
    proposals, words = draw(np.random.default_rng(5), 3)
    with pytest.raises(ValueError, match=r"must|range"):
        parse(proposals._replace(**change), words, GRAMMAR)
