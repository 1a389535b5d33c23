from random import Random

import pytest
from trees_support import SONNET, random_heads

from annotator.trees.hybrid import Encoded, Node, decode, encode, stretches, yields


def test_table_3_1():
    root = decode(*SONNET)
    found = yields(root)
    phrases = [(node.category, found[node]) for node in root.walk() if len(found[node]) > 1]
    assert phrases == [
        ("ROOT", (1, 2, 3, 4, 5, 6, 7)),
        ("S", (1, 2, 3, 4, 5, 6)),
        ("VP", (1, 2)),
        ("V", (1, 2)),
        ("PrepNP", (3, 4, 5, 6)),
        ("NP", (4, 5, 6)),
        ("NP", (4, 6)),
    ]
    assert [(child.category, child.relation) for child in root.children] == [("S", None), ("Punct", "punct")]
    assert encode(root) == SONNET


def test_any_tree_survives_decoding_and_encoding():
    random = Random(0)
    n_discontinuous = 0
    for _ in range(300):
        heads = random_heads(random, random.randint(1, 12))
        chains = [random.choices("AB", k=random.randint(p in heads, 4)) for p in range(1, len(heads) + 1)]
        columns = Encoded(heads, [f"r{head}" for head in heads], [">".join(c) for c in chains], [], [])
        for head in heads:
            category = random.choice(chains[head - 1]) if head else None
            columns.attach_to.append(category)
            columns.attach_height.append(
                random.randint(1, chains[head - 1].count(category)) if head else None
            )
        root = decode(*columns)
        assert encode(root) == columns
        found = yields(root)
        assert all(list(found[node]) == node.positions() for node in root.walk())
        n_discontinuous += any(len(stretches(positions)) > 1 for positions in found.values())
    assert n_discontinuous > 100


def test_a_tree_deeper_than_the_stack():
    n = 400
    columns = Encoded(
        list(range(n)), [None] * n, ["A>B>C>D"] * n, [None] + ["D"] * (n - 1), [None] + [1] * (n - 1)
    )
    assert encode(decode(*columns)) == columns


def test_stretches():
    assert stretches([7, 1, 2, 4, 8]) == [(1, 2), (4, 4), (7, 8)]
    assert stretches([]) == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"heads": [0, 0, 1, 6, 3, 5, 1]}, "has 2"),
        ({"heads": [0, 1, 5, 6, 3, 5, 1]}, "cycle"),
        ({"heads": [0, 1, 9, 6, 3, 5, 1]}, "no head"),
        ({"attach_height": [None, 2, 1, 2, 1, 2, 1]}, "V:2"),
    ],
)
def test_columns_that_are_no_tree_are_refused(change, message):
    with pytest.raises(ValueError, match=message):
        decode(*SONNET._replace(**change))


def test_a_constituent_without_its_head_is_refused():
    with pytest.raises(ValueError, match="no central child"):
        encode(Node("S", 2, [Node(None, 1)]))
