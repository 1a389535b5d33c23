"""From a constituency tree to a hybrid tree, whose non-central edges are its dependencies.

As in Wróblewska's conversion of Składnica, a token depends on the token that heads the lowest phrase which it
does not head itself. The heuristics are those of Krasnowska-Kieraś 2025, §4.2.4.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from annotator.sentences.sentence import Sentence, Token
from annotator.treebanks import phrases
from annotator.treebanks.findings import Findings
from annotator.treebanks.rules import Rules, category_of, matches
from annotator.trees import hybrid
from annotator.trees.hybrid import Node

HEURISTICS = ("first", "middle", "shallowest", "commonest")

BY_RULE = "heads chosen by a rule"
BY_DEFAULT = "heads that no mark or rule chose: the first child that is not punctuation"
UNLABELLED = "edges with no label and no rule, labelled dep"


def add_heads(
    sentences: list[Sentence], rules: Rules, heuristic: str | None, findings: Findings
) -> list[Sentence]:
    """The sentences, with their `phrases` as a hybrid tree's columns. A heuristic overrides marks."""
    trees = [(sentence, sentence.phrases and tidy(sentence.phrases, findings)) for sentence in sentences]
    chooser = Heuristic(heuristic, trees) if heuristic else None
    result = []
    for sentence, root in trees:
        with findings.catching(sentence.place):
            if root:
                set_heads(root, sentence.tokens, rules, chooser, findings)
                label_edges(root, sentence.tokens, rules, findings)
                sentence = with_tree(sentence, root)
            result.append(sentence)
    return result


def tidy(tree: Node, findings: Findings) -> Node:
    root = phrases.tidied(tree, findings)
    phrases.attach_loose(root, findings)
    return root


def with_tree(sentence: Sentence, root: Node) -> Sentence:
    """A copy whose tokens hold the hybrid tree."""
    rows = zip(sentence.tokens, *hybrid.encode(root), strict=True)
    tokens = [
        replace(token, head=head, relation=relation, spine=spine, attach_to=to, attach_height=height)
        for token, head, relation, spine, to, height in rows
    ]
    return replace(sentence, tokens=tokens, phrases=None)


class Heuristic:
    """Picks heads with no knowledge of the treebank's scheme. Ties go to the first child."""

    def __init__(self, name: str, trees: Iterable[tuple[Sentence, Node | None]]) -> None:
        self._name = name
        self._counts = Counter(
            (node.category, category_of(child, sentence.tokens))
            for sentence, root in trees
            if root and name == "commonest"
            for node in root.walk()
            for child in node.children
        )

    def pick(self, node: Node, tokens: list[Token], depths: dict[Node, int]) -> Node:
        children = node.children
        if self._name == "shallowest":
            return min(children, key=depths.__getitem__)
        if self._name == "commonest":
            return max(children, key=lambda child: self._counts[node.category, category_of(child, tokens)])
        return children[(len(children) - 1) // 2 if self._name == "middle" else 0]


def set_heads(
    root: Node, tokens: list[Token], rules: Rules, heuristic: Heuristic | None, findings: Findings
) -> None:
    """Gives each phrase the position of its head token."""
    depths: dict[Node, int] = {}
    for node in reversed(list(root.walk())):
        depths[node] = min((depths[child] + 1 for child in node.children), default=0)
        if node.children:
            head = heuristic.pick(node, tokens, depths) if heuristic else _head(node, tokens, rules, findings)
            node.position = head.position


def marked(node: Node, rules: Rules) -> list[Node]:
    return [child for child in node.children if child.relation and matches(rules.head_edges, child.relation)]


def _head(node: Node, tokens: list[Token], rules: Rules, findings: Findings) -> Node:
    candidates = marked(node, rules) or node.children
    if len(candidates) == 1:
        return candidates[0]
    for rule in rules.heads:
        if fitting := [child for child in candidates if rule.fits(node, child, tokens)]:
            findings.count(BY_RULE)
            return fitting[0 if rule.pick == "first" else -1]
    words = [child for child in candidates if not _is_punctuation(child, tokens)]
    findings.count(BY_DEFAULT, len(words) != 1)
    return (words or candidates)[0]


def _is_punctuation(node: Node, tokens: list[Token]) -> bool:
    return not any(map(str.isalnum, tokens[node.position - 1].form)) and len(node.children) < 2


def label_edges(root: Node, tokens: list[Token], rules: Rules, findings: Findings) -> None:
    """Turns edge labels into relations: none on a central edge, and one on every other."""
    root.relation = "root"
    for node in root.walk():
        if central := node.central_child:
            marks = marked(node, rules)
            for child in node.children:
                if child is central:
                    child.relation = None
                elif child.relation is None or child in marks:
                    child.relation = _relation(node, central, child, tokens, rules)
                    findings.count(UNLABELLED, child.relation == "dep")


def _relation(node: Node, central: Node, child: Node, tokens: list[Token], rules: Rules) -> str:
    for rule in rules.relations:
        if (
            rule.fits(node, child, tokens)
            and matches(rule.head_tag, tokens[node.position - 1].tag)
            and matches(rule.head_category, category_of(central, tokens))
        ):
            return rule.relation
    return "punct" if _is_punctuation(child, tokens) else "dep"
