"""Finding repeated ids in memory that does not grow with the corpus."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import IO

import numpy as np

from annotator.corpus.digests import ID_BYTES

_ROW = np.dtype([("high", "u8"), ("low", "u8"), ("shard", "u4"), ("index", "u4")])
_N_BUCKETS = 64
_SPILL_BYTES = 8 * 2**20


def find_repeats(runs: Iterable[tuple[int, int, bytes]]) -> dict[int, list[int]]:
    """For each shard, the indexes of its records whose id stands earlier in the corpus.

    `runs` holds, in any order, a shard, an index within it, and the id digests of the records from there
    on. They are dealt by digest into temporary files, so only one file's share is ever sorted at once.
    """
    repeats: dict[int, list[int]] = defaultdict(list)
    with ExitStack() as stack:
        buckets = [stack.enter_context(tempfile.TemporaryFile()) for _ in range(_N_BUCKETS)]
        held = bytearray()
        for shard, first, digests in runs:
            rows = np.empty(len(digests) // ID_BYTES, _ROW)
            rows["high"], rows["low"] = np.frombuffer(digests, "u8").reshape(-1, 2).T
            rows["shard"], rows["index"] = shard, np.arange(first, first + len(rows))
            held += rows.tobytes()
            if len(held) >= _SPILL_BYTES:
                _deal(held, buckets)
                held = bytearray()
        _deal(held, buckets)
        for bucket in buckets:
            bucket.seek(0)
            for shard, index in _later_twins(np.frombuffer(bucket.read(), _ROW)):
                repeats[shard].append(index)
    return {shard: sorted(indexes) for shard, indexes in repeats.items()}


def _deal(held: bytearray, buckets: Sequence[IO[bytes]]) -> None:
    rows = np.frombuffer(held, _ROW)
    rows = rows[(rows["high"] | rows["low"]) != 0]  # A record that could not be read has no id.
    choice = (rows["low"] % _N_BUCKETS).astype("u1")
    for number, bucket in enumerate(buckets):
        bucket.write(rows[choice == number].tobytes())


def _later_twins(rows: np.ndarray) -> list[tuple[int, int]]:
    # Sorting bare integers is many times faster than sorting rows, and usually leaves none to sort.
    high = np.sort(rows["high"])
    rows = rows[np.isin(rows["high"], high[1:][high[1:] == high[:-1]])]
    rows = rows[np.lexsort((rows["index"], rows["shard"], rows["low"], rows["high"]))]
    later = rows[1:][(rows["high"][1:] == rows["high"][:-1]) & (rows["low"][1:] == rows["low"][:-1])]
    return list(zip(later["shard"].tolist(), later["index"].tolist(), strict=True))
