"""disco-dop's brackets for discontinuous trees: a tree on each line, with leaves numbered from 0."""

from annotator.treebanks.edges import NONE, edge_label, escape, escaper
from annotator.treebanks.sentence import Sentence
from annotator.trees.hybrid import Node

HEADER = ""
FOOTER = ""

# NLTK takes a backslash before the closing bracket for an escape.
_RESERVED = escaper(r"#(?=[LR]RB[#()])|\\$")
_RESERVED_IN_LABEL = escaper(r"[-()]")
_RESERVED_IN_ID = escaper(r"[()]")


def write(sentence: Sentence, root: Node, number: int) -> str:
    """The sentence's line, with its id after a tab. A label ends with its edge: `NP-subj`, `VP-HD`."""
    parts = []
    stack: list[tuple[Node, str] | None] = [(root, "")]
    while stack:
        item = stack.pop()
        if item is None:
            parts.append(")")
            continue
        node, edge = item
        if node.category is None:
            token = sentence.tokens[node.position - 1]
            word = escape(_RESERVED, token.form).replace("(", "#LRB#").replace(")", "#RRB#")
            parts.append(f" ({_label(token.tag or '_')}{edge} {node.position - 1}={word})")
        else:
            parts.append(f" ({_label(node.category)}{edge}")
            stack.append(None)
            stack.extend((child, _edge(node, child)) for child in reversed(node.children))
    return f"{''.join(parts)[1:]}\t{escape(_RESERVED_IN_ID, sentence.id)}\n"


def _label(value: str) -> str:
    return escape(_RESERVED_IN_LABEL, value)


def _edge(parent: Node, child: Node) -> str:
    label = edge_label(parent, child)
    return "" if label == NONE else f"-{_label(label)}"
