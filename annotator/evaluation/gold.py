"""Gold files, and the raw text that a model is given for each."""

from dataclasses import dataclass
from itertools import accumulate, groupby
from pathlib import Path

from pydantic import BaseModel, ValidationError

from annotator.errors import UserError
from annotator.evaluation.annotation import Annotation, GoldName, visible, visible_offsets
from annotator.evaluation.base_forms import BaseFormList
from annotator.plumbing.unpacking.streams import suffixes
from annotator.sentences.sentence import Sentence
from annotator.sentences.text import to_document
from annotator.text.document import Document
from annotator.treebanks.files import File
from annotator.treebanks.reading import Scheme, read_treebank
from annotator.treebanks.spacing import guess_spacing


@dataclass
class Gold:
    """`documents` carry the gold segments, if any. `layout` says how their text was put together."""

    path: str
    annotation: Annotation
    documents: list[Document]
    layout: str


def read_gold(
    path: str | Path, *, scheme: Scheme | None = None, join: int = 1, base_forms: BaseFormList | None = None
) -> Gold:
    """Read a treebank, or JSON Lines with entity spans.

    Where the file marks no paragraphs, every `join` sentences make a document.
    """
    if _has_spans(path):
        gold = _read_spans(str(path))
    else:
        gold = _from_sentences(str(path), read_treebank(path, scheme=scheme), join)
    if not gold.annotation.characters:
        raise UserError(f"{path} holds no text to score")
    if base_forms:
        gold.annotation.names |= base_forms.names_in(gold.annotation)
    return gold


def read_genres(path: str) -> dict[str, Gold]:
    if _has_spans(path):
        return {"": read_gold(path)}
    genres: dict[str, list[Sentence]] = {}
    for sentence in read_treebank(path):
        genres.setdefault(sentence.genre, []).append(sentence)
    return {genre: _from_sentences(path, sentences, 1) for genre, sentences in genres.items()}


def _has_spans(path: str | Path) -> bool:
    return suffixes(str(path))[0] in (".jsonl", ".json", ".ndjson")


def _from_sentences(path: str, sentences: list[Sentence], join: int) -> Gold:
    has_paragraphs = any(sentence.starts_paragraph for sentence in sentences)
    if has_paragraphs:
        layout = "the gold's own paragraphs"
        has_documents = any(sentence.starts_document for sentence in sentences)
        starts = [each.starts_document if has_documents else each.starts_paragraph for each in sentences]
    else:
        layout = "each sentence on its own" if join == 1 else f"sentences joined {join} at a time"
        starts = [index % join == 0 for index in range(len(sentences))]
    if not any(sentence.has_spacing for sentence in sentences):
        layout += ", with the usual spacing around punctuation, as the gold has none"
        for sentence in sentences:
            guess_spacing(sentence.tokens)
    groups = groupby(zip(accumulate(starts), sentences, strict=True), key=lambda pair: pair[0])
    documents = [
        to_document(str(number), [sentence for _, sentence in group], keep_spacing=has_paragraphs)
        for number, (_, group) in enumerate(groups, 1)
    ]
    return Gold(path, Annotation.of(sentences, path), documents, layout)


class _Entity(BaseModel):
    label: str
    start: int
    end: int
    base: str | None = None


class _Record(BaseModel):
    text: str
    entities: list[_Entity]


def _read_spans(path: str) -> Gold:
    documents, entities, names, length = [], [], {}, 0
    for number, line in enumerate(File(Path(path), path).lines(), 1):
        if not line.strip():
            continue
        try:
            record = _Record.model_validate_json(line)
        except ValidationError as error:
            fault = error.errors()[0]
            where = ".".join(map(str, fault["loc"])) or "expected one JSON object a line"
            raise UserError(f"{path}, line {number}: {where}: {fault['msg']}") from error
        offsets = visible_offsets(record.text, length)
        for entity in record.entities:
            if not 0 <= entity.start < entity.end <= len(record.text):
                raise UserError(
                    f"{path}, line {number}: {entity.start}:{entity.end} is not a span of the text"
                )
            entities.append((offsets[entity.start], offsets[entity.end], entity.label))
            if entity.base:
                names[entities[-1]] = GoldName(record.text[entity.start : entity.end], entity.base)
        documents.append(Document(str(number), record.text))
        length = offsets[-1]
    characters = "".join(visible(document.text) for document in documents)
    return Gold(
        path, Annotation(characters, entities=entities, names=names), documents, "the gold's own texts"
    )
