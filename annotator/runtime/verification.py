"""Verifying a corpus on all of a machine's cores."""

from collections.abc import Iterator
from contextlib import closing

from annotator.corpus.checking.verify import ShardReport, check_shard, verify
from annotator.corpus.reader import Corpus, Shard
from annotator.plumbing.processes import Processes, count_cores
from annotator.plumbing.progress import Display

_SEGMENTS_WORTH_A_PROCESS = 2_000_000


def verify_in_parallel(corpus: Corpus, workers: int | None, display: Display) -> list[str]:
    n_processes = workers or min(count_cores(), corpus.counts.segments // _SEGMENTS_WORTH_A_PROCESS)

    def check_all(shards: list[Shard]) -> Iterator[ShardReport]:
        with closing(Processes(n_processes)) as processes:
            reports = processes.map(check_shard, ((shard,) for shard in shards))
            for done, report in enumerate(reports, 1):
                display.show(f"Checked {done:,}/{len(shards):,} shards", done, len(shards))
                yield report

    return verify(corpus, check_all)
