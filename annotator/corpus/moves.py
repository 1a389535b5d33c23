"""Finding, by their content, where the documents of inputs that are gone lie now."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import TypeVar

import numpy as np

from annotator.corpus.copies import files_of, signatures
from annotator.corpus.digests import BLANK, DIGESTS, digests_of, id_key, is_among
from annotator.corpus.plan import ROW, Plan, PlannedSource, joined
from annotator.corpus.reader import stored_table
from annotator.corpus.storage import Storage
from annotator.inputs import Record, Reject, Source
from annotator.inputs.names import is_archive, unpacked

T = TypeVar("T")

_COMPARED_CHARS = 20_000


def by_name(named: dict[str, T]) -> dict[str, T]:
    """For `by_path`: each value under its file's name, and under the last part of that if no other has it."""
    named = {unpacked(name): value for name, value in named.items()}
    uses = Counter(name.rpartition("/")[2] for name in named)
    return {
        last: value for name, value in named.items() if uses[last := name.rpartition("/")[2]] == 1
    } | named


def by_path(named: dict[str, T], path: str) -> Iterator[T]:
    """The values whose name the path ends in, the longest name first. Compression is left out."""
    parts = unpacked(path).split("/")
    tails = ("/".join(parts[first:]) for first in range(len(parts)))
    return (named[tail] for tail in tails if tail in named)


@dataclass
class Moves:
    successors: dict[str, PlannedSource] = field(default_factory=dict)
    """For the location of a new file, the gone one that it is, renamed and perhaps edited."""
    absorbed: list[PlannedSource] = field(default_factory=list)
    """Gone inputs whose documents were packed, unpacked, joined or split, and must be planned again."""
    copies: list[PlannedSource] = field(default_factory=list)
    """Gone inputs that hold nothing but copies."""


class Tracer:
    """Is shown the new and the changed inputs. A gone one has moved if they hold half of its documents."""

    def __init__(
        self, storage: Storage, plan: Plan, gone: list[PlannedSource], unseen: Collection[int]
    ) -> None:
        """`unseen` are the sources with a removed document whose text is not known."""
        self._storage, self._plan, self._unseen = storage, plan, unseen
        self._gone = {planned.number: planned for planned in gone}
        rows = joined(part[part["text"] != 0] for part in plan.rows(storage, self._gone))
        self._rows = rows = rows[np.argsort(rows["is_copy"], kind="stable")]
        self._sizes = Counter(rows["source"].tolist())
        self._keys, firsts = np.unique(_keys(rows), return_index=True)
        self._owners = rows["source"][firsts]
        self._is_found = np.zeros(len(self._keys), bool)
        self._only = {int(row["source"]): row for row in rows[np.isin(rows["source"], _singles(self._sizes))]}
        self._named = by_name(
            {self._gone[number].name: number for number in {*self._only, *unseen} & self._gone.keys()}
        )
        self._found: set[int] = set()
        self._signatures = [np.zeros(0, np.uint64)]
        self._successors: dict[int, str] = {}
        self._texts = lru_cache(maxsize=4)(self._stored_texts)

    def see(self, source: Source, items: Iterable[Record | Reject], before: np.ndarray | None) -> None:
        """`before` holds the rows of an input that was planned earlier."""
        digests, last, alike = bytearray(), None, set()
        for item in items:
            if isinstance(item, Record):
                digests += digests_of(item)
                if item.source != last:
                    alike |= self._edited(source, item)
                    last = item.source
        rows = np.zeros(len(digests) // DIGESTS.itemsize, ROW)
        rows[list(DIGESTS.names or ())] = np.frombuffer(digests, DIGESTS)
        self._signatures.append(signatures(files_of([rows])))
        keys = np.unique(_keys(rows[rows["text"] != BLANK]))
        if (
            before is not None
        ):  # What it held as a copy was a gone input's, and what it held as its own was not.
            is_copy = before["is_copy"]
            keys = np.union1d(np.setdiff1d(keys, _keys(before[~is_copy])), _keys(before[is_copy]))
        self._is_found[self._places(keys)] = True
        shares = Counter(self._owners[self._places(keys)].tolist())
        origins = alike | {number for number, count in shares.items() if 2 * count >= self._sizes[number]}
        self._found |= origins
        if before is None and len(origins) == 1:
            (number,) = origins
            # The names of an archive's members go into ids, so a file can't stand in for one.
            if is_archive(source.location) == is_archive(self._gone[number].name):
                self._successors.setdefault(number, source.location)

    def see_copies(self, rows: np.ndarray) -> None:
        """Rows of inputs that have not changed."""
        self._signatures.append(signatures(files_of([rows], self._plan)))
        self._is_found[self._places(_keys(rows[rows["is_copy"]]))] = True

    def moves(self, unfinished: Collection[int]) -> Moves:
        """A finished input that was only packed is left alone: its new file is then a copy."""
        rows = self._rows
        found = rows[self._is_found[np.searchsorted(self._keys, _keys(rows))]]
        distinct = np.unique(_keys(found) + found["source"], return_index=True)[1]
        shares = Counter(found["source"][distinct].tolist())
        moved = self._found | {number for number, count in shares.items() if 2 * count >= self._sizes[number]}
        files = files_of([rows], self._plan)
        altered = files["source"][~np.isin(signatures(files), np.concatenate(self._signatures))].tolist()
        absorbed = (moved - self._successors.keys()) & {*altered, *unfinished, *self._unseen}
        copies = self._sizes.keys() - set(rows["source"][~rows["is_copy"]].tolist())
        return Moves(
            {location: self._gone[number] for number, location in self._successors.items()},
            [self._gone[number] for number in sorted(absorbed - copies)],
            [self._gone[number] for number in sorted(copies - self._successors.keys())],
        )

    def _places(self, keys: np.ndarray) -> np.ndarray:
        return np.searchsorted(self._keys, keys[is_among(keys, self._keys)])

    def _edited(self, source: Source, first: Record) -> set[int]:
        """A file of one document shares no record with its edited self. Its name and its words tell."""
        for number in by_path(self._named, source.location + first.source.removeprefix(source.name)):
            if number not in self._only:
                return {number} if is_archive(source.location) else set()
            row = self._only[number]
            old = self._texts(int(row["shard"])).get(int(row["id"]), "")
            if not row["own_id"] and _are_alike(old, first.document.text):
                return {number}
        return set()

    def _stored_texts(self, shard: int) -> dict[int, str]:
        rows = stored_table(self._storage, "documents", shard).to_pylist()
        return {id_key(row["doc_id"]): row["text"] for row in rows}


def _keys(rows: np.ndarray) -> np.ndarray:
    return np.asarray(rows["text"] ^ rows["own_id"])


def _singles(sizes: Counter[int]) -> list[int]:
    return [number for number, size in sizes.items() if size == 1]


def _are_alike(one: str, other: str) -> bool:
    """Whether two texts share half of their pairs of neighbouring words."""
    first, second = (Counter(pairwise(text[:_COMPARED_CHARS].split())) for text in (one, other))
    return 4 * (first & second).total() >= first.total() + second.total() > 0
