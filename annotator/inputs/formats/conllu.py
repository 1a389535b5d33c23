"""CoNLL-U, CoNLL-U Plus and CoNLL-X. Their sentences and segments are kept; their annotation is not."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from annotator.errors import InputError, UserError
from annotator.inputs.file import InputFile
from annotator.inputs.records import Item
from annotator.sentences.sentence import Sentence
from annotator.sentences.text import DocumentBuilder
from annotator.text.document import Span
from annotator.treebanks.formats import conllu
from annotator.treebanks.formats.blocks import blocks

# A file that marks no documents is cut into ones of this size, so that a large one spans many shards.
UNMARKED_DOCUMENT_CHARS = 1_000_000

_MAX_SENTENCE_CHARS, _MAX_SENTENCE_LINES = 10_000_000, 500_000
# A sentence costs as much as this many lines, besides its own.
_BLOCK_PARTS = 4
_SENTENCE_COMMENT = re.compile(r"sent_id|text|newpar( id)?")
_META_PREFIX = re.compile(r"meta::|meta\.|newdoc ")
_LAYERS = ("lemma", "tag", "upos", "feats", "head", "ud_head", "ud_relation", "spine", "ne")
_SPACE = re.compile(r"\s*")


@dataclass
class _Document:
    position: int
    is_marked: bool = False
    id: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    built: DocumentBuilder = field(default_factory=DocumentBuilder)
    n_rejected: int = 0
    was_annotated: bool = False

    def items(self, file: InputFile) -> Iterator[Item]:
        if self.built.length > file.options.max_document_chars:
            yield file.reject(self.position, file.too_large(), doc_id=self.id)
        elif self.built.sentences or (self.is_marked and not self.n_rejected):
            yield file.record(
                self.position,
                self.built.document("").text,
                doc_id=self.id,
                metadata=self.metadata,
                sentences=self.built.sentences,
                was_annotated=self.was_annotated,
            )


def read(file: InputFile) -> Iterator[Item]:
    """A record for each `# newdoc`. A damaged sentence is rejected alone, and its document goes on."""
    document, columns, starts_paragraph = _Document(1), [], False
    try:
        for position, lines in _whole_documents(file):
            if not lines:
                yield from document.items(file)
                document = _Document(position)
                continue
            comments = _comments(lines)
            if "global.columns" in comments:
                columns = ["# global.columns = " + comments["global.columns"]]
            if _is_document_start(comments):
                document = _marked_document(position, comments)
            elif not document.is_marked and document.built.length > UNMARKED_DOCUMENT_CHARS:
                yield from document.items(file)
                document = _Document(position)
            starts_paragraph |= "newpar" in comments or "newpar id" in comments
            if document.built.length > file.options.max_document_chars:
                continue
            try:
                sentence = _sentence(file, columns + lines, position - len(columns))
            except InputError as fault:
                document.n_rejected += 1
                yield file.reject(position, fault, doc_id=document.id, n_records=0)
                continue
            if sentence and sentence.tokens:
                text, spans = _aligned(comments.get("text", ""), sentence) or sentence.layout()
                space_after = sentence.tokens[-1].space_after
                document.built.add(text, spans, starts_paragraph=starts_paragraph, space_after=space_after)
                document.was_annotated = document.was_annotated or _is_annotated(sentence)
                starts_paragraph = False
    except InputError:
        document.n_rejected += 1
        yield from document.items(file)
        raise
    yield from document.items(file)


def _whole_documents(file: InputFile) -> Iterator[tuple[int, list[str]]]:
    """The blocks, with an empty one before each `# newdoc`.

    A marked document's blocks wait until it ends, so that an endless one is refused before it is parsed.
    """
    held: list[tuple[int, bytes]] = []
    n_bytes = n_lines = 0

    def released() -> Iterator[tuple[int, list[str]]]:
        for position, block in held:
            yield position, [line.decode(errors="surrogatepass") for line in block.splitlines(keepends=True)]

    try:
        for position, lines in _blocks(file):
            text = "".join(lines)
            if "newdoc" in text and _is_document_start(_comments(lines)):
                yield from released()
                yield position, []
                held, n_bytes, n_lines = [], 0, 0
            elif not held:
                yield position, lines
                continue
            held.append((position, text.encode(errors="surrogatepass")))
            n_bytes, n_lines = n_bytes + len(held[-1][1]), n_lines + len(lines) + _BLOCK_PARTS
    except InputError as fault:
        is_endless = n_bytes > file.options.max_record_chars or 2 * n_lines > file.options.max_record_parts
        if fault.reason == "too_large" and is_endless:
            file.position = held[0][0]
        else:
            yield from released()
        raise
    yield from released()


def _is_document_start(comments: dict[str, str]) -> bool:
    return "newdoc" in comments or "newdoc id" in comments


def _blocks(file: InputFile) -> Iterator[tuple[int, list[str]]]:
    """The runs of lines between blank ones, each with its first line's number."""
    for block in blocks(_bounded_lines(file)):
        yield block[0][0], [line for _, line in block]
        file.advance(0, _BLOCK_PARTS)


