"""Finding, by their content, where the documents of inputs that are gone lie now."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import TypeVar

import numpy as np

from annotator.corpus.digests import BLANK, DIGESTS, digests_of, file_digests, id_key, is_among
from annotator.corpus.plan import ROW, Plan, PlannedSource, joined
from annotator.corpus.planning.copies import files_of, signatures
from annotator.corpus.reader import stored_table
from annotator.corpus.storage import Storage
from annotator.inputs import InputSource, Record, Reject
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
    parts = unpacked(path).split("/") if named else []
    tails = ("/".join(parts[first:]) for first in range(len(parts)))
    return (named[tail] for tail in tails if tail in named)


@dataclass
class Moves:
    successors: dict[str, PlannedSource] = field(default_factory=dict)
    """For the location of a new file, the gone one that it is, renamed and perhaps edited."""
    absorbed: set[int] = field(default_factory=set)
    """Gone inputs with documents that were packed, unpacked, joined or split, and must be planned again."""
    files: set[int] = field(default_factory=set)
    """The digests of their files that had those documents. An archive's other members stay."""
    copies: set[int] = field(default_factory=set)
    """Gone inputs that hold copies."""


class Tracer:
    """Is shown a run's inputs. A file that is gone has moved if they hold half of its documents."""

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
        singles = rows[_is_unique(rows["file"]) & ~rows["is_copy"] & (rows["own_id"] == 0)]
        self._by_path = {unpacked(self._gone[int(row["source"])].name): row for row in singles}
        self._by_name = {int(row["name"]): row for row in singles[_is_unique(singles["name"])]}
        self._blind = by_name({old.name: old.number for old in gone if old.number in unseen})
        self._edited: set[int] = set()
        self._packed: set[int] = set()
        self._signatures = [np.zeros(0, np.uint64)]
        self._successors: dict[int, str] = {}
        self._texts = lru_cache(maxsize=4)(self._stored_texts)

    def see(self, source: InputSource, items: Iterable[Record | Reject], before: np.ndarray | None) -> None:
        """A new input, or a changed one with the rows that were planned for it."""
        digests, last, origins = bytearray(), None, set()
        for item in items:
            if isinstance(item, Record):
                digests += digests_of(item)
                if item.source != last:
                    origins |= self._by_first_record(source, item)
                    last = item.source
        rows = np.zeros(len(digests) // DIGESTS.itemsize, ROW)
        rows[list(DIGESTS.names or ())] = np.frombuffer(digests, DIGESTS)
        self._signatures.append(signatures(files_of([rows])))
        keys = np.unique(_keys(rows[rows["text"] != BLANK]))
        if before is not None:
            # What it held as a copy was another input's, and what it held as its own was not.
            is_copy = before["is_copy"]
            keys = np.union1d(np.setdiff1d(keys, _keys(before[~is_copy])), _keys(before[is_copy]))
        self._is_found[self._places(keys)] = True
        shares = Counter(self._owners[self._places(keys)].tolist())
        origins |= {number for number, count in shares.items() if 2 * count >= self._sizes[number]}
        if before is None and len(origins) == 1:
            (number,) = origins
            # The names of an archive's members go into ids, so a file can't stand in for one.
            if is_archive(source.location) == is_archive(self._gone[number].name):
                self._successors.setdefault(number, source.location)

    def see_copies(self, parts: Iterable[np.ndarray]) -> None:
        """The rows of the inputs that have not changed."""
        rows = joined(part[part["is_copy"]] for part in parts)
        self._signatures.append(signatures(files_of([rows], self._plan)))
        self._is_found[self._places(_keys(rows))] = True

    def moves(self, unfinished: Collection[int]) -> Moves:
        """A finished input that was only packed or unpacked is left alone: the new files are copies."""
        rows = self._rows[~np.isin(self._rows["source"], list(self._successors))]
        copies, rows = set(rows["source"][rows["is_copy"]].tolist()), rows[~rows["is_copy"]]
        found = rows[self._is_found[np.searchsorted(self._keys, _keys(rows))]]
        shares = Counter(
            found["file"][np.unique(_keys(found) + found["file"], return_index=True)[1]].tolist()
        )
        files = files_of([rows], self._plan)
        is_moved = [
            2 * shares[file] >= count or file in self._edited
            for file, count in files[["file", "count"]].tolist()
        ]
        files = files[np.array(is_moved, bool)]
        altered = files["source"][~np.isin(signatures(files), np.concatenate(self._signatures))].tolist()
        files = files[np.isin(files["source"], [*altered, *unfinished, *self._unseen, *copies])]
        return Moves(
            {location: self._gone[number] for number, location in self._successors.items()},
            {*files["source"].tolist(), *(self._packed - self._successors.keys())},
            set(files["file"].tolist()),
            copies,
        )

    def _places(self, keys: np.ndarray) -> np.ndarray:
        return np.searchsorted(self._keys, keys[is_among(keys, self._keys)])

    def _by_first_record(self, source: InputSource, first: Record) -> set[int]:
        """A file of one document shares no record with its edited self. Its name and its words tell."""
        path = source.location + first.source.removeprefix(source.name)
        if is_archive(source.location):  # Of a document that 0.2.0 removed, the name is all that is left.
            self._packed.update(number for number in by_path(self._blind, path) if not self._sizes[number])
        row = next(by_path(self._by_path, path), self._by_name.get(file_digests(path)[1]))
        if row is None or not _are_alike(
            self._texts(int(row["shard"])).get(int(row["id"]), ""), first.document.text
        ):
            return set()
        self._edited.add(int(row["file"]))
        return {int(row["source"])}

    def _stored_texts(self, shard: int) -> dict[int, str]:
        rows = stored_table(self._storage, "documents", shard).to_pylist()
        return {id_key(row["doc_id"]): row["text"] for row in rows}


def _keys(rows: np.ndarray) -> np.ndarray:
    return np.asarray(rows["text"] ^ rows["own_id"])


def _is_unique(values: np.ndarray) -> np.ndarray:
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray(counts[inverse] == 1)


def _are_alike(one: str, other: str) -> bool:
    """Whether two texts share half of their pairs of neighbouring words."""
    first, second = (Counter(pairwise(text[:_COMPARED_CHARS].split())) for text in (one, other))
    return 4 * (first & second).total() >= first.total() + second.total() > 0
