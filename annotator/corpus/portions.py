"""Summing up records as portions of the plan, and cutting a stream of them into shards."""

import hashlib
from collections.abc import Iterable, Iterator

from annotator.corpus.digests import NO_ID, digests_of, id_digest
from annotator.corpus.plan import Portion
from annotator.inputs import Record, Reject

# Both bound a shard's memory where its text does not.
MAX_RECORDS = 50_000
MAX_METADATA_CHARS = 32_000_000


class PortionBuilder:
    """Takes a portion's records one by one. Equal digests mean equal rows in the corpus."""

    def __init__(self, shard: int, source: int, first: int) -> None:
        self.shard, self.source, self.first = shard, source, first
        self.count = self.characters = self._documents = 0
        self.ids, self.digests = bytearray(), bytearray()
        self._digest = _PortionDigest()
        self._unreadable = ""

    def add(self, item: Record | Reject) -> None:
        self.count += 1
        self.digests += digests_of(item)
        self._digest.add(item)
        if isinstance(item, Record):
            self.ids += id_digest(item.document.id)
            self._documents += 1
            self.characters += len(item.document.text)
        else:
            self.ids += NO_ID
            if item.unreadable and not self._unreadable:
                self._unreadable = f"{item.source}: {item.message}"

    def portion(self) -> Portion:
        digest, marks = self._digest.result()
        sizes = (self.count, self._documents, self.characters)
        return Portion(self.shard, self.source, self.first, *sizes, digest, self._unreadable, marks)


class _PortionDigest:
    def __init__(self) -> None:
        self._records, self._marks = hashlib.sha256(), hashlib.sha256()
        self._has_marks = False

    def add(self, item: Record | Reject) -> None:
        self._records.update(_spelled(item))
        if isinstance(item, Record) and (item.speakers or item.document.lines != "auto"):
            self._marks.update(ascii((item.document.id, item.document.lines, item.speakers)).encode())
            self._has_marks = True

    def result(self) -> tuple[str, str]:
        """A portion's `digest` and `marks`."""
        return self._records.hexdigest()[:32], self._marks.hexdigest()[:16] if self._has_marks else ""


def is_portion(items: Iterable[Record | Reject], portion: Portion) -> bool:
    """Whether these are the records that were planned."""
    found = _PortionDigest()
    for item in items:
        found.add(item)
    return portion.has_digests(*found.result())


def _spelled(item: Record | Reject) -> bytes:
    if isinstance(item, Record):
        document = item.document
        fields = [document.id, document.text, item.metadata, repr(document.sentences)]
        fields += map(repr, document.unsegmented)
    else:
        fields = [item.reason]  # Not the message, which a later release may word better.
    spelled = "".join([f"{len(field)}:{field}" for field in (*fields, item.source, str(item.position))])
    return spelled.encode(errors="surrogatepass")


def characters_of(item: Record | Reject) -> int:
    return len(item.document.text) if isinstance(item, Record) else 0


class Cutter:
    """The rule for cuts: a shard ends before the record that would take it past `shard_chars`."""

    def __init__(self, first_shard: int, shard_chars: int) -> None:
        self._shard, self._limit = first_shard, shard_chars
        self._open: list[PortionBuilder] = []
        self._characters = self._records = self._metadata = 0

    def add(self, source: int, index: int, item: Record | Reject) -> list[PortionBuilder]:
        """Place a source's record. Returns the portions of the shard that ended before it, if one did."""
        size = characters_of(item)
        last = self._open[-1] if self._open and self._open[-1].source == source else None
        is_full = (
            (self._characters > 0 and self._characters + size > self._limit)
            or self._records >= MAX_RECORDS
            or self._metadata >= MAX_METADATA_CHARS
        )
        ended = self.end_shard() if is_full or (last and last.first + last.count != index) else []
        if ended or not last:
            self._open.append(PortionBuilder(self._shard, source, index))
        self._open[-1].add(item)
        self._characters += size
        self._records += 1
        self._metadata += len(item.metadata) if isinstance(item, Record) else 0
        return ended

    def end_shard(self) -> list[PortionBuilder]:
        ended, self._open = self._open, []
        if ended:
            self._shard += 1
        self._characters = self._records = self._metadata = 0
        return ended


def with_portions(
    items: Iterator[Record | Reject], portions: list[Portion]
) -> Iterator[tuple[int, Record | Reject, Portion | None]]:
    """Each record of a source with its index, and the one of `portions` that holds it."""
    ahead = sorted(portions, key=lambda portion: portion.first, reverse=True)
    for index, item in enumerate(items):
        while ahead and ahead[-1].first + ahead[-1].count <= index:
            ahead.pop()
        yield index, item, ahead[-1] if ahead and ahead[-1].first <= index else None
