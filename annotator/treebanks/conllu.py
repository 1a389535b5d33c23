"""Reads CoNLL-U and CoNLL-U Plus, with the layers that our own export keeps in MISC."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

import pyarrow as pa

from annotator.errors import UserError
from annotator.treebanks.sentence import Sentence, Token

Scheme = Literal["pdb", "ud"]

COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")

# Comments of our own export: an id in JSON, where `newdoc id` cannot hold it; that a token with no NE is
# outside any entity; and that HEAD and DEPREL follow the PDB scheme.
DOCUMENT_ID = "exact_doc_id"
ENTITY_LAYER = "entity_layer"
PDB_MARK = "# dependency_scheme = pdb\n"

# Relations of the PDB scheme that Universal Dependencies lacks. One of them marks a whole file as PDB.
_PDB_RELATION = re.compile(r"(adjunct|comp)(_\w+)?|obj_\w+|subj|conjunct|pd|refl|mwe")


def read(
    path: str | Path, scheme: Scheme | None = None, faults: list[UserError] | None = None
) -> Iterator[Sentence]:
    """The sentences of a file, which may be compressed.

    `scheme` says which layer HEAD and DEPREL hold. If it is None, the file's relations decide.
    A malformed sentence is an error, unless there is a list of `faults` to put it in.
    """
    try:
        with io.TextIOWrapper(pa.input_stream(str(path)), encoding="utf-8-sig") as file:
            lines = list(file)
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8, which CoNLL-U requires") from error
    except OSError as error:
        raise UserError(f"cannot read {path}: {error}") from error
    sentences = list(parse(lines, str(path), faults=faults))
    tokens = [token for sentence in sentences for token in sentence.tokens]
    if scheme is None and (
        PDB_MARK in lines or any(_PDB_RELATION.fullmatch(token.ud_relation or "") for token in tokens)
    ):
        scheme = "pdb"
    if scheme == "pdb":
        for token in tokens:
            token.head, token.ud_head = token.ud_head, token.head
            token.relation, token.ud_relation = token.ud_relation, token.relation
    # Our export leaves out the label O, so one entity in MISC means that the whole file has that layer.
    if any(token.ne not in (None, "O") for token in tokens) and all(token.ne != "O" for token in tokens):
        for token in tokens:
            token.ne = token.ne or "O"
    return iter(sentences)


def parse(
    lines: Iterable[str], name: str, *, first_line: int = 1, faults: list[UserError] | None = None
) -> Iterator[Sentence]:
    """Sentences from lines, with HEAD and DEPREL taken as Universal Dependencies."""
    columns: tuple[str, ...] = COLUMNS
    document, outside = None, None
    comments: dict[str, str] = {}
    rows: list[tuple[int, list[str]]] = []
    for number, line in enumerate(_ended(lines), first_line):
        if line.startswith("#"):
            key, _, value = (part.strip() for part in line[1:].partition("="))
            comments[key] = _exact_id(value, name, number) if key == DOCUMENT_ID else value
            if key == "global.columns":
                columns = tuple(value.upper().split())
                if not {"ID", "FORM"} <= set(columns):
                    raise UserError(f"{name}, line {number}: global.columns must name ID and FORM")
        elif line.strip():
            rows.append((number, line.rstrip("\r\n\t ").split("\t")))
        elif rows:
            starts_document = "newdoc" in comments or "newdoc id" in comments
            if starts_document:
                document = comments.get(DOCUMENT_ID, comments.get("newdoc id"))
                outside = "O" if ENTITY_LAYER in comments else None
            try:
                tokens = _tokens(rows, columns, name)
            except UserError as fault:
                if faults is None:
                    raise
                faults.append(fault)
            else:
                for token in tokens:
                    token.ne = token.ne or outside
                yield Sentence(
                    tokens,
                    id=comments.get("sent_id", ""),
                    document=document,
                    starts_document=starts_document,
                    starts_paragraph=starts_document or "newpar" in comments or "newpar id" in comments,
                    has_spacing="text" in comments or not all(token.space_after for token in tokens),
                )
            comments, rows = {}, []


def _exact_id(value: str, name: str, number: int) -> str:
    try:
        return str(json.loads(value))
    except ValueError as error:
        raise UserError(f"{name}, line {number}: {DOCUMENT_ID} must be a string in JSON") from error


def _ended(lines: Iterable[str]) -> Iterator[str]:
    yield from lines
    yield ""


def _tokens(rows: list[tuple[int, list[str]]], columns: tuple[str, ...], name: str) -> list[Token]:
    tokens: list[Token] = []
    lines = []
    range_end, range_space = 0, True
    for number, cells in rows:
        try:
            if len(cells) != len(columns):
                raise ValueError(f"expected {len(columns)} columns separated by tabs, found {len(cells)}")
            row = dict(zip(columns, cells, strict=True))
            if "-" in row["ID"]:
                range_end, range_space = int(row["ID"].split("-")[1]), _space_after(_misc(row))
            elif "." not in row["ID"]:
                if int(row["ID"]) != len(tokens) + 1:
                    raise ValueError(f"expected ID {len(tokens) + 1}; is a blank line missing or extra?")
                tokens.append(_token(row))
                lines.append(number)
                if len(tokens) <= range_end:
                    tokens[-1].space_after = range_space and len(tokens) == range_end
        except ValueError as error:
            raise UserError(f"{name}, line {number}: {error}") from error
    for number, token in zip(lines, tokens, strict=True):
        for head in (token.head, token.ud_head):
            if head is not None and not 0 <= head <= len(tokens):
                raise UserError(f"{name}, line {number}: head {head} is outside the sentence")
    # Our export leaves out an empty spine.
    if any(token.spine for token in tokens):
        for token in tokens:
            token.spine = token.spine or ""
    return tokens


def _token(row: dict[str, str]) -> Token:
    if not row["FORM"].strip():
        raise ValueError("the form is empty")
    cells = {column: cell for column, cell in row.items() if cell not in ("_", "")}
    misc = _misc(row)
    # HEAD and DEPREL hold one scheme; MISC may hold the other.
    other_head = misc.get("PdbHead", misc.get("UdHead"))
    attach_to, _, attach_height = misc.get("Attach", "").rpartition(":")
    entity = next((cell for column, cell in cells.items() if column.split(":")[-1] == "NE"), None)
    return Token(
        form=unquote(misc.get("ExactForm", "")) or row["FORM"],
        space_after=_space_after(misc),
        lemma=unquote(misc.get("ExactLemma", ""))
        or cells.get("LEMMA", "_" if row["FORM"] == "_" and "LEMMA" in row else None),
        tag=cells.get("XPOS"),
        upos=cells.get("UPOS"),
        feats=row.get("FEATS") if "UPOS" in cells else cells.get("FEATS"),
        ud_head=int(cells["HEAD"]) if "HEAD" in cells else None,
        ud_relation=cells.get("DEPREL"),
        head=int(other_head) if other_head else None,
        relation=misc.get("PdbRel", misc.get("UdRel")),
        spine=misc.get("Spine"),
        attach_to=attach_to or None,
        attach_height=int(attach_height) if attach_height else None,
        ne=entity or misc.get("NE", "").replace(",", "|") or None,
    )


def _space_after(misc: dict[str, str]) -> bool:
    # UD forbids SpaceAfter=No at a paragraph's end, so our export has another key for it.
    return misc.get("SpaceAfter", misc.get("SpaceAtEnd")) != "No"


def _misc(row: dict[str, str]) -> dict[str, str]:
    pairs = (item.partition("=") for item in row.get("MISC", "_").split("|"))
    return {key: _unescape(value) if "\\" in value else value for key, _, value in pairs}


def _unescape(value: str) -> str:
    return re.sub(r"\\([p\\])", lambda match: "|" if match[1] == "p" else "\\", value)
