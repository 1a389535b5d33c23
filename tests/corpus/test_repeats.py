import random
import tracemalloc

import numpy as np

from annotator.corpus.digests import NO_ID, id_digest
from annotator.corpus.planning.repeats import find_repeats


def test_agrees_with_a_set_whatever_the_order_of_the_runs():
    chance = random.Random(0)
    shards = [[str(chance.randrange(3000)) for _ in range(100)] for _ in range(30)]
    seen, expected = set(), {}
    for number, ids in enumerate(shards):
        for index, doc_id in enumerate(ids):
            if doc_id in seen:
                expected.setdefault(number, []).append(index)
            seen.add(doc_id)
    runs = [
        (number, first, b"".join(map(id_digest, ids[first : first + 50])))
        for number, ids in enumerate(shards)
        for first in (0, 50)
    ]
    chance.shuffle(runs)
    assert find_repeats(runs) == expected


def test_unreadable_records_and_half_equal_digests_are_no_repeats():
    assert find_repeats([(0, 0, NO_ID * 2 + b"a" * 8 + b"\0" * 8 + b"a" * 8 + b"\x40" * 8)]) == {}


def test_memory_stays_far_below_the_size_of_the_ids():
    chance = np.random.default_rng(0)
    tracemalloc.start()
    try:
        assert find_repeats((shard, 0, chance.bytes(16 * 10_000)) for shard in range(400)) == {}
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 32e6  # The digests alone are 64 MB.
