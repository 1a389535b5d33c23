"""Writes sentences as CoNLL-U or CoNLL-U Plus, with the comments and ranges that they were read with."""

import json
from functools import partial

import pyarrow as pa

from annotator.layers import COLUMNS
from annotator.plumbing.strings import join
from annotator.sentences.sentence import Sentence
from annotator.sentences.table import label_rows
from annotator.treebanks.findings import Findings
from annotator.treebanks.formats import conllu
from annotator.treebanks.formats.base import TreebankFormat
from annotator.treebanks.formats.conllu.lines import cells, word_lines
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


def write(sentences: list[Sentence], scheme: str, findings: Findings, *, plus: bool = False) -> list[str]:
    """The text of each sentence that can be written. With `plus`, entities have a column."""
    rows = label_rows(sentences)
    forms = cells(rows["token"])
    tokens = [token for sentence in sentences for token in sentence.tokens]
    # Where a token's label is unknown, the others' O must be spelt out.
    implied = [not plus and None not in sentence.column("ne") for sentence in sentences]
    entities = [
        None if plus or (implies_outside and token.ne == OUTSIDE) else token.ne
        for sentence, implies_outside in zip(sentences, implied, strict=True)
        for token in sentence.tokens
    ]
    lines = word_lines(
        rows,
        forms,
        scheme,
        entities=pa.array(entities, pa.string()),
        spacing=pa.array([item for sentence in sentences for item in _spacing(sentence)], pa.string()),
        other=pa.array([f"{token.misc}|" if token.misc else None for token in tokens], pa.string()),
        end=join("\t", rows["ne"].fill_null("_")) if plus else "",
    )
    words = zip(forms.to_pylist(), lines.to_pylist(), strict=True)
    texts = []
    for sentence, implies_outside in zip(sentences, implied, strict=True):
        own = [next(words) for _ in sentence.tokens]
        with findings.catching(sentence.place):
            text, body = _with_ranges(sentence, own, n_columns=len(conllu.COLUMNS) + (1 if plus else 0))
            texts.append("\n".join([*_comments(sentence, scheme, text, implies_outside), *body, "\n"]))
    return texts


def _spacing(sentence: Sentence) -> list[str | None]:
    """A range's line tells the spacing of its words."""
    in_range = {position for first, last, _ in sentence.multiword for position in range(first, last + 1)}
    return [
        None if token.space_after or position in in_range else "SpaceAfter=No|"
        for position, token in enumerate(sentence.tokens, 1)
    ]


def _with_ranges(sentence: Sentence, words: list[tuple[str, str]], n_columns: int) -> tuple[str, list[str]]:
    """The sentence's text and its lines, from each word's form and line."""
    ranges = {first: (last, form) for first, last, form in sentence.multiword}
    lines, text, range_end = [], "", 0
    for position, (token, (form, line)) in enumerate(zip(sentence.tokens, words, strict=True), 1):
        if line.count("\t") != n_columns - 1 or "\n" in line or "\r" in line:
            raise ValueError(f"a label of the token {form} holds a tab or a line break")
        if position in ranges:
            range_end, whole = ranges[position]
            row = [f"{position}-{range_end}", whole, *["_"] * (n_columns - 2)]
            if sentence.tokens[range_end - 1].space_after:
                text += whole + " "
            else:
                text += whole
                row[conllu.COLUMNS.index("MISC")] = "SpaceAfter=No"
            lines.append("\t".join(row))
        elif position > range_end:
            text += form + " " if token.space_after else form
        lines.append(line)
    return text.rstrip(" "), lines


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


CONLLU = TreebankFormat(conllu.read, tuple(COLUMNS), write_tokens=write, suffixes=(".conllu",))
CONLLU_PLUS = TreebankFormat(
    conllu.read,
    tuple(COLUMNS),
    write_tokens=partial(write, plus=True),
    header=PLUS_HEADER,
    suffixes=(".conllup",),
)
