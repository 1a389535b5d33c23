"""From sentences to a document's text, with the span of each token in it."""

from collections.abc import Iterable

from annotator.sentences.sentence import Sentence
from annotator.text.document import Document, Span


class DocumentBuilder:
    def __init__(self) -> None:
        self.length = 0
        self.sentences: list[list[Span]] = []
        self._parts: list[str] = []
        self._gap = ""

    def add(self, text: str, spans: list[Span], *, starts_paragraph: bool, space_after: bool = True) -> None:
        """Appends a sentence, whose `spans` index its own `text`."""
        gap = "\n\n" if starts_paragraph and self._parts else self._gap
        shift = self.length + len(gap)
        self.sentences.append([(start + shift, end + shift) for start, end in spans])
        self._parts += gap, text
        self.length = shift + len(text)
        self._gap = " " if space_after else ""

    def document(self, id_: str) -> Document:
        return Document(id_, "".join(self._parts), self.sentences)


def to_document(id_: str, sentences: Iterable[Sentence], *, keep_spacing: bool = False) -> Document:
    """With `keep_spacing`, a sentence whose last token has no space after it runs into the next."""
    builder = DocumentBuilder()
    for sentence in sentences:
        space_after = sentence.tokens[-1].space_after or not keep_spacing
        builder.add(*sentence.layout(), starts_paragraph=sentence.starts_paragraph, space_after=space_after)
    return builder.document(id_)
