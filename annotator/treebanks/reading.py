"""Reads a treebank in any format into sentences."""

import re
from pathlib import Path
from typing import Literal

from annotator.errors import UserError
from annotator.sentences.sentence import Sentence
from annotator.treebanks.files import File, files_of
from annotator.treebanks.findings import Findings
from annotator.treebanks.formats import conllu, nkjp
from annotator.treebanks.formats.base import find_format, format_of
from annotator.treebanks.heads import add_heads
from annotator.treebanks.rules import Rules, read_rules
from annotator.trees.entities import OUTSIDE, to_iob2

Scheme = Literal["pdb", "ud"]

PASSED_OVER = "files of other kinds passed over"

# Relations that one scheme has and the other lacks. `mwe` is in PDB, and was in version 1 of UD.
_RELATIONS: dict[Scheme, re.Pattern[str]] = {
    "pdb": re.compile(r"(adjunct|comp)(_\w+)?|obj_\w+|subj|conjunct|pd|refl|aglt|ne|abbrev_punct"),
    "ud": re.compile(
        r"(nsubj|csubj|dobj|iobj|obl|[an]mod|advmod|nummod|acl|advcl"
        r"|[cx]comp|case|cc|conj|cop|det|expl|mark)(:.*)?"
    ),
}
_FAMILY = {"conllup": "conllu"}


def read_treebank(
    path: str | Path,
    *,
    format_: str | None = None,
    scheme: Scheme | None = None,
    rules: str | Path | None = None,
    heuristic: str | None = None,
    findings: Findings | None = None,
) -> list[Sentence]:
    """The sentences of a file, folder or archive, with any constituency tree as a hybrid tree's columns.

    A malformed sentence is an error, unless there are `findings` to put it in.
    """
    findings = findings or Findings(strict=True)
    sentences, format_ = read_as_is(Path(path), format_, scheme, findings)
    return add_heads(sentences, rules_for(format_, rules), heuristic, findings)


def rules_for(format_: str, chosen: str | Path | None) -> Rules:
    name = chosen or find_format(format_).rules
    return read_rules(name) if name else Rules()


def read_as_is(
    path: Path, format_: str | None, scheme: Scheme | None, findings: Findings, encoding: str = "utf-8-sig"
) -> tuple[list[Sentence], str]:
    """The sentences, with `phrases` for a constituency tree, and the name of their format.

    `scheme` says which layer HEAD and DEPREL hold. If it is None, the relations decide.
    """
    sentences = []
    with files_of(path, encoding) as files:
        is_one_file = [file.name for file in files] == [str(path)]
        chosen, format_ = (
            _choose(files, format_, path, findings) if not is_one_file else _one(files[0], format_)
        )
        for file in chosen:
            try:
                for sentence in find_format(format_).read(file, findings):
                    sentence.genre = sentence.genre or (file.folder if format_ != "tei" else "")
                    with findings.catching(sentence.place):
                        _settle_entities(sentence)
                        sentences.append(sentence)
            except UserError as fault:
                findings.add(fault)
    if not sentences:
        raise findings.faults[-1] if findings.faults else UserError(f"{path} holds no sentence in {format_}")
    if len({sentence.genre for sentence in sentences}) == 1:
        for sentence in sentences:
            sentence.genre = sentence.comments.get("genre", "")
    if format_.startswith("conll"):
        _settle_scheme(sentences, scheme, path)
        _settle_outside(sentences)
    return sentences, format_


def _one(file: File, format_: str | None) -> tuple[list[File], str]:
    format_ = format_ or format_of(file) or "conllu"
    return [(file.beside(nkjp.MORPHOSYNTAX) if format_ == "tei" else None) or file], format_


def _choose(files: list[File], wanted: str | None, path: Path, findings: Findings) -> tuple[list[File], str]:
    """The files of a folder that are the treebank's. It may also hold a licence, a schema and the like."""
    if wanted in (None, "tei") and (
        texts := [file for file in files if file.path.name.startswith(nkjp.MORPHOSYNTAX)]
    ):
        return texts, "tei"
    by_format: dict[str | None, list[File]] = {}
    for file in files:
        try:
            name = format_of(file)
        except UserError as fault:
            findings.add(fault)
        else:
            by_format.setdefault(_FAMILY.get(name or "", name), []).append(file)
    known = [name for name in by_format if name]
    if not wanted and len(known) != 1:
        found = f"files in {' and '.join(known)}" if known else "no file whose name tells its format"
        raise UserError(f"{path} holds {found}: name the format")
    format_ = wanted or known[0]
    chosen = by_format.get(_FAMILY.get(format_, format_)) or [
        file for own in by_format.values() for file in own
    ]
    for file in set(files) - set(chosen):
        findings.count(f"{PASSED_OVER} (*{file.suffix})")
    return chosen, format_


def _settle_entities(sentence: Sentence) -> None:
    if any(token.ne not in (None, OUTSIDE) for token in sentence.tokens):
        for token, label in zip(sentence.tokens, to_iob2(sentence.column("ne")), strict=True):
            token.ne = label


def _settle_scheme(sentences: list[Sentence], scheme: Scheme | None, path: Path) -> None:
    """Moves HEAD and DEPREL to the PDB layer, if they are of that scheme."""
    tokens = [token for sentence in sentences for token in sentence.tokens]
    if scheme is None and (
        any(sentence.comments.get(conllu.SCHEME) == "pdb" for sentence in sentences)
        # Spines hang on `head`, whatever the relations are called.
        or (any(token.spine for token in tokens) and all(token.head is None for token in tokens))
    ):
        scheme = "pdb"
    if (scheme or scheme_of(sentences, path)) == "pdb":
        for token in tokens:
            token.head, token.ud_head = token.ud_head, token.head
            token.relation, token.ud_relation = token.ud_relation, token.relation


def _leaning(relation: str) -> int:
    """1 for a relation of the PDB scheme alone, -1 for one of UD alone, and otherwise 0."""
    if _RELATIONS["pdb"].fullmatch(relation):
        return 0 if _RELATIONS["ud"].fullmatch(relation) else 1
    return -1 if _RELATIONS["ud"].fullmatch(relation) else 0


def scheme_of(sentences: list[Sentence], path: Path) -> Scheme:
    """That of most sentences, so that a few stray relations decide nothing."""
    relations = {token.ud_relation for sentence in sentences for token in sentence.tokens}
    leanings = {relation: _leaning(relation or "") for relation in relations}
    balances = [sum(leanings[token.ud_relation] for token in sentence.tokens) for sentence in sentences]
    n_pdb, n_ud = sum(balance > 0 for balance in balances), sum(balance < 0 for balance in balances)
    if min(n_pdb, n_ud) > max((n_pdb + n_ud) / 10, 3):
        raise UserError(
            f"{path} has {n_pdb:,} sentences with relations of the PDB scheme and {n_ud:,} with those of UD: "
            "keep the two in separate treebanks, or name the scheme (--scheme, or `scheme` in a job file)"
        )
    return "pdb" if n_pdb > n_ud else "ud"


def _settle_outside(sentences: list[Sentence]) -> None:
    """A file may leave out the label O. Then one entity means that the whole file has that layer."""
    tokens = [token for sentence in sentences for token in sentence.tokens]
    labels = {token.ne for token in tokens}
    if labels - {None} and OUTSIDE not in labels:
        for token in tokens:
            token.ne = token.ne or OUTSIDE
