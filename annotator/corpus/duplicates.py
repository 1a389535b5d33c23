"""Finding each document's first twin, from the plan's digests and so before any is annotated.

A takedown follows the same digest, so it takes a document's duplicates with it and leaves none dangling.
"""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from annotator.corpus.digests import BLANK, id_key, pairs_digest
from annotator.corpus.plan import Plan, is_admitted, places
from annotator.corpus.planning.repeats import dealt, sharing
from annotator.corpus.reader import stored_table
from annotator.corpus.removing.takedowns import Removals
from annotator.corpus.storage import Storage

# SQLite's integers are signed, so ids are too while they are here.
_ROW = np.dtype([("text", "u8"), ("place", "i8"), ("id", "i8")])
_UNSIGNED = 2**64


class Duplicates:
    """Kept in temporary files. `with_gaps` are the finished shards that lack some planned documents."""

    def __init__(self, storage: Storage, plan: Plan, removals: Removals, with_gaps: Iterable[int]) -> None:
        self._storage = storage
        self._database = database = sqlite3.connect("")
        database.execute("create table twins (shard, id, first_shard, first_id)")
        database.execute("create table names (id integer primary key, name)")
        held = {number: np.array(list(self._stored_ids(number)), np.int64) for number in with_gaps}
        parts = _documents(plan.rows(storage), removals, held) if plan.format > 1 else ()
        for bucket in dealt(parts, _ROW, "text"):
            database.executemany("insert into twins values (?, ?, ?, ?)", _twins(bucket))
        database.execute("create index by_shard on twins (shard)")
        database.execute("create index by_first on twins (first_shard)")

    def close(self) -> None:
        self._database.close()

    def digest(self, shard: int) -> str:
        """What the shard's record must have as `duplicates`."""
        pairs = self._database.execute("select id, first_id from twins where shard = ?", [shard])
        return pairs_digest((own % _UNSIGNED, first % _UNSIGNED) for own, first in pairs)

    def of(self, shard: int, ids: Iterable[str]) -> dict[str, str]:
        """`duplicate_of` for a shard's documents. Each earlier shard is stored, or was asked about before."""
        execute = self._database.execute
        if not execute("select 1 from twins where shard = :n or first_shard = :n", {"n": shard}).fetchone():
            return {}
        names = _by_key(ids)
        self._remember(shard, names)
        unnamed = (
            "select distinct first_shard from twins "
            "where shard = ? and first_id not in (select id from names)"
        )
        for (earlier,) in execute(unnamed, [shard]).fetchall():
            self._remember(earlier, self._stored_ids(earlier))
        found = "select twins.id, name from twins join names on names.id = first_id where shard = ?"
        return {names[key]: name for key, name in execute(found, [shard]) if key in names}

    def _remember(self, shard: int, names: Mapping[int, str]) -> None:
        firsts = self._database.execute("select distinct first_id from twins where first_shard = ?", [shard])
        known = [(key, names[key]) for (key,) in firsts if key in names]
        self._database.executemany("insert or replace into names values (?, ?)", known)

    def _stored_ids(self, shard: int) -> dict[int, str]:
        return _by_key(stored_table(self._storage, "documents", shard)["doc_id"].to_pylist())


def _by_key(ids: Iterable[str]) -> dict[int, str]:
    names = list(ids)
    keys = np.array(list(map(id_key, names)), np.uint64).view(np.int64)
    return dict(zip(keys.tolist(), names, strict=True))


def _documents(
    parts: Iterable[np.ndarray], removals: Removals, held: Mapping[int, np.ndarray]
) -> Iterator[np.ndarray]:
    for part in parts:
        is_kept = is_admitted(part) & ~removals.hit(part["id"], part["text"])
        is_kept &= (part["text"] != 0) & (part["text"] != BLANK)
        rows = np.empty(len(part), _ROW)
        rows["text"], rows["place"], rows["id"] = part["text"], places(part), part["id"].view(np.int64)
        for shard in held.keys() & set(np.unique(part["shard"]).tolist()) if held else ():
            is_kept &= (part["shard"] != shard) | np.isin(rows["id"], held[shard])
        yield rows[is_kept]


def _twins(rows: np.ndarray) -> Iterator[tuple[int, ...]]:
    rows = sharing(rows, "text")
    rows = rows[np.lexsort((rows["place"], rows["text"]))]
    firsts = rows[np.searchsorted(rows["text"], rows["text"])]
    is_later = rows["place"] != firsts["place"]
    rows, firsts = rows[is_later], firsts[is_later]
    columns = (rows["place"] >> 32, rows["id"], firsts["place"] >> 32, firsts["id"])
    return zip(*(column.tolist() for column in columns), strict=True)
