"""NEGRA's export format, version 4."""

from annotator.treebanks.edges import FIRST_PHRASE, NONE, edge_label, escape, escaper, numbers, split_tag
from annotator.treebanks.sentence import Sentence
from annotator.trees.hybrid import Node

HEADER = "#FORMAT 4\n%% word\tlemma\ttag\tmorph\tedge\tparent\n"
FOOTER = ""

MOST_PHRASES = 1000 - FIRST_PHRASE
JOINED = "+"

# `#500` is a phrase, `#EOS` a keyword, and `%%` begins a comment. A lone `#` or `%` is none of these.
_RESERVED = escaper(r"^#(?=\d|[A-Z]{3})|%(?=%)")
_RESERVED_IN_LABEL = escaper(r"%(?=%)|\+")


def write(sentence: Sentence, root: Node, number: int) -> str:
    """The sentence's block.

    Phrases have the numbers 500 to 999. Where that is too few, each chain of single children becomes one
    node, such as `NP+N+subst`, which treetools' `uncollapse_unary_chains` undoes.
    """
    above: dict[Node, str] = {}
    if sum(not node.is_leaf for node in root.walk()) > MOST_PHRASES:
        root, above = _collapse(root)
    number_of = numbers(root, len(sentence.tokens))
    edges = {root: (root.relation, 0)}
    for node in number_of:
        edges |= {child: (edge_label(node, child), number_of[node]) for child in node.children}
    lines = [f"#BOS {number} %% {_field(sentence.id)}"]
    for node in sorted(number_of, key=number_of.__getitem__):
        if node.is_leaf:
            token = sentence.tokens[node.position - 1]
            word, lemma, (label, morphology) = (
                escape(_RESERVED, token.form),
                token.lemma,
                split_tag(token.tag),
            )
        else:
            word, lemma, label, morphology = f"#{number_of[node]}", None, node.category, None
        edge, parent = edges[node]
        tag = above.get(node, "") + _label(label)
        lines.append(f"{word}\t{_field(lemma)}\t{tag}\t{_field(morphology)}\t{_field(edge)}\t{parent}")
    lines.append(f"#EOS {number}\n")
    return "\n".join(lines)


def _field(value: str | None) -> str:
    if value == NONE:
        return r"\u002d-"
    return escape(_RESERVED, value) if value else NONE


def _label(value: str | None) -> str:
    return escape(_RESERVED_IN_LABEL, value or NONE)


def _collapse(root: Node) -> tuple[Node, dict[Node, str]]:
    """A copy with no single children, and for each of its nodes the categories that stood above it."""
    copies: dict[Node, Node] = {}
    above: dict[Node, str] = {}
    for node in reversed(list(root.walk())):
        if len(node.children) == 1:
            copy = copies[node.children[0]]
            copy.relation = node.relation
            above[copy] = _label(node.category) + JOINED + above.get(copy, "")
        else:
            copy = Node(
                node.category, node.position, [copies[child] for child in node.children], node.relation
            )
        copies[node] = copy
    return copies[root], above
