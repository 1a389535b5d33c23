"""An annotated document."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pyarrow as pa

from annotator.objects.sentence import ConstituentView, EntityView, SentenceView, TokenView
from annotator.sentences.table import to_sentences
from annotator.viewing.picture import svg_file

N_DRAWN = 10


@dataclass(eq=False, repr=False)
class DocumentView:
    """A sequence of tokens. It holds only its rows until sentences or tokens are asked for."""

    id: str
    text: str
    table: pa.Table
    """Its rows of the token table."""
    read_entities: Callable[[], pa.Table]
    metadata: dict[str, Any] = field(default_factory=dict)
    source: str | None = None
    language: str | None = None
    duplicate_of: str | None = None

    @cached_property
    def sentences(self) -> list[SentenceView]:
        return [SentenceView(sentence, self.text, self._entities_of) for sentence in to_sentences(self.table)]

    @cached_property
    def tokens(self) -> list[TokenView]:
        return [token for sentence in self.sentences for token in sentence.tokens]

    @property
    def entities(self) -> list[EntityView]:
        return [entity for sentence in self.sentences for entity in sentence.entities]

    @property
    def constituents(self) -> list[ConstituentView]:
        return [constituent for sentence in self.sentences for constituent in sentence.constituents]

    @cached_property
    def _entity_rows(self) -> dict[int, list[dict[str, Any]]]:
        by_sentence: dict[int, list[dict[str, Any]]] = {}
        for row in self.read_entities().to_pylist():
            by_sentence.setdefault(row["sentence"], []).append(row)
        return by_sentence

    def _entities_of(self, sentence: int) -> list[dict[str, Any]]:
        return self._entity_rows.get(sentence, [])

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Iterator[TokenView]:
        return iter(self.tokens)

    def __getitem__(self, index: int | slice) -> Any:
        return self.tokens[index]

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<document {self.id!r} of {len(self):,} tokens: {self.text[:60]!r}>"

    def _repr_svg_(self) -> str | None:
        """A notebook draws its first sentences."""
        return svg_file(sentence.labels for sentence in self.sentences[:N_DRAWN]) if len(self) else None
