"""TIGER-XML."""

from annotator.treebanks.edges import NONE, edge_label, numbers, split_tag
from annotator.treebanks.markup import DECLARATION, escape
from annotator.treebanks.sentence import Sentence
from annotator.trees.hybrid import Node

HEADER = DECLARATION + '<corpus id="corpus">\n<body>\n'
FOOTER = "</body>\n</corpus>\n"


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
