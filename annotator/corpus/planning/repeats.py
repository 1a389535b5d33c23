"""Finding repeated ids in memory that does not grow with the corpus."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import starmap
from typing import IO

import numpy as np

from annotator.corpus.digests import ID_BYTES

_ROW = np.dtype([("high", "u8"), ("low", "u8"), ("shard", "u4"), ("index", "u4")])
_N_BUCKETS = 64
_SPILL_BYTES = 8 * 2**20

Ids = tuple[int, int, bytes]


def find_repeats(runs: Iterable[Ids]) -> dict[int, list[int]]:
    """For each shard, the indexes of its records whose id stands earlier in the corpus.

    `runs` holds, in any order, a shard, an index within it, and the id digests of the records from there
    on. They are dealt into temporary files, so only one file's share is ever sorted at once.
    """
    repeats: dict[int, list[int]] = defaultdict(list)
    for bucket in dealt(starmap(_rows, _joined(runs)), _ROW, "low"):
        for shard, index in _later_twins(bucket):
            repeats[shard].append(index)
    return {shard: sorted(indexes) for shard, indexes in repeats.items()}


def dealt(parts: Iterable[np.ndarray], dtype: np.dtype, key: str) -> Iterator[np.ndarray]:
    """All the rows, a small share at a time. Those with one value of `key`, a digest, come together."""
    with ExitStack() as stack:
        buckets = [stack.enter_context(tempfile.TemporaryFile()) for _ in range(_N_BUCKETS)]
        held = bytearray()
        for rows in parts:
            held += rows.tobytes()
            if len(held) >= _SPILL_BYTES:
                _deal(np.frombuffer(held, dtype), key, buckets)
                held = bytearray()
        _deal(np.frombuffer(held, dtype), key, buckets)
        for bucket in filter(lambda file: file.tell(), buckets):
            bucket.seek(0)
            yield np.frombuffer(bucket.read(), dtype)


def sharing(rows: np.ndarray, key: str) -> np.ndarray:
    """The rows that are not alone with their value of `key`."""
    # Sorting bare integers is many times faster than sorting rows, and usually leaves none to sort.
    values = np.sort(rows[key])
    return rows[np.isin(rows[key], values[1:][values[1:] == values[:-1]])]


def _joined(runs: Iterable[Ids]) -> Iterator[Ids]:
    """Runs that follow each other in a shard as one, since a small file has a run of one id."""
    shard, first, held = 0, 0, bytearray()
    for own_shard, own_first, digests in runs:
        if (own_shard, own_first) != (shard, first + len(held) // ID_BYTES):
            yield shard, first, bytes(held)
            shard, first, held = own_shard, own_first, bytearray()
        held += digests
    yield shard, first, bytes(held)


def _rows(shard: int, first: int, digests: bytes) -> np.ndarray:
    rows = np.empty(len(digests) // ID_BYTES, _ROW)
    rows["high"], rows["low"] = np.frombuffer(digests, "u8").reshape(-1, 2).T
    rows["shard"], rows["index"] = shard, np.arange(first, first + len(rows))
    return rows[(rows["high"] | rows["low"]) != 0]  # A record that could not be read has no id.


def _deal(rows: np.ndarray, key: str, buckets: Sequence[IO[bytes]]) -> None:
    choice = (rows[key] % _N_BUCKETS).astype("u1")
    for number, bucket in enumerate(buckets):
        bucket.write(rows[choice == number].tobytes())


def _later_twins(rows: np.ndarray) -> list[tuple[int, int]]:
    rows = sharing(rows, "high")
    rows = rows[np.lexsort((rows["index"], rows["shard"], rows["low"], rows["high"]))]
    later = rows[1:][(rows["high"][1:] == rows["high"][:-1]) & (rows["low"][1:] == rows["low"][:-1])]
    return list(zip(later["shard"].tolist(), later["index"].tolist(), strict=True))
