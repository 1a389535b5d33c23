"""What the pipeline takes in."""

from dataclasses import dataclass
from typing import Literal

Span = tuple[int, int]
Lines = Literal["auto", "wrapped", "paragraphs", "sentences"]
"""What a line break is: whatever the text shows, a mere wrap, or the end of a paragraph or of a sentence."""


@dataclass(frozen=True)
class Document:
    """A text to annotate.

    `sentences`, when given, is a segmentation to keep: for each sentence, the code-point spans of its
    segments, in text order. Paragraphs are still read from the text's blank lines.
    `unsegmented` holds the spans of other sentences to keep, whose segments the model finds. The model
    also cuts any text outside both. A document with either ignores `lines`.
    """

    id: str
    text: str
    sentences: list[list[Span]] | None = None
    unsegmented: tuple[Span, ...] = ()
    lines: Lines = "auto"

    @property
    def has_sentences(self) -> bool:
        return bool(self.sentences or self.unsegmented)

    @property
    def line_breaks(self) -> Lines:
        """What its line breaks are taken for."""
        return "wrapped" if self.has_sentences else self.lines
