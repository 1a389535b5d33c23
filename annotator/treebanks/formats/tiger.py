"""TIGER-XML."""

from collections.abc import Iterator

from lxml import etree

from annotator.sentences.sentence import Sentence, Token
from annotator.treebanks import phrases
from annotator.treebanks.edges import NONE, edge_label, join_tag, numbers, split_tag
from annotator.treebanks.files import File
from annotator.treebanks.findings import Findings
from annotator.treebanks.formats.base import TREE_LAYERS, TreebankFormat
from annotator.treebanks.formats.markup import DECLARATION, elements, escape, required
from annotator.trees.hybrid import Node

HEADER = DECLARATION + '<corpus id="corpus">\n<body>\n'
FOOTER = "</body>\n</corpus>\n"


def read(file: File, findings: Findings) -> Iterator[Sentence]:
    for number, element in enumerate(elements(file, "s"), 1):
        id_ = element.get("name") or element.get("id", "")
        sentence = Sentence(id=id_, has_spacing=False, place=file.place(id_ or number))
        with findings.catching(sentence.place):
            _fill(sentence, element)
            findings.count(phrases.SECONDARY, len(element.findall(".//{*}secedge")))
            yield sentence


def _fill(sentence: Sentence, element: etree._Element) -> None:
    nodes: list[tuple[str, Node]] = []
    edges = []
    for position, terminal in enumerate(element.iter("{*}t"), 1):
        tag = join_tag(_value(terminal, "pos"), _value(terminal, "morph"))
        sentence.tokens.append(Token(required(terminal, "word"), lemma=_value(terminal, "lemma"), tag=tag))
        nodes.append((required(terminal, "id"), Node(None, position)))
    for phrase in element.iter("{*}nt"):
        id_ = required(phrase, "id")
        nodes.append((id_, Node(required(phrase, "cat"), 0)))
        edges += [(id_, required(edge, "idref"), _value(edge, "label")) for edge in phrase.iter("{*}edge")]
    sentence.phrases = phrases.from_edges(nodes, edges)


def _value(element: etree._Element, attribute: str) -> str | None:
    value: str = element.get(attribute, NONE)
    return None if value in (NONE, "") else value


def write(sentence: Sentence, root: Node, number: int) -> str:
    """The sentence's `<s>`. An XML id cannot hold just any text, so the sentence's own id goes in `name`."""
    ids = {node: f"s{number}_{own}" for node, own in numbers(root, len(sentence.tokens)).items()}
    lines = [f'<s id="s{number}" name="{escape(sentence.id)}">', f'<graph root="{ids[root]}">', "<terminals>"]
    for position, token in enumerate(sentence.tokens, 1):
        word, lemma, pos, morph = (
            escape(part or NONE) for part in (token.form, token.lemma, *split_tag(token.tag))
        )
        lines.append(
            f'<t id="s{number}_{position}" word="{word}" lemma="{lemma}" pos="{pos}" morph="{morph}"/>'
        )
    lines += ["</terminals>", "<nonterminals>"]
    for node, id_ in ids.items():
        if node.category is not None:
            edges = "".join(
                f'<edge label="{escape(edge_label(node, child))}" idref="{ids[child]}"/>'
                for child in node.children
            )
            lines.append(f'<nt id="{id_}" cat="{escape(node.category)}">{edges}</nt>')
    lines += ["</nonterminals>", "</graph>", "</s>\n"]
    return "\n".join(lines)


TIGER = TreebankFormat(
    read,
    (*TREE_LAYERS, "lemma"),
    write,
    header=HEADER,
    footer=FOOTER,
    xml_roots=("corpus", "subcorpus"),
    rules="tiger",
)
