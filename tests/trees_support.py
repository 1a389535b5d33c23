"""Hybrid trees that several tests share."""

from functools import cache
from itertools import product

import numpy as np

from annotator.trees.hybrid import Encoded, top_down
from annotator.trees.spines import SpineAssembler

# Table 3.1 of Krasnowska-Kieraś 2025. "suchego ... oceanu" is discontinuous.
SONNET_FORMS = ["Wpłynął", "em", "na", "suchego", "przestwór", "oceanu", "."]
SONNET = Encoded(
    heads=[0, 1, 1, 6, 3, 5, 1],
    relations=["root", "aux", "comp", "adjunct", "comp", "adjunct", "punct"],
    spines=["ROOT>S>VP>V", "", "PrepNP>Prep", "AdjP>Adj", "NP>NP>N", "NP>NP>N", "Punct"],
    attach_to=[None, "V", "S", "NP", "PrepNP", "NP", "ROOT"],
    attach_height=[None, 1, 1, 2, 1, 2, 1],
)


@cache
def all_trees(n):
    """The heads of every single-root tree."""
    trees = []
    for heads in product(range(n + 1), repeat=n):
        try:
            top_down(heads)
        except ValueError:
            continue
        trees.append(heads)
    return trees


def random_heads(random, n):
    """A tree of any shape, so mostly one with crossing arcs."""
    order = random.sample(range(1, n + 1), n)
    heads = [0] * n
    for index in range(1, n):
        heads[order[index] - 1] = random.choice(order[:index])
    return heads


def assemble(sentences, inventory=(), grips=None):
    """Repair sentences of (head, spine, attach_to, attach_height) in one batch, giving such rows."""
    rows = [row for sentence in sentences for row in sentence]
    spines = list(dict.fromkeys([*inventory, *(row[1] for row in rows)]))
    categories = sorted({row[2] or "" for row in rows})
    numbered = [
        (head, spines.index(s), categories.index(c or ""), height or 1) for head, s, c, height in rows
    ]
    arrays = np.array(numbered, np.int32).T.copy()
    arrays.flags.writeable = False
    result = SpineAssembler(spines, categories).assemble(np.cumsum([0, *map(len, sentences)]), *arrays, grips)
    assert result.moved.tolist() == (result.heads != arrays[0]).tolist()
    return list(zip(result.heads.tolist(), *(column.to_pylist() for column in result[1:4]), strict=True))
