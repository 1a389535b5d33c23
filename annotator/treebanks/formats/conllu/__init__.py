"""CoNLL-U and CoNLL-U Plus, with our other layers in MISC. This reads them, and `writer` writes them."""

import json
import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from annotator.errors import UserError
from annotator.sentences.sentence import Sentence, Token
from annotator.treebanks.files import File
from annotator.treebanks.findings import Findings
from annotator.treebanks.formats.blocks import blocks

COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")

# Comments of our own export: an id in JSON, where `newdoc id` cannot hold it; that a token with no NE is
# outside any entity; and that HEAD and DEPREL follow the PDB scheme.
DOCUMENT_ID = "exact_doc_id"
ENTITY_LAYER = "entity_layer"
SCHEME = "dependency_scheme"
THIS_SENTENCE = "sentence"
"""As the value of ENTITY_LAYER. With any other, at `newdoc`, the comment holds for the whole document."""
PDB_MARK = f"# {SCHEME} = pdb\n"
BASE_FORMS = "NameBase"
"""A key of MISC. It is not read back, as it follows from the other layers."""

ENHANCED = "tokens lost their enhanced dependencies, or were empty nodes"

# The keys of MISC that become a token's fields.
_OWN_KEYS = {
    *("SpaceAfter", "SpaceAtEnd", "ExactForm", "ExactLemma", "PdbHead", "PdbRel", "UdHead", "UdRel"),
    *("Spine", "Attach", "NE", "Normal", BASE_FORMS),
}


def read(file: File, findings: Findings) -> Iterator[Sentence]:
    return parse(file.lines(), file.name, findings=findings)


def parse(
    lines: Iterable[str],
    name: str,
    *,
    first_line: int = 1,
    findings: Findings | None = None,
    check_misc_heads: bool = True,
) -> Iterator[Sentence]:
    """Sentences from lines, with HEAD and DEPREL taken as Universal Dependencies.

    After segments were split or joined by hand, the heads in MISC are stale, and are best not checked.
    """
    findings = findings or Findings(strict=True)
    columns: tuple[str, ...] = COLUMNS
    document, outside = None, None
    comments: dict[str, str] = {}
    for block in blocks(lines, first_line):
        rows = []
        for number, line in block:
            # With no ID before it, a form may begin with #.
            if not line.startswith("#") or (columns[0] != "ID" and "\t" in line.strip()):
                rows.append((number, line.rstrip("\r\n\t ").split("\t")))
                continue
            key, _, value = (part.strip() for part in line[1:].partition("="))
            comments[key] = _exact_id(value, name, number) if key == DOCUMENT_ID else value
            if key == "global.columns":
                columns = tuple(value.upper().split())
                if "FORM" not in columns:
                    raise UserError(f"{name}, line {number}: global.columns must name FORM")
        if rows:
            starts_document = "newdoc" in comments or "newdoc id" in comments
            if starts_document:
                document = comments.get(DOCUMENT_ID, comments.get("newdoc id"))
                outside = "O" if comments.get(ENTITY_LAYER, THIS_SENTENCE) != THIS_SENTENCE else None
            try:
                tokens, multiword = _tokens(rows, columns, name, findings, check_misc_heads)
            except UserError as fault:
                findings.add(fault)
            else:
                for token in tokens:
                    token.ne = token.ne or ("O" if ENTITY_LAYER in comments else outside)
                yield Sentence(
                    tokens,
                    id=comments.get("sent_id", ""),
                    document=document,
                    starts_document=starts_document,
                    starts_paragraph=starts_document or "newpar" in comments or "newpar id" in comments,
                    has_spacing="text" in comments or not all(token.space_after for token in tokens),
                    multiword=multiword,
                    comments=comments,
                    genre=comments.get("genre", ""),
                    place=f"{name}, line {rows[0][0]}",
                )
            comments = {}


def _exact_id(value: str, name: str, number: int) -> str:
    try:
        return str(json.loads(value))
    except (ValueError, RecursionError) as error:
        raise UserError(f"{name}, line {number}: {DOCUMENT_ID} must be a string in JSON") from error


def _tokens(
    rows: list[tuple[int, list[str]]],
    columns: tuple[str, ...],
    name: str,
    findings: Findings,
    check_misc_heads: bool,
) -> tuple[list[Token], tuple[tuple[int, int, str], ...]]:
    tokens: list[Token] = []
    lines, multiword = [], []
    range_end, range_space = 0, True
    for number, cells in rows:
        try:
            if len(cells) != len(columns):
                raise ValueError(f"expected {len(columns)} columns separated by tabs, found {len(cells)}")
            row = dict(zip(columns, cells, strict=True))
            id_ = row.get("ID") or str(len(tokens) + 1)
            if row.get("DEPS", "_") != "_":
                findings.count(ENHANCED)
            if "-" in id_:
                if not range_end <= len(tokens) < (last := int(id_.split("-")[1])):
                    raise ValueError(f"the range {id_} is out of place; is a blank line missing or extra?")
                range_end, range_space = last, _space_after(_misc(row))
                multiword.append((len(tokens) + 1, range_end, row["FORM"]))
            elif "." not in id_:
                if int(id_) != len(tokens) + 1:
                    raise ValueError(f"expected ID {len(tokens) + 1}; is a blank line missing or extra?")
                tokens.append(_token(row))
                lines.append(number)
                if len(tokens) <= range_end:
                    tokens[-1].space_after = range_space and len(tokens) == range_end
        except ValueError as error:
            raise UserError(f"{name}, line {number}: {error}") from error
    if not tokens or range_end > len(tokens):
        raise UserError(f"{name}, line {rows[0][0]}: the sentence ends before its words do")
    for number, token in zip(lines, tokens, strict=True):
        for head in (token.head if check_misc_heads else None, token.ud_head):
            if head is not None and not 0 <= head <= len(tokens):
                raise UserError(f"{name}, line {number}: head {head} is outside the sentence")
    # Our export leaves out an empty spine.
    if any(token.spine for token in tokens):
        for token in tokens:
            token.spine = token.spine or ""
    return tokens, tuple(multiword)


def _token(row: dict[str, str]) -> Token:
    if not row["FORM"].strip():
        raise ValueError("the form is empty")
    cells = {column: cell for column, cell in row.items() if cell not in ("_", "")}
    misc = _misc(row)
    # HEAD and DEPREL hold one scheme; MISC may hold the other.
    other_head = misc.get("PdbHead", misc.get("UdHead"))
    attach_to, _, attach_height = misc.get("Attach", "").rpartition(":")
    entity = next((cell for column, cell in cells.items() if column.split(":")[-1] in ("NE", "NER")), None)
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
        normal=unquote(misc.get("Normal", "")) or None,
        misc="" if misc.keys() <= _OWN_KEYS else _other_items(row["MISC"]),
    )


def _other_items(misc: str) -> str:
    return "|".join(item for item in misc.split("|") if item.partition("=")[0] not in _OWN_KEYS)


def _space_after(misc: dict[str, str]) -> bool:
    # UD forbids SpaceAfter=No at a paragraph's end, so our export has another key for it.
    return misc.get("SpaceAfter", misc.get("SpaceAtEnd")) != "No"


def _misc(row: dict[str, str]) -> dict[str, str]:
    if row.get("MISC", "_") == "_":
        return {}
    pairs = (item.partition("=") for item in row["MISC"].split("|"))
    return {key: _unescape(value) if "\\" in value else value for key, _, value in pairs}


def _unescape(value: str) -> str:
    return re.sub(r"\\([p\\])", lambda match: "|" if match[1] == "p" else "\\", value)
