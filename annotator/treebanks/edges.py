"""What the constituency formats share: edge labels, tags in two parts, and escapes."""

import re

from annotator.trees.hybrid import Node

HEAD = "HD"
"""The label of a central edge. Any other edge carries a dependency relation."""

NONE = "--"

FIRST_PHRASE = 500
"""NEGRA numbers phrases from here, and tools that read TIGER-XML expect the same of its ids."""

# Half of a surrogate pair is no character, so its escape stays as it is written.
_ESCAPE = re.compile(r"\\u(?!d[89a-f])([0-9a-f]{4})")


def edge_label(parent: Node, child: Node) -> str:
    return child.relation or (HEAD if 0 < child.position == parent.position else NONE)


def numbers(root: Node, n_tokens: int) -> dict[Node, int]:
    """A token's position, and for a phrase a number from 500 that is higher than those of its children."""
    nodes = list(root.walk())
    phrases = [node for node in reversed(nodes) if not node.is_leaf]
    found = {node: node.position for node in nodes if node.is_leaf}
    return found | {node: number for number, node in enumerate(phrases, max(FIRST_PHRASE, n_tokens + 1))}


def split_tag(tag: str | None) -> tuple[str | None, str | None]:
    """`subst:sg:nom:m2` as a part of speech and its morphology."""
    pos, _, morphology = (tag or "").partition(":")
    return (pos, morphology) if pos and morphology else (tag, None)


def join_tag(pos: str | None, morphology: str | None) -> str | None:
    return ":".join(filter(None, (pos, morphology))) or None


def escaper(reserved: str) -> re.Pattern[str]:
    """For a format whose fields are separated by white space. `reserved` matches single characters."""
    return re.compile(rf"[\s\x00-\x1f]|\\(?=u[0-9a-f]{{4}})|{reserved}")


def escape(pattern: re.Pattern[str], value: str) -> str:
    r"""Writes as `\u0020` each character that would not read as text. These formats define no escape."""
    return pattern.sub(lambda match: f"\\u{ord(match[0]):04x}", value)


def unescape(value: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value)
