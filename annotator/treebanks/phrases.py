"""Constituency trees as treebanks have them, and the tidying that a hybrid tree needs."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from annotator.treebanks.findings import Findings
from annotator.trees.hybrid import Node, in_order, yields
from annotator.trees.spines import ROOT

VIRTUAL_ROOT = "VROOT"
"""Stands above a sentence that has several top nodes."""

SECONDARY = "secondary edges removed"
EMPTY = "empty nodes removed"
CHAINS = "nodes removed from X→X chains"
LOOSE = "tokens moved from the top node to the phrase around them"

_TOPS = (ROOT, VIRTUAL_ROOT, "TOP")


def from_edges(nodes: list[tuple[str, Node]], edges: Iterable[tuple[str, str, str | None]]) -> Node:
    """The tree of nodes with ids, and of edges as parent, child and label. Raises ValueError if none."""
    by_id = dict(nodes)
    if len(by_id) < len(nodes):
        raise ValueError(f"two nodes have the id {Counter(id_ for id_, _ in nodes).most_common(1)[0][0]}")
    tops = dict(by_id)
    for parent, child, label in edges:
        for id_ in (parent, child):
            if id_ not in by_id:
                raise ValueError(f"an edge names the node {id_}, which does not exist")
        if tops.pop(child, None) is None:
            raise ValueError(f"the node {child} has two parents")
        by_id[child].relation = label
        by_id[parent].children.append(by_id[child])
    root = under_one_top(list(tops.values()))
    reached = set(root.walk())
    for id_, node in nodes:
        if node not in reached:
            raise ValueError(f"the edges above the node {id_} form a cycle")
        if not node.is_leaf and not node.children:
            raise ValueError(f"the phrase {id_} has no children")
    return finished(root)


def under_one_top(tops: list[Node]) -> Node:
    return tops[0] if len(tops) == 1 and not tops[0].is_leaf else Node(VIRTUAL_ROOT, 0, tops)


def finished(root: Node) -> Node:
    """The tree in the order of its tokens. Raises ValueError if it has none."""
    if not root.children:
        raise ValueError("it has no word")
    return in_order(root)


def remove_empty(root: Node) -> int:
    """Removes the phrases that have no token below them, and counts those that had no children."""
    nodes = list(root.walk())
    n_empty = sum(not node.is_leaf and not node.children for node in nodes)
    for node in reversed(nodes):
        node.children = [child for child in node.children if child.is_leaf or child.children]
    return n_empty


def is_continuous(root: Node) -> bool:
    return all(below[-1] - below[0] < len(below) for below in yields(root).values())


def tidied(tree: Node, findings: Findings) -> Node:
    """A copy under ROOT, with no X→X chain: the pipeline's repairs would remove one."""
    copies: dict[Node, Node] = {}
    for node in reversed(list(tree.walk())):
        children = [copies[child] for child in node.children]
        if len(children) == 1 and children[0].category == node.category:
            children = children[0].children
            findings.count(CHAINS)
        copies[node] = replace(node, children=children)
    root = copies[tree]
    if (root.category or "").upper() in _TOPS:
        return Node(ROOT, 0, root.children)
    return Node(ROOT, 0, [root])


def loose_tokens(root: Node) -> list[Node]:
    """Tokens that hang from the top beside a phrase, as punctuation does in TIGER and Alpino."""
    loose = [child for child in root.children if child.is_leaf and child.relation is None]
    return loose if len(loose) < len(root.children) else []


def attach_loose(root: Node, findings: Findings) -> None:
    """Moves each loose token to the lowest phrase over both its neighbours, lest it count as a gap."""
    loose = {node.position: node for node in loose_tokens(root)}
    if not loose:
        return
    parents = {child: node for node in root.walk() for child in node.children}
    bound = sorted(
        (node for node in parents if node.is_leaf and node.position not in loose), key=lambda n: n.position
    )
    for left, right in pairwise(bound):
        if between := [loose[position] for position in range(left.position + 1, right.position)]:
            above = set()
            while left is not root:
                above.add(left := parents[left])
            while right not in above:
                right = parents[right]
            if right is not root:
                right.children += between
                root.children = [child for child in root.children if child not in between]
                findings.count(LOOSE, len(between))
    in_order(root)
