"""A valency dictionary: on each line a lemma, one of its arguments, and that argument's relation."""

import re

from annotator.projection.graphs import case, word_class
from annotator.sentences.sentence import Token
from annotator.treebanks.files import File

Valency = dict[str, dict[str, str]]


def read_valency(file: File) -> Valency:
    valency: Valency = {}
    for number, line in enumerate(file.lines(), 1):
        cells = re.findall(r'[^\s,;"]+', line.partition("#")[0].lower())
        if cells and len(cells) != 3:
            raise file.error(
                "expected a lemma, an argument such as gen or do+gen, and a relation", line=number
            )
        if cells:
            lemma, argument, relation = cells
            if valency.setdefault(lemma, {}).setdefault(argument, relation) != relation:
                raise file.error(f"{lemma} {argument} already has another relation", line=number)
    return valency


def argument_of(position: int, tokens: list[Token]) -> str:
    """A token's case, or else its word class, after the lemma of any preposition or conjunction: `do+gen`."""
    token = tokens[position - 1]
    markers = [other for other in tokens if other.ud_head == position and _is_marker(other)]
    kind = case(token).replace("ins", "inst") or word_class(token)
    return "+".join([*(marker.lemma or marker.form for marker in markers[:1]), kind]).lower()


def _is_marker(token: Token) -> bool:
    return token.upos in ("ADP", "SCONJ") or word_class(token) in ("prep", "comp")
