"""The plainer formats with a token on each line: CoNLL-X, and a word with its entity label."""

from collections.abc import Iterator

from annotator.sentences.sentence import Sentence, Token
from annotator.treebanks.edges import join_tag
from annotator.treebanks.files import File
from annotator.treebanks.findings import Findings
from annotator.treebanks.formats.base import TreebankFormat, one_by_one
from annotator.treebanks.formats.blocks import blocks

_UPOS = {
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN", "PUNCT"),
    *("SCONJ", "SYM", "VERB", "X"),
}
_DOCUMENT = "-DOCSTART-"


def _rows(file: File) -> Iterator[tuple[Sentence, list[list[str]]]]:
    """Cells are separated by tabs or, on a line with none, by spaces."""
    n_sentences = 0
    for block in blocks(file.lines()):
        rows = [
            [cell.strip() for cell in line.strip().split("\t" if "\t" in line else None)] for _, line in block
        ]
        if rows[0][0] != _DOCUMENT:
            n_sentences += 1
        yield Sentence(has_spacing=False, place=f"{file.place(n_sentences)}, line {block[0][0]}"), rows


def read_conllx(file: File, findings: Findings) -> Iterator[Sentence]:
    """HEAD and DEPREL are taken as Universal Dependencies, as `conllu.parse` takes them."""
    for sentence, rows in _rows(file):
        rows = [row for row in rows if not row[0].startswith("#")]
        with findings.catching(sentence.place):
            sentence.tokens = [_token(row, position, len(rows)) for position, row in enumerate(rows, 1)]
            if rows:
                yield sentence


def _token(row: list[str], position: int, length: int) -> Token:
    if not 8 <= len(row) <= 10:
        raise ValueError(f"token {position} has {len(row)} columns, and CoNLL-X has ten")
    if row[0] != str(position):
        raise ValueError(f"expected ID {position}, not {row[0]}; is a blank line missing or extra?")
    lemma, coarse, tag, features, head, relation = (None if cell in ("_", "") else cell for cell in row[2:8])
    if head and not (head.isdecimal() and int(head) <= length):
        raise ValueError(f"the head of token {position}, {head}, is outside the sentence")
    token = Token(row[1], lemma=lemma, tag=tag, ud_head=int(head) if head else None, ud_relation=relation)
    if coarse in _UPOS:
        token.upos, token.feats = coarse, "_"
    else:
        token.tag = tag or coarse
    if features and "=" in features:
        token.feats = features
    elif features and ":" not in (token.tag or ""):  # As in Składnica: `subst` and `sg|nom|f`.
        token.tag = join_tag(token.tag, features.replace("|", ":"))
    return token


def write_conllx(sentence: Sentence, scheme: str) -> str:
    lines = []
    for position, token in enumerate(sentence.tokens, 1):
        word_class, *values = (token.tag or "").split(":")
        arc = (token.ud_head, token.ud_relation) if scheme == "ud" else (token.head, token.relation)
        features = token.feats or "|".join(values)
        cells = (
            position,
            token.form,
            token.lemma,
            token.upos or word_class,
            token.tag,
            features,
            *arc,
            "",
            "",
        )
        lines.append("\t".join(map(_cell, cells)) + "\n")
    return "".join(lines) + "\n"


def read_iob(file: File, findings: Findings) -> Iterator[Sentence]:
    """The word is in the first column and its label in the last, as in CoNLL 2002 and 2003."""
    starts_document = False
    for sentence, rows in _rows(file):
        if rows[0][0] == _DOCUMENT:
            starts_document, rows = True, rows[1:]
        with findings.catching(sentence.place):
            for row in rows:
                if len(row) < 2:
                    raise ValueError(f"{row[0]} has no label after a tab or a space")
                sentence.tokens.append(Token(row[0], ne=None if row[-1] == "_" else row[-1]))
            if rows:
                sentence.starts_document = sentence.starts_paragraph = starts_document
                starts_document = False
                yield sentence


def write_iob(sentence: Sentence) -> str:
    lines = "".join(f"{_cell(token.form)}\t{_cell(token.ne)}\n" for token in sentence.tokens)
    return (f"{_DOCUMENT}\tO\n\n" if sentence.starts_document else "") + lines + "\n"


def _cell(value: object) -> str:
    text = "" if value is None else str(value)
    if set(text) & set("\t\n\r"):
        raise ValueError(f"a column cannot hold the tab or line break in {text!r}")
    return text or "_"


CONLL_X = TreebankFormat(
    read_conllx,
    ("lemma", "tag", "upos", "feats", "dependencies", "ud"),
    write_tokens=one_by_one(write_conllx),
    has_one_scheme=True,
    suffixes=(".conll", ".conllx"),
)
IOB = TreebankFormat(
    read_iob,
    ("entities",),
    write_tokens=one_by_one(lambda sentence, _: write_iob(sentence)),
    suffixes=(".iob", ".iob2", ".bio", ".bioes", ".bilou"),
)
