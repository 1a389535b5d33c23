"""Verifying a corpus on all of a machine's cores."""

import multiprocessing
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack

from annotator.corpus.reader import Corpus, Shard
from annotator.corpus.verify import ShardReport, check_shard, verify
from annotator.runtime.machine import count_cores
from annotator.runtime.pool import die_with_parent
from annotator.runtime.progress import Display

_SEGMENTS_WORTH_A_PROCESS = 2_000_000


def verify_in_parallel(corpus: Corpus, workers: int | None, display: Display) -> list[str]:
    n_processes = workers or min(count_cores(), corpus.counts.segments // _SEGMENTS_WORTH_A_PROCESS)

    def check_all(shards: list[Shard]) -> Iterator[ShardReport]:
        with ExitStack() as stack:
            reports: Iterator[ShardReport] = map(check_shard, shards)
            if n_processes > 1:
                pool = ProcessPoolExecutor(n_processes, multiprocessing.get_context("spawn"), die_with_parent)
                stack.callback(pool.shutdown, cancel_futures=True)
                reports = pool.map(check_shard, shards)
            for done, report in enumerate(reports, 1):
                display.show(f"Checked {done:,}/{len(shards):,} shards", done, len(shards))
                yield report

    return verify(corpus, check_all)