def _bounded_lines(file: InputFile) -> Iterator[str]:
    length = n_lines = 0
    for line in file.lines():
        length, n_lines = (length + len(line), n_lines + 1) if line.strip() else (0, 0)
        if length > _MAX_SENTENCE_CHARS or n_lines > _MAX_SENTENCE_LINES:
            raise InputError("too_large", "no blank line ends this sentence; the rest is not read")
        yield line


def _sentence(file: InputFile, lines: list[str], first_line: int) -> Sentence | None:
    file.check("".join(lines))
    try:
        return next(conllu.parse(lines, file.name, first_line=first_line), None)
    except UserError as error:
        raise InputError("bad_sentence", str(error).removeprefix(file.name + ", ")) from error


def _is_annotated(sentence: Sentence) -> bool:
    # The form `_` reads as having the lemma `_`, so that lemma shows nothing.
    return any(value not in (None, "_") for layer in _LAYERS for value in sentence.column(layer))


def _comments(lines: list[str]) -> dict[str, str]:
    pairs = (line[1:].partition("=") for line in lines if line.startswith("#"))
    return {key.strip(): value.strip() for key, _, value in pairs}


def _marked_document(position: int, comments: dict[str, str]) -> _Document:
    """Our own export writes the metadata, and an id that a comment can't hold, as JSON."""
    metadata, doc_id = _metadata(comments), comments.get("newdoc id")
    for key in (conllu.ENTITY_LAYER, conllu.SCHEME):
        metadata.pop(key, None)
    with suppress(KeyError, ValueError, RecursionError):
        doc_id = str(json.loads(metadata.pop(conllu.DOCUMENT_ID)))
    with suppress(KeyError, ValueError, RecursionError):
        if isinstance(exported := json.loads(metadata["metadata"]), dict):
            del metadata["metadata"]
            metadata |= exported
    return _Document(position, True, doc_id, metadata)


def _metadata(comments: dict[str, str]) -> dict[str, Any]:
    """The comments between `# newdoc` and the sentence's own, and those marked as metadata anywhere."""
    metadata, is_inside = {}, False
    for key, value in comments.items():
        if key in ("newdoc", "newdoc id"):
            is_inside = True
        elif _SENTENCE_COMMENT.fullmatch(key):
            is_inside = False
        elif prefix := _META_PREFIX.match(key):
            metadata[key[prefix.end() :]] = value
        elif (is_inside or key.startswith("meta_")) and not key.startswith("global."):
            metadata[key] = value
    return metadata


def _aligned(text: str, sentence: Sentence) -> tuple[str, list[Span]] | None:
    """The sentence's own `# text` with the tokens' spans in it, unless the tokens spell something else."""
    spans, end = [], 0
    for token in sentence.tokens:
        start = _SPACE.match(text, end).end()  # type: ignore[union-attr]
        if not text.startswith(token.form, start):
            return None
        end = start + len(token.form)
        spans.append((start, end))
    return (text, spans) if end == len(text) else None
