"""Alpino's XML: an `<alpino_ds>` for each sentence."""

from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from annotator.sentences.sentence import Sentence, Token
from annotator.treebanks import phrases
from annotator.treebanks.edges import HEAD, NONE, edge_label, numbers
from annotator.treebanks.files import File
from annotator.treebanks.findings import Findings
from annotator.treebanks.formats.base import TREE_LAYERS, TreebankFormat
from annotator.treebanks.formats.markup import DECLARATION, elements, escape, required
from annotator.trees.hybrid import Node, yields

HEADER = DECLARATION + "<treebank>\n"
FOOTER = "</treebank>\n"


def read(file: File, findings: Findings) -> Iterator[Sentence]:
    for number, element in enumerate(elements(file, "alpino_ds"), 1):
        text = element.find("{*}sentence")
        id_ = (text is not None and text.get("sentid")) or ""
        if not id_ and element.getparent() is None:
            id_ = Path(file.name).name.partition(".")[0]
        sentence = Sentence(id=id_, has_spacing=False, place=file.place(id_ or number))
        with findings.catching(sentence.place):
            _fill(sentence, element, findings)
            yield sentence


def _fill(sentence: Sentence, document: etree._Element, findings: Findings) -> None:
    top = Node(None, 0)
    nodes = {document: top}
    words: dict[int, tuple[Node, Token]] = {}
    for element in document.iter("{*}node"):
        relation = element.get("rel", NONE)
        node = nodes[element] = Node(element.get("cat", ""), 0, [], None if relation == NONE else relation)
        if element.getparent() not in nodes or (parent := nodes[element.getparent()]).position:
            raise ValueError(f"the node on line {element.sourceline} is not under a phrase")
        parent.children.append(node)
        if "word" in element.attrib:
            begin = required(element, "begin")
            if not begin.isdecimal() or int(begin) in words:
                raise ValueError(f"the word on line {element.sourceline} has a wrong or repeated begin")
            tag = element.get("postag") or element.get("pt") or element.get("pos")
            token = Token(required(element, "word"), lemma=element.get("lemma") or None, tag=tag)
            node.category, node.position = None, int(begin) + 1
            words[int(begin)] = node, token
        elif element.find("{*}node") is not None:
            required(element, "cat")
    for position, begin_at in enumerate(sorted(words), 1):
        node, token = words[begin_at]
        node.position = position
        sentence.tokens.append(token)
    root = phrases.under_one_top(top.children)
    root.relation = None
    findings.count(phrases.EMPTY, phrases.remove_empty(root))
    sentence.phrases = phrases.finished(root)


def write(sentence: Sentence, root: Node, number: int) -> str:
    below, ids = yields(root), numbers(root, len(sentence.tokens))
    lines = ['<alpino_ds version="1.3">']
    stack: list[tuple[Node, str] | None] = [(root, "top")]
    while stack:
        if (item := stack.pop()) is None:
            lines.append("</node>")
            continue
        node, label = item
        values = {"id": ids[node], "begin": below[node][0] - 1, "end": below[node][-1], "cat": node.category}
        values["rel"] = label.lower() if label == HEAD else label
        if node.is_leaf:
            token = sentence.tokens[node.position - 1]
            values |= {"word": token.form, "lemma": token.lemma, "postag": token.tag}
        else:
            stack += [None, *((child, edge_label(node, child)) for child in reversed(node.children))]
        attributes = "".join(
            f' {name}="{escape(str(value))}"' for name, value in values.items() if value is not None
        )
        lines.append(f"<node{attributes}{('/' if node.is_leaf else '')}>")
    text = escape(" ".join(sentence.column("form")))
    lines.append(f'<sentence sentid="{escape(sentence.id)}">{text}</sentence>\n</alpino_ds>\n')
    return "\n".join(lines)


ALPINO = TreebankFormat(
    read,
    (*TREE_LAYERS, "lemma"),
    write,
    header=HEADER,
    footer=FOOTER,
    xml_roots=("alpino_ds", "treebank"),
    rules="alpino",
)
