"""What has been taken down: the stored removals, and which documents they hit."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from pydantic import Field, ValidationError

from annotator.corpus import layout
from annotator.corpus.digests import id_key, is_among, text_digest
from annotator.corpus.records import ShardRecord, Stored
from annotator.corpus.storage import Storage
from annotator.corpus.writer import Writer
from annotator.errors import UserError


@dataclass(frozen=True, slots=True)
class Takedown:
    """One removed document. With neither flag, it hits only a record that has both its id and its text."""

    id: str
    text: str = ""  # The digest, in hexadecimal. Empty until a record with this id has been seen.
    by_id: bool = True
    by_text: bool = False

    @property
    def is_unseen(self) -> bool:
        return self.by_id and not self.text

    @property
    def digest(self) -> int:
        return int(self.text or "0", 16)


class Removal(Stored):
    """One change to the takedowns."""

    ids: list[str] = Field(default_factory=list, exclude=True)
    """All that 0.2.0 stored. It refuses a file without them, and so can't undo a later takedown."""
    added: list[Takedown] = Field(default_factory=list)
    lifted: list[Takedown] = Field(default_factory=list)
    shards: list[int]
    """The shards that may hold a document to take out."""
    restored: list[int] = Field(default_factory=list)
    """The shards that lack a document whose takedown is lifted."""


class Removals:
    """All of a corpus's removals, added up."""

    def __init__(self, storage: Storage) -> None:
        self.takedowns: dict[Takedown, None] = {}  # In the order in which they were made.
        self.count = 0
        self.due: dict[int, int] = {}  # For a shard, how many removals its record must reflect.
        self._restored: dict[int, int] = {}
        for _ in filter(lambda name: name[:8].isdecimal(), storage.entries(layout.REMOVALS)):
            name = self._next_file()
            try:
                self._note(Removal.model_validate_json(storage.read(name)))
            except (FileNotFoundError, ValidationError) as error:
                raise UserError(
                    f"{storage}/{name} is missing or damaged, and removed documents would come back: "
                    "restore it from a copy"
                ) from error
        self._bans = Bans(self.takedowns)

    def store(self, writer: Writer, removal: Removal) -> None:
        writer.publish({self._next_file(): removal.model_dump_json().encode()})
        self._note(removal)
        self._bans = Bans(self.takedowns)

    def hit(self, ids: np.ndarray, texts: np.ndarray) -> np.ndarray:
        """Which records are taken down, from the digests of their ids and texts."""
        return self._bans.hit(ids, texts)

    def hits(self, doc_id: str, text: str) -> bool:
        return bool(self.takedowns) and self._bans.hits(id_key(doc_id), text_digest(text))

    def among(self, documents: pa.Table) -> dict[str, str]:
        """The id and source of each row of `documents` that is taken down."""
        rows = documents.select(["doc_id", "text", "source"]).to_pylist()
        return {row["doc_id"]: row["source"] for row in rows if self.hits(row["doc_id"], row["text"])}

    def is_due(self, record: ShardRecord) -> bool:
        """Whether a shard's files may still hold a removed document."""
        return record.removals < self.due.get(record.shard, 0)

    def is_restored(self, record: ShardRecord) -> bool:
        """Whether a shard lacks a document whose takedown has been lifted."""
        return layout.REMOVED in record.reasons and record.first_removals < self._restored.get(
            record.shard, 0
        )

    def _note(self, removal: Removal) -> None:
        self.count += 1
        for takedown in removal.lifted:
            self.takedowns.pop(takedown, None)
        self.takedowns.update(dict.fromkeys([*map(Takedown, removal.ids), *removal.added]))
        self.due.update(dict.fromkeys(removal.shards, self.count))
        self._restored.update(dict.fromkeys(removal.restored, self.count))

    def _next_file(self) -> str:
        return f"{layout.REMOVALS}/{layout.numbered(self.count, 'json')}"


class Bans:
    """Some takedowns, as digests to look up."""

    def __init__(self, takedowns: Iterable[Takedown]) -> None:
        self._ids: set[int] = set()
        self._texts: set[int] = set()
        self._pairs: set[int] = set()
        for takedown in takedowns:
            key = id_key(takedown.id)
            self._pairs.add(key ^ takedown.digest)
            if takedown.by_id:
                self._ids.add(key)
            if takedown.by_text:
                self._texts.add(takedown.digest)
        self._sorted = [np.array(sorted(keys), np.uint64) for keys in (self._ids, self._texts, self._pairs)]

    def hits(self, key: int, text: int) -> bool:
        return key in self._ids or text in self._texts or key ^ text in self._pairs

    def hit(self, ids: np.ndarray, texts: np.ndarray) -> np.ndarray:
        by_id, by_text, by_both = map(is_among, (ids, texts, ids ^ texts), self._sorted)
        return by_id | by_text | by_both
