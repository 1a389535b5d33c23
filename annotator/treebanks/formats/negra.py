"""NEGRA's export format. Versions 3 and 4 are read, and 4 is written."""

import re
from collections.abc import Iterator
from itertools import pairwise

from annotator.sentences.sentence import Sentence, Token
from annotator.treebanks import phrases
from annotator.treebanks.edges import (
    FIRST_PHRASE,
    HEAD,
    NONE,
    edge_label,
    escape,
    escaper,
    join_tag,
    numbers,
    split_tag,
    unescape,
)
from annotator.treebanks.files import File
from annotator.treebanks.findings import Findings
from annotator.treebanks.formats.base import TREE_LAYERS, TreebankFormat
from annotator.trees.hybrid import Node

HEADER = "#FORMAT 4\n%% word\tlemma\ttag\tmorph\tedge\tparent\n"

MOST_PHRASES = 1000 - FIRST_PHRASE
JOINED = "+"

# `#500` is a phrase, `#EOS` a keyword, and `%%` begins a comment. A lone `#` or `%` is none of these.
_RESERVED = escaper(r"^#(?=\d|[A-Z]{3})|%(?=%)")
_RESERVED_IN_LABEL = escaper(r"%(?=%)|\+")
_PHRASE = re.compile(r"#([5-9]\d\d|\d{4,})")


def read(file: File, findings: Findings) -> Iterator[Sentence]:
    for id_, rows, is_closed in _blocks(file, findings):
        sentence = Sentence(id=id_, has_spacing=False, place=file.place(id_))
        with findings.catching(sentence.place):
            if not is_closed:
                raise ValueError("it has no #EOS")
            findings.count(phrases.SECONDARY, _fill(sentence, rows))
            yield sentence


def _blocks(file: File, findings: Findings) -> Iterator[tuple[str, list[list[str]], bool]]:
    """Each sentence's id and rows, and whether it ends as it should."""
    id_: str | None = None
    rows: list[list[str]] = []
    in_table = False
    for number, line in enumerate(file.lines(), 1):
        content, _, comment = line.partition("%%")
        if not (fields := content.split()):
            continue
        if fields[0] in ("#BOS", "#EOS") and id_ is not None:
            yield id_, rows, fields[0] == "#EOS"
            id_ = None
        elif id_ is not None:
            rows.append(fields)
        elif fields[0] in ("#BOT", "#EOT", "#FORMAT"):
            in_table = fields[0] == "#BOT"
        elif fields[0] != "#BOS" and not in_table:
            findings.add(file.error("this is outside any #BOS ... #EOS", line=number))
        if fields[0] == "#BOS":
            # Our own files number their sentences, and keep each id in the comment.
            own = _value(comment.strip()) if len(fields) == 2 and len(comment.split()) == 1 else None
            id_, rows = own or (fields[1] if fields[1:] else f"on line {number}"), []
    if id_ is not None:
        yield id_, rows, False


def _fill(sentence: Sentence, rows: list[list[str]]) -> int:
    """Returns the number of secondary edges."""
    nodes: list[tuple[str, Node]] = []
    edges: list[tuple[str, str, str | None]] = []
    # Fields after the parent come in pairs, so an odd number means that there is no lemma.
    rows = [[row[0], NONE, *row[1:]] if len(row) % 2 else row for row in rows]
    n_phrases = sum(bool(_PHRASE.fullmatch(row[0])) for row in rows)
    are_joined = n_phrases + sum(row[2].count(JOINED) for row in rows if row[2:]) > MOST_PHRASES
    for row in rows:
        if len(row) < 6:
            raise ValueError(f"the row of {row[0]} has too few fields")
        word, lemma, tag, morphology, edge, parent = row[:6]
        *above, label = tag.split(JOINED) if are_joined else [tag]
        if _PHRASE.fullmatch(word):
            id_, node = word[1:], Node(unescape(label), 0)
        else:
            full_tag = join_tag(_value(label), _value(morphology))
            sentence.tokens.append(Token(unescape(word), lemma=_value(lemma), tag=full_tag))
            id_, node = f"word {len(sentence.tokens)}", Node(None, len(sentence.tokens))
        chain = [
            *((f"{id_}/{depth}", Node(unescape(name), 0)) for depth, name in enumerate(above)),
            (id_, node),
        ]
        nodes += chain
        edges += [(upper, lower, HEAD) for (upper, _), (lower, _) in pairwise(chain)]
        chain[0][1].relation = _value(edge)
        if parent != "0":
            edges.append((parent, chain[0][0], _value(edge)))
    sentence.phrases = phrases.from_edges(nodes, edges)
    return sum(len(row) // 2 - 3 for row in rows)


def _value(field: str) -> str | None:
    return None if field == NONE else unescape(field)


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
    if root.category == phrases.VIRTUAL_ROOT and root not in above:  # It is this format's node 0.
        del number_of[root]
        edges = {child: (child.relation, 0) for child in root.children}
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


NEGRA = TreebankFormat(
    read, (*TREE_LAYERS, "lemma"), write, header=HEADER, suffixes=(".export", ".negra"), rules="tiger"
)
