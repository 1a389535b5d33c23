"""Verticals: a token or a tag on each line. Their tokens and sentences are kept; their annotation is not."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from annotator.errors import InputError
from annotator.extraction.result import turns
from annotator.inputs import fields
from annotator.inputs.file import InputFile
from annotator.inputs.formats.conllu import UNMARKED_DOCUMENT_CHARS
from annotator.inputs.formats.tei.segments import is_boundary, speaker_name
from annotator.inputs.records import Item
from annotator.sentences.sentence import Sentence, Token
from annotator.sentences.text import DocumentBuilder
from annotator.text.characters import VISIBLE
from annotator.treebanks.spacing import guess_spacing

_DOCUMENTS = ("doc", "text")
_PARAGRAPHS = (*_DOCUMENTS, "p", "paragraph", "head", "div", "u", "sp")
_SENTENCES = ("s", "sentence")
_TAG = re.compile(r"<(/?)([A-Za-z_][\w.:-]*+)((?:\s.*)?/?)>|<[?!].*>")
_ATTRIBUTE = re.compile(r"""\s([\w.:-]++)\s*+=\s*+(?:"((?:\\"|[^"])*)"|'([^']*)'|([^\s"'>]+))""")
_ENTITY = re.compile(r"&#?\w{1,30};")
_CONTROL = re.compile("[\0-\x1f]")


@dataclass(slots=True)
class _Sentence:
    """`glued` has the numbers of the tokens that a `<g/>` follows."""

    starts_paragraph: bool
    speaker: str | None
    forms: list[str] = field(default_factory=list)
    glued: list[int] = field(default_factory=list)


@dataclass
class _Document:
    """`tag` is None where the file marks no document."""

    position: int
    tag: str | None = None
    metadata: dict[str, str] = field(default_factory=dict)
    sentences: list[_Sentence] = field(default_factory=list)
    length: int = 0
    fault: InputError | None = None
    was_annotated: bool = False
    speaker: str | None = None
    speaker_tag: str | None = None
    starts_paragraph: bool = True
    starts_sentence: bool = True
    is_in_sentence: bool = False

    def add_token(self, form: str) -> None:
        last = self.sentences[-1] if self.sentences else None
        self.starts_paragraph |= last is None or last.speaker != self.speaker
        is_cut = last and not self.is_in_sentence and is_boundary(last.forms[-1], form)
        if self.starts_paragraph or self.starts_sentence or is_cut:
            self.sentences.append(_Sentence(self.starts_paragraph, self.speaker))
        self.sentences[-1].forms.append(form)
        self.length += len(form)
        self.starts_paragraph = self.starts_sentence = False

    def add_tag(self, name: str, attributes: dict[str, str], *, is_end: bool) -> None:
        if name == "g" and self.sentences:
            self.sentences[-1].glued.append(len(self.sentences[-1].forms) - 1)
        elif name in _SENTENCES:
            self.starts_sentence, self.is_in_sentence = True, not is_end
        elif name in _PARAGRAPHS:
            self.starts_paragraph = True
        if name == self.speaker_tag:
            self.speaker = self.speaker_tag = None
        if (who := attributes.get("who", attributes.get("speaker", "_"))) != "_":
            self.speaker, self.speaker_tag = speaker_name(who), name

    def items(self, file: InputFile) -> Iterator[Item]:
        doc_id = None
        try:
            if self.tag:
                doc_id = fields.take_id(self.metadata, file.options.id_field)
            if self.fault:
                raise self.fault
        except InputError as fault:
            yield file.reject(self.position, fault, doc_id=doc_id)
        else:
            if self.tag or self.sentences:
                yield self._record(file, doc_id)

    def _record(self, file: InputFile, doc_id: str | None) -> Item:
        built, has_spacing = DocumentBuilder(), any(sentence.glued for sentence in self.sentences)
        for sentence in self.sentences:
            tokens = list(map(Token, sentence.forms))
            for number in sentence.glued:
                tokens[number].space_after = False
            if not has_spacing:
                guess_spacing(tokens)
            space_after = tokens[-1].space_after or not has_spacing
            built.add(
                *Sentence(tokens).layout(),
                starts_paragraph=sentence.starts_paragraph,
                space_after=space_after,
            )
        text = built.document("").text
        speakers = [sentence.speaker for sentence in self.sentences if sentence.starts_paragraph]
        return file.record(
            self.position,
            text,
            doc_id=doc_id,
            metadata=self.metadata,
            sentences=built.sentences,
            was_annotated=self.was_annotated,
            speakers=tuple(turns(text.split("\n\n"), speakers)) if any(speakers) else (),
        )


def read(file: InputFile) -> Iterator[Item]:
    """A record for each outermost `doc` or `text`, with its attributes as metadata."""
    document = _Document(1)
    for line in file.lines():
        tag = _TAG.fullmatch(line.strip())
        name, is_end = ((tag[2] or "").lower(), bool(tag[1])) if tag else ("", False)
        attributes = _attributes(tag[3]) if tag and tag[3] else {}
        if name in _DOCUMENTS and document.tag in (None, name):
            yield from document.items(file)
            document = _Document(file.position, None if is_end else name, dict(attributes))
        elif (
            name in _SENTENCES and not (is_end or document.tag) and document.length > UNMARKED_DOCUMENT_CHARS
        ):
            yield from document.items(file)
            document = _Document(file.position, speaker=document.speaker, speaker_tag=document.speaker_tag)
        if document.fault:
            continue
        try:
            file.check(line)
            if document.length > file.options.max_document_chars:
                raise file.too_large()
        except InputError as fault:
            document.fault = InputError(fault.reason, f"line {file.position}: {fault}")
        if tag:
            document.add_tag(name, attributes, is_end=is_end)
            continue
        cell, _, layers = line.partition("\t")
        if VISIBLE.search(form := _unescaped(cell).strip()):
            document.add_token(form)
            document.was_annotated = document.was_annotated or bool(layers.strip())
    if document.tag:
        document.fault = InputError("truncated", f"the file ends before </{document.tag}>")
    yield from document.items(file)


def _attributes(written: str) -> dict[str, str]:
    pairs = ((name, "".join(values)) for name, *values in _ATTRIBUTE.findall(written))
    return {name: _unescaped(value.replace('\\"', '"')) for name, value in pairs}


def _unescaped(text: str) -> str:
    return _CONTROL.sub(" ", _ENTITY.sub(lambda entity: html.unescape(entity[0]), text))
