from random import Random

import numpy as np
import pytest
from trees_support import SONNET, assemble, random_heads

from annotator.trees.hybrid import count_crossing, decode, encode, stretches, yields
from annotator.trees.spines import Grip, SpineAssembler

CASES = {
    "1: ROOT leaves a dependent": (
        [(0, "ROOT>S", None, None), (1, "ROOT>NP", "S", 1)],
        [(0, "ROOT>S", None, None), (1, "NP", "S", 1)],
    ),
    "2: the root gains ROOT": ([(0, "S>V", "S", 1)], [(0, "ROOT>S>V", None, None)]),
    "3: a missing repeat is added": (
        [(0, "ROOT>S>VP>V", None, None), (1, "NP", "VP", 2)],
        [(0, "ROOT>S>VP>VP>V", None, None), (1, "NP", "VP", 2)],
    ),
    "4: a missing category means the top": (
        [(0, "ROOT", None, None), (1, "VP>V", "ROOT", 1), (2, "Part", "NP", 1)],
        [(0, "ROOT", None, None), (1, "VP>V", "ROOT", 1), (2, "Part", "VP", 1)],
    ),
    "5: an empty spine passes its dependents up": (
        [(0, "ROOT>S", None, None), (1, "", "S", 1), (2, "", "S", 1), (3, "NP", "S", 1)],
        [(0, "ROOT>S", None, None), (1, "", "S", 1), (1, "", "S", 1), (1, "NP", "S", 1)],
    ),
    "6: a unary repeat goes": ([(0, "ROOT>NP>NP>N", None, None)], [(0, "ROOT>NP>N", None, None)]),
    "3 then 6: heights are counted again": (
        [(0, "ROOT>NP>N", None, None), (1, "A", "NP", 9), (1, "B", "NP", 4), (1, "C", "NP", 9)],
        [(0, "ROOT>NP>NP>NP>N", None, None), (1, "A", "NP", 3), (1, "B", "NP", 2), (1, "C", "NP", 3)],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_repair(name):
    before, after = CASES[name]
    assert assemble([before], ["ROOT"]) == after


def test_a_sound_tree_is_left_alone():
    rows = list(zip(SONNET.heads, *SONNET[2:], strict=True))
    assert assemble([rows]) == rows


def test_no_root_is_added_to_an_inventory_without_it():
    sentences = [[(0, "", None, None)], [(0, "", None, None), (1, "NP", "S", 1)]]
    assert assemble(sentences, ["S"]) == [(0, "", None, None), (0, "S", None, None), (1, "NP", "S", 1)]


def repair_plainly(rows):
    """The repairs in the thesis's order, on a tree of nodes."""
    chains = [
        [name for name in spine.split(">")[::-1] if name not in ("", "ROOT")] + ["ROOT"] * (head == 0)
        for head, spine, _, _ in rows
    ]
    heads = [row[0] for row in rows]
    for index, (_, _, category, height) in enumerate(rows):
        while heads[index] and not chains[heads[index] - 1]:
            heads[index] = heads[heads[index] - 1]
        chain = chains[heads[index] - 1] if heads[index] else []
        while 0 < chain.count(category) < height:
            chain.insert(len(chain) - chain[::-1].index(category), category)
    places = []
    for head, (_, _, category, height) in zip(heads, rows, strict=True):
        chain = chains[head - 1] if head else [category]
        places.append((category, height) if category in chain else (chain[-1], None))
    # The top of a spine is the one that was predicted: nodes added for others go above it.
    for index, (head, (category, height)) in enumerate(zip(heads, places, strict=True)):
        if height is None:
            places[index] = (
                category,
                1 if category == "ROOT" else rows[head - 1][1].split(">").count(category),
            )
    spines = [">".join(reversed(chain)) for chain in chains]
    root = decode(heads, [None] * len(rows), spines, *zip(*places, strict=True))
    for node in root.walk():
        while len(node.children) == 1 and node.children[0].category == node.category:
            node.children = node.children[0].children
    encoded = encode(root)
    return list(zip(encoded.heads, *encoded[2:], strict=True))


def test_matches_a_plain_implementation_and_is_idempotent():
    random = Random(0)
    inventory = ["", "ROOT", "A", "A>A>B", "ROOT>A>B", "A>B>A", "A>A>B>A>A", "B>ROOT>B", "C>C>C"]
    sentences = [
        [
            (head, random.choice(inventory), random.choice("AABCD"), random.randint(1, 5))
            for head in random_heads(random, random.randint(1, 12))
        ]
        for _ in range(1000)
    ]
    expected = [repair_plainly(sentence) for sentence in sentences]
    flat = [row for sentence in expected for row in sentence]
    assert assemble(sentences) == flat
    assert assemble(expected) == flat


@pytest.mark.parametrize("is_mirrored", [False, True])
@pytest.mark.parametrize(
    ("inner", "outer", "expected"),
    [
        (Grip.LOOSE, Grip.PLAIN, ["VP", "VP"]),
        (Grip.PLAIN, Grip.FIRM, ["VP", "VP"]),
        (Grip.PLAIN, Grip.PLAIN, ["S", "S"]),
        (Grip.FREE, Grip.LOOSE, ["S", "S"]),
        (Grip.FREE, Grip.FIRM, ["S", "VP"]),
        (Grip.PLAIN, Grip.FREE, ["S", "VP"]),
    ],
)
def test_the_weaker_grip_gives_way(inner, outer, expected, is_mirrored):
    head, step = (3, -1) if is_mirrored else (1, 1)
    rows = [(0, "ROOT>S>VP", None, None), (head, "A", "S", 1), (head, "A", "VP", 1)]
    result = assemble([rows[::step]], grips=np.array([Grip.PLAIN, inner, outer])[::step])
    assert [category for _, _, category, _ in result[::step][1:]] == expected


def test_without_free_dependents_only_crossing_arcs_make_gaps():
    random = Random(1)
    for heads in (random_heads(random, random.randint(2, 7)) for _ in range(400)):
        if count_crossing(heads):
            continue
        rows = [(head, "A>A>B>C", random.choice("ABC"), random.randint(1, 3)) for head in heads]
        grips = np.array(random.choices([Grip.LOOSE, Grip.PLAIN, Grip.FIRM], k=len(heads)))
        _, *columns = zip(*assemble([rows], grips=grips), strict=True)
        root = decode(heads, [None] * len(heads), *columns)
        assert all(len(stretches(positions)) == 1 for positions in yields(root).values())


def test_an_empty_batch():
    nothing = np.zeros(0, np.int32)
    result = SpineAssembler(["ROOT"], ["ROOT"]).assemble(np.zeros(1), nothing, nothing, nothing, nothing)
    assert [len(column) for column in result] == [0] * 5


@pytest.mark.parametrize("row", [(2, 0, 0, 1), (0, 1, 0, 1), (0, 0, -1, 1), (0, 0, 0, -1)])
def test_values_out_of_range_are_refused(row):
    with pytest.raises(ValueError, match="out of range"):
        SpineAssembler(["ROOT"], ["ROOT"]).assemble(np.array([0, 1]), *np.array([row]).T)
