"""All that a worker needs to make a shard."""

from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from annotator.corpus.correcting.store import Correction
from annotator.corpus.layout import REMOVED
from annotator.corpus.metadata import Addition
from annotator.corpus.records import ModelIdentity, ShardRecord
from annotator.corpus.tables import DOCUMENTS, FORMAT_VERSION, REJECTED
from annotator.inputs import Record, Reject
from annotator.layers import Layer
from annotator.text.document import Document
from annotator.text.language import language_of

NO_POSITION = -1


@dataclass(frozen=True)
class Earlier:
    """A shard's last commit, where that has these very documents."""

    record: ShardRecord
    tokens: bytes
    """The file."""
    languages: dict[str, str | None]


@dataclass
class ShardInput:
    """Its mappings are by document id."""

    number: int
    content: str
    removals: int
    items: list[Record | Reject]
    format: int = FORMAT_VERSION
    earlier: Earlier | None = None
    layers: list[Layer] | None = None
    """The layers to make. The earlier commit gives the rest. With None, the text is annotated afresh."""
    maker: ModelIdentity | None = None
    """What makes them; by default the worker's model, with no user's dictionary."""
    dictionary: str = ""
    additions: dict[str, Addition] = field(default_factory=dict)
    added_metadata: str = ""
    duplicate_of: dict[str, str] = field(default_factory=dict)
    corrections: dict[str, list[Correction]] = field(default_factory=dict)

    @property
    def records(self) -> list[Record]:
        return [item for item in self.items if isinstance(item, Record)]

    def reject(self, index: int, reason: str, message: str) -> None:
        item = self.items[index]
        if isinstance(item, Record):
            self.items[index] = Reject(item.source, item.position, reason, message, item.document.id)

    def documents(self) -> pa.Table:
        return pa.Table.from_pylist(list(map(self._row, self.records)), DOCUMENTS)

    def rejected(self) -> pa.Table:
        rows = [
            {
                "doc_id": item.doc_id,
                "source": item.source,
                "position": None if item.reason == REMOVED or item.position == NO_POSITION else item.position,
                "reason": item.reason,
                "detail": item.message,
            }
            for item in self.items
            if isinstance(item, Reject)
        ]
        return pa.Table.from_pylist(rows, REJECTED)

    def _row(self, record: Record) -> dict[str, Any]:
        document = record.document
        addition = self.additions.get(document.id)
        language = self.earlier.languages.get(document.id) if self.earlier else None
        return {
            "doc_id": document.id,
            "text": document.text,
            "source": record.source,
            "metadata": addition.to(record.metadata) if addition else record.metadata,
            "language": language or language_of(document.text),
            "duplicate_of": self.duplicate_of.get(document.id),
            "speakers": record.speakers or None,
            "input_metadata": record.metadata,
            "lines": document.lines,
            "given_segments": document.sentences,
            "given_sentences": document.unsegmented or None,
        }


def record_of(row: dict[str, Any]) -> Record:
    """The record that gave a row of `documents`."""
    given = row["given_segments"]
    sentences = given and [[(start, end) for start, end in sentence] for sentence in given]
    unsegmented = tuple((start, end) for start, end in row["given_sentences"] or ())
    return Record(
        Document(row["doc_id"], row["text"], sentences, unsegmented, row["lines"]),
        row["source"],
        NO_POSITION,
        row["input_metadata"],
        speakers=tuple((turn["start"], turn["end"], turn["name"]) for turn in row["speakers"] or ()),
    )


def reject_of(row: dict[str, Any]) -> Reject:
    """The reject that gave a row of `rejected`."""
    position = NO_POSITION if row["position"] is None else row["position"]
    return Reject(row["source"], position, row["reason"], row["detail"], row["doc_id"])
