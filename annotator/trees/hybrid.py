"""Hybrid trees: constituents with heads, and a dependency relation on each non-central edge.

A token's spine is the chain of constituents that it heads. Spines, dependency heads and attachment points
say all that the tree does (Krasnowska-Kieraś 2025, §3.1), and they are what the token table holds.
Nothing here recurses, as a long sentence can be deeper than Python's stack.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

SEPARATOR = ">"


@dataclass(slots=True, eq=False)
class Node:
    """A constituent or, where `category` is None, a token.

    `position` is the token's own or that of the constituent's head token, counted from 1. So the central
    child is the one that shares its parent's position. `relation` labels the edge from the parent, and is
    None on a central edge; the top node carries the root token's relation.
    """

    category: str | None
    position: int
    children: list["Node"] = field(default_factory=list)
    relation: str | None = None

    @property
    def is_leaf(self) -> bool:
        return self.category is None

    @property
    def central_child(self) -> "Node | None":
        return next((child for child in self.children if child.position == self.position), None)

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, each parent before its children."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack.extend(reversed(node.children))

    def positions(self) -> list[int]:
        """The node's yield, in text order. `yields` is quicker for a whole tree."""
        return sorted(node.position for node in self.walk() if node.is_leaf)


class Encoded(NamedTuple):
    """A tree as columns of the token table. `decode(**encoded._asdict())` gives the tree back."""

    heads: list[int]
    relations: list[str | None]
    spines: list[str]
    attach_to: list[str | None]
    attach_height: list[int | None]


def decode(
    heads: Sequence[int],
    relations: Sequence[str | None],
    spines: Sequence[str | None],
    attach_to: Sequence[str | None],
    attach_height: Sequence[int | None],
) -> Node:
    """The tree of one sentence, with children ordered by their first token.

    Raises ValueError unless the columns describe a tree: nothing is repaired here.
    """
    top_down(heads)
    chains = [_chain(position, spine) for position, spine in enumerate(spines, 1)]
    for chain, head, relation, category, height in zip(
        chains, heads, relations, attach_to, attach_height, strict=True
    ):
        chain[-1].relation = relation
        if head:
            places = [node for node in chains[head - 1][1:] if node.category == category]
            if height is None or not 1 <= height <= len(places):
                raise ValueError(
                    f"token {chain[0].position} attaches to {category}:{height}, "
                    f"which the spine of token {head} lacks"
                )
            places[height - 1].children.append(chain[-1])
    return in_order(chains[list(heads).index(0)][-1])


def in_order(root: Node) -> Node:
    """Sorts every node's children by their first token, in place."""
    first: dict[Node, int] = {}
    for node in reversed(list(root.walk())):
        node.children.sort(key=first.__getitem__)
        first[node] = first[node.children[0]] if node.children else node.position
    return root


def _chain(position: int, spine: str | None) -> list[Node]:
    """A token's leaf and the nodes of its spine, bottom up."""
    chain = [Node(None, position)]
    for category in reversed(spine.split(SEPARATOR) if spine else []):
        chain.append(Node(category, position, [chain[-1]]))
    return chain


def encode(root: Node) -> Encoded:
    """The columns of a tree whose leaves have the positions 1 to n. Raises ValueError for any other."""
    positions = root.positions()
    n = len(positions)
    if positions != list(range(1, n + 1)):
        raise ValueError("the leaves must have the positions 1 to n, once each")
    columns = Encoded([0] * n, [None] * n, [""] * n, [None] * n, [None] * n)
    tops = [root]
    while tops:
        node = tops.pop()
        index = node.position - 1
        chain, categories, relation = [], [], node.relation
        while node.category is not None:
            if SEPARATOR in node.category or not node.category:
                raise ValueError(f"a category cannot be empty or contain {SEPARATOR}: {node.category!r}")
            if (central := node.central_child) is None:
                raise ValueError(f"{node.category} over token {node.position} has no central child")
            chain.append(node)
            categories.append(node.category)
            node = central
        columns.relations[index] = relation
        columns.spines[index] = SEPARATOR.join(categories)
        for depth, parent in enumerate(chain):
            for child in parent.children:
                if child.position != parent.position:
                    columns.heads[child.position - 1] = parent.position
                    columns.attach_to[child.position - 1] = categories[depth]
                    columns.attach_height[child.position - 1] = categories[depth:].count(categories[depth])
                    tops.append(child)
    return columns


def yields(root: Node) -> dict[Node, tuple[int, ...]]:
    """The positions below each node, in text order."""
    found: dict[Node, tuple[int, ...]] = {}
    for node in reversed(list(root.walk())):
        below = [position for child in node.children for position in found[child]]
        found[node] = tuple(sorted(below)) if below else (node.position,)
    return found


def stretches(positions: Iterable[int]) -> list[tuple[int, int]]:
    """The first and last position of each unbroken run. A discontinuous yield has several."""
    ordered = sorted(positions)
    if not ordered:
        return []
    gaps = [(before, after) for before, after in pairwise(ordered) if after > before + 1]
    firsts = [ordered[0], *(after for _, after in gaps)]
    lasts = [*(before for before, _ in gaps), ordered[-1]]
    return list(zip(firsts, lasts, strict=True))


def count_crossing(heads: Sequence[int | None]) -> int:
    """The non-projective arcs: those over a token that does not descend from the arc's head."""
    ancestors: list[set[int]] = []
    for head in heads:
        ancestors.append(set())
        while head and head not in ancestors[-1]:
            ancestors[-1].add(head)
            head = heads[head - 1]
    return sum(
        any(head not in between for between in ancestors[min(head, position) : max(head, position) - 1])
        for position, head in enumerate(heads, 1)
        if head
    )


def top_down(heads: Sequence[int]) -> list[int]:
    """The positions, each head before its dependents. Raises ValueError unless the heads form one tree."""
    dependents: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for position, head in enumerate(heads, 1):
        if head is None or not 0 <= head <= len(heads):
            raise ValueError(f"token {position} has no head within the sentence")
        dependents[head].append(position)
    order = dependents[0]
    if len(order) != 1:
        raise ValueError(f"a tree has one root, and this sentence has {len(order)}")
    for position in order:
        order.extend(dependents[position])
    if len(order) != len(heads):
        raise ValueError("the heads form a cycle")
    return order
