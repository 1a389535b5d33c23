"""Writes a sentence as CoNLL-U or CoNLL-U Plus, in the way of the export, so that `conllu` reads it back."""

import json
import re
import unicodedata
from dataclasses import replace
from urllib.parse import quote

from annotator.sentences.sentence import Sentence, Token
from annotator.treebanks.formats import conllu
from annotator.trees.entities import OUTSIDE

PLUS_HEADER = f"# global.columns = {' '.join(conllu.COLUMNS)} ANNOTATOR:NE\n"

_REWRITTEN = {
    "global.columns",
    "newdoc",
    "newdoc id",
    "newpar",
    "sent_id",
    "text",
    conllu.SCHEME,
    conllu.ENTITY_LAYER,
}


def write(sentence: Sentence, scheme: str, *, plus: bool = False) -> str:
    """`scheme` says which dependencies fill HEAD and DEPREL. With `plus`, entities have a column."""
    ranges = {first: (last, form) for first, last, form in sentence.multiword}
    lines, text, range_end = [], [], 0
    # Where a token's label is unknown, the others' O must be spelt out.
    implies_outside = not plus and None not in sentence.column("ne")
    for position, token in enumerate(sentence.tokens, 1):
        if position in ranges:
            range_end, form = ranges[position]
            space = sentence.tokens[range_end - 1].space_after
            misc = "_" if space else "SpaceAfter=No"
            lines.append(f"{position}-{range_end}\t{form}" + "\t_" * 7 + f"\t{misc}" + "\t_" * plus)
            text.append(form + " " * space)
        token = replace(token, ne=None) if implies_outside and token.ne == OUTSIDE else token
        cells = _cells(token, scheme, glued=position > range_end and not token.space_after, plus=plus)
        lines.append("\t".join([str(position), *cells]))
        if position > range_end:
            text.append(cells[0] + " " * token.space_after)
    comments = _comments(sentence, scheme, "".join(text).rstrip(" "), implies_outside)
    return "\n".join([*comments, *lines, "\n"])


def _comments(sentence: Sentence, scheme: str, text: str, implies_outside: bool) -> list[str]:
    comments = {}
    if sentence.starts_document:
        comments["newdoc id" if sentence.document else "newdoc"] = sentence.document
    if sentence.starts_paragraph and "newpar id" not in sentence.comments:
        comments["newpar"] = None
    if sentence.id:
        comments["sent_id"] = sentence.id
    if sentence.has_spacing:
        comments["text"] = text
    if sentence.genre:
        comments["genre"] = sentence.genre
    if scheme == "pdb" and not any(token.spine for token in sentence.tokens):
        comments[conllu.SCHEME] = scheme
    if implies_outside:
        comments[conllu.ENTITY_LAYER] = conllu.THIS_SENTENCE
    comments |= {key: value for key, value in sentence.comments.items() if key not in _REWRITTEN}
    if conllu.DOCUMENT_ID in comments:
        comments[conllu.DOCUMENT_ID] = json.dumps(sentence.document)
    return [
        " ".join(f"# {key}{f' = {value}' if value else ''}".splitlines()) for key, value in comments.items()
    ]


def _cells(token: Token, scheme: str, *, glued: bool, plus: bool) -> list[str]:
    arcs = [("Ud", token.ud_head, token.ud_relation), ("Pdb", token.head, token.relation)]
    (_, head, relation), (key, other_head, other_relation) = arcs if scheme == "ud" else reversed(arcs)
    form, lemma = nearest_cell(token.form), token.lemma and nearest_cell(token.lemma)
    is_exact = lemma == token.lemma and (lemma != "_" or form == "_")
    misc = {
        "Attach": token.attach_to and f"{token.attach_to}:{token.attach_height}",
        "ExactForm": None if form == token.form else quote(token.form, safe=""),
        "ExactLemma": None if is_exact else quote(token.lemma or "", safe=""),
        "NE": None if plus or token.ne is None else token.ne.replace("|", ","),
        f"{key}Head": None if other_head is None else str(other_head),
        f"{key}Rel": other_relation,
        "SpaceAfter": "No" if glued else None,
        "Spine": token.spine,
    }
    items = [f"{name}={escape_misc(value)}" for name, value in misc.items() if value]
    labels = [token.upos, token.tag, token.feats, None if head is None else str(head), relation, None]
    labels.append("|".join([*items, token.misc] if token.misc else items))
    labels += [token.ne] * plus
    if any(label and not label.isprintable() and set(label) & set("\t\n\r") for label in labels):
        raise ValueError(f"a label of the token {form} holds a tab or a line break")
    return [form, lemma or "_", *(label or "_" for label in labels)]


def nearest_cell(value: str) -> str:
    """The nearest text that the validator accepts as a form or lemma."""
    if value.isalpha() and unicodedata.is_normalized("NFC", value):
        return value
    value = " ".join(re.sub(r"[\x00-\x08\x0e-\x1b\x7f\ufffd]", "?", value).split()) or "?"
    # A leading mark would combine with the previous segment in `# text`, which must be in NFC.
    return unicodedata.normalize("NFC", "◌" * unicodedata.category(value[0]).startswith("M") + value)


def escape_misc(value: str) -> str:
    return value.replace("\\", "\\\\").replace("|", "\\p")
