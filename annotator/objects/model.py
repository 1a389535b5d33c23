"""A loaded model that can be called on a text."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, TypeAlias

import pyarrow as pa

from annotator.columns import TOKENS
from annotator.pipeline.annotator import Annotator
from annotator.sentences.sentence import Sentence, Token
from annotator.sentences.table import split_documents
from annotator.sentences.text import to_document
from annotator.text.characters import VISIBLE
from annotator.text.document import Document
from annotator.treebanks.spacing import guess_spacing

if TYPE_CHECKING:
    from annotator.objects.document import DocumentView

Text: TypeAlias = str | Sequence[str] | Sequence[Sequence[str]]
"""Raw text, the tokens of a sentence, or the tokens of each of several sentences."""

TEXTS_AT_ONCE = 256


class Model(Annotator):
    def __call__(self, text: Text) -> "DocumentView":
        return next(self.pipe([text]))

    def pipe(self, texts: Iterable[Text]) -> Iterator["DocumentView"]:
        """A document for each text, faster than a call for each. They are numbered from "1"."""
        from annotator.objects.document import DocumentView  # `annotate` and `stream` need no pictures.

        if isinstance(texts, str):
            raise TypeError("pipe takes many texts: for one, call the model itself")
        documents = (_document(str(number), text) for number, text in enumerate(texts, 1))
        polish = bool(self.folder.card.dictionary)
        while batch := list(islice(documents, TEXTS_AT_ONCE)):
            tables = split_documents(pa.Table.from_batches(self.stream(batch), TOKENS))
            for document in batch:
                table = tables.get(document.id, TOKENS.empty_table())
                yield DocumentView(document.id, document.text, table, partial(_entities, table, polish))


def _entities(tokens: pa.Table, polish: bool) -> pa.Table:
    from annotator.names.table import entity_rows

    return pa.table(entity_rows(tokens, polish=polish))


def _document(id_: str, text: Text) -> Document:
    if isinstance(text, str):
        return Document(id_, text)
    if not isinstance(text, list | tuple):
        raise TypeError(f"expected a text or a list of tokens, not {type(text).__name__}")
    has_sentences = all(isinstance(item, list | tuple) for item in text)
    return to_document(id_, [_sentence(forms) for forms in (text if has_sentences else [text]) if forms])


def _sentence(forms: Sequence[object]) -> Sentence:
    """The network sees spacing, so given tokens get the usual kind."""
    tokens = []
    for form in forms:
        if not isinstance(form, str):
            raise TypeError(f"a token is a str, not {type(form).__name__}")
        if not VISIBLE.search(form):
            raise ValueError(f"the token {form!r} has no visible character")
        tokens.append(Token(form.strip()))
    guess_spacing(tokens)
    return Sentence(tokens)
