"""Trees in brackets: the Penn Treebank's, and disco-dop's, whose leaves are numbered from 0."""

import re
from collections.abc import Iterator

from annotator.sentences.sentence import Sentence, Token
from annotator.treebanks import phrases
from annotator.treebanks.edges import NONE, edge_label, escape, escaper, unescape
from annotator.treebanks.files import File
from annotator.treebanks.findings import Findings
from annotator.treebanks.formats.base import TREE_LAYERS, TreebankFormat
from annotator.trees.hybrid import Node

# NLTK takes a backslash before the closing bracket for an escape.
_RESERVED = escaper(r"#(?=[LR]RB[#()])|\\$")
_RESERVED_IN_PENN = escaper(r"-(?=[LR]RB[-()])|\\$")
_RESERVED_IN_LABEL = escaper(r"[-=()]")
_RESERVED_IN_ID = escaper(r"[()]")

_ITEM = re.compile(r"[()]|[^()\s]+")
# `NP-SBJ-1` is a category, an edge label and the index of a trace. `-LRB-` is a category.
_LABEL = re.compile(r"(-[^-]+-|.[^-=]*)(?:-(.*?\D.*?))??(?:[-=]\d+)*")
_TRACE = "-NONE-"


def read_penn(file: File, findings: Findings) -> Iterator[Sentence]:
    return _read(file, findings, numbered=False)


def read_discbracket(file: File, findings: Findings) -> Iterator[Sentence]:
    return _read(file, findings, numbered=True)


def _read(file: File, findings: Findings, *, numbered: bool) -> Iterator[Sentence]:
    for number, (line, items, id_) in enumerate(_trees(file), 1):
        place = f"{file.place(id_ or number)}, line {line}"
        sentence = Sentence(id=id_, has_spacing=False, place=place)
        with findings.catching(place):
            _fill(sentence, items, numbered, findings)
            yield sentence


def _trees(file: File) -> Iterator[tuple[int, list[str], str]]:
    """Each tree's first line, its items, and the id after it on its last line.

    A bracket in the first column, after any indented lines, begins a tree. So one with a bracket missing
    does not swallow the rest of the file.
    """
    items: list[str] = []
    first = depth = 0
    for number, line in enumerate(file.lines(), 1):
        if items and line.startswith("(") and items[-1] == ")":
            yield first, items, ""
            items, depth = [], 0
        if not items and line.lstrip().startswith(("*x*", "%%", ";;")):
            continue
        for match in _ITEM.finditer(line):
            first = first if items else number
            items.append(match[0])
            depth += {"(": 1, ")": -1}.get(match[0], 0)
            rest = line[match.end() :].strip() if depth <= 0 else "("
            if depth <= 0 and not rest.startswith(")"):
                is_id = items[0] == "(" and "(" not in rest
                yield first, items, unescape(rest) if is_id else ""
                items, depth = [], 0
                if "(" not in rest:
                    break
    if items:
        yield first, items, ""


def _fill(sentence: Sentence, items: list[str], numbered: bool, findings: Findings) -> None:
    if items[0] != "(" or items.count("(") != items.count(")"):
        raise ValueError(
            "its brackets do not balance" if items[0] == "(" else f"{items[0]} is outside a tree"
        )
    tokens: dict[int, Token] = {}
    stack = [Node(None, 0)]
    for before, item, after in zip(["", *items], items, [*items[1:], ""], strict=False):
        if not stack[1:] and before:
            raise ValueError("its brackets do not balance")
        node = stack[-1]
        if item == "(":
            stack.append(Node(phrases.VIRTUAL_ROOT, 0))
            node.children.append(stack[-1])
        elif item == ")":
            stack.pop()
        elif before == "(":
            label = _LABEL.fullmatch(item)
            node.category = unescape(label[1] if label else item)
            node.relation = unescape(label[2]) if label and label[2] else None
        elif after != ")" or node.children:
            raise ValueError(f"the word {item} does not stand alone under its tag")
        elif node.category != _TRACE:
            position, word = _leaf(item, len(tokens) + 1, numbered)
            if position in tokens:
                raise ValueError(f"two leaves have the number {position - 1}")
            tokens[position] = Token(word, tag=None if node.category == "_" else node.category)
            node.category, node.position = None, position
    if missing := set(range(1, len(tokens) + 1)) - tokens.keys():
        raise ValueError(f"no leaf has the number {min(missing) - 1}; leaves count from 0")
    root = phrases.under_one_top(stack[0].children)
    findings.count(phrases.EMPTY, phrases.remove_empty(root))
    sentence.tokens = [tokens[position] for position in sorted(tokens)]
    sentence.phrases = phrases.finished(root)


def _leaf(item: str, position: int, numbered: bool) -> tuple[int, str]:
    mark = "#" if numbered else "-"
    if numbered:
        if not (match := re.fullmatch(r"(\d+)=(.+)", item)):
            raise ValueError(f"the leaf {item} is not a number and a word, as in 0=Kot")
        position, item = int(match[1]) + 1, match[2]
    return position, unescape(re.sub(f"{mark}([LR])RB{mark}", lambda found: "()"[found[1] == "R"], item))


def write_discbracket(sentence: Sentence, root: Node, number: int) -> str:
    """The sentence's line, with its id after a tab. A label ends with its edge: `NP-subj`, `VP-HD`."""
    words = [
        f"{index}=" + escape(_RESERVED, token.form).replace("(", "#LRB#").replace(")", "#RRB#")
        for index, token in enumerate(sentence.tokens)
    ]
    return f"{_brackets(sentence, root, words)}\t{escape(_RESERVED_IN_ID, sentence.id)}\n"


def write_penn(sentence: Sentence, root: Node, number: int) -> str:
    if not phrases.is_continuous(root):
        raise ValueError("Penn brackets cannot hold a discontinuous tree, and discbracket can")
    words = [
        escape(_RESERVED_IN_PENN, token.form).replace("(", "-LRB-").replace(")", "-RRB-")
        for token in sentence.tokens
    ]
    return _brackets(sentence, root, words) + "\n"


def _brackets(sentence: Sentence, root: Node, words: list[str]) -> str:
    parts = []
    stack: list[tuple[Node, str] | None] = [(root, "")]
    while stack:
        item = stack.pop()
        if item is None:
            parts.append(")")
            continue
        node, edge = item
        if node.category is None:
            tag = sentence.tokens[node.position - 1].tag
            parts.append(f" ({_label(tag or '_')}{edge} {words[node.position - 1]})")
        else:
            parts.append(f" ({_label(node.category)}{edge}")
            stack.append(None)
            stack.extend((child, _edge(node, child)) for child in reversed(node.children))
    return "".join(parts)[1:]


def _label(value: str) -> str:
    return value if value in ("-LRB-", "-RRB-") else escape(_RESERVED_IN_LABEL, value)


def _edge(parent: Node, child: Node) -> str:
    label = edge_label(parent, child)
    return "" if label == NONE else f"-{_label(label)}"


DISCBRACKET = TreebankFormat(
    read_discbracket, TREE_LAYERS, write_discbracket, suffixes=(".discbracket", ".dbr")
)
PENN = TreebankFormat(read_penn, TREE_LAYERS, write_penn, suffixes=(".mrg", ".ptb", ".penn"))
