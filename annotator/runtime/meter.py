"""Keeps a run's record up to date: its progress, and each stage's busy and waiting time."""

import time
from collections import defaultdict
from collections.abc import Collection

from annotator.corpus.plan import Plan
from annotator.corpus.records import ShardRecord
from annotator.corpus.runs import RunRecord, StageTime
from annotator.corpus.status import seconds_left
from annotator.plumbing.figures import counted, duration
from annotator.plumbing.progress import Display


class Meter:
    def __init__(self, record: RunRecord, plan: Plan) -> None:
        self.record = record
        record.characters = record.segments = 0
        record.seconds = 0
        self._plan = plan
        self.n_shards = self.n_left = self.characters = self.characters_left = 0
        self.n_workers = self.n_encoders = 0
        self._seconds: dict[str, float] = defaultdict(float)
        self._ticked: float | None = None

    @property
    def segments_a_second(self) -> float:
        return self.record.segments / self.record.seconds if self.record.seconds else 0.0

    @property
    def seconds_left(self) -> float | None:
        return seconds_left(self.record, self.characters_left)

    def expect(self, shards: Collection[int]) -> None:
        planned = self._plan.shards
        self.n_shards, self.characters = len(planned), sum(shard.characters for shard in planned.values())
        self.n_left += len(shards)
        self.characters_left += sum(planned[number].characters for number in shards)

    def tick(self, n_workers: int, n_encoders: int) -> None:
        """The clock starts with the first worker: start-up says nothing about the speed to come."""
        now = time.perf_counter()
        if self._ticked is not None:
            self._add({"wall": now - self._ticked, "encoders": self.n_encoders * (now - self._ticked)})
        if n_workers or self._ticked is not None:
            self._ticked = now
        self.n_workers, self.n_encoders = n_workers, n_encoders
        self.record.workers = max(self.record.workers, n_workers)
        self.record.encoders = max(self.record.encoders, n_encoders)

    def has_read(self, seconds: float) -> None:
        self._add({"read": seconds})

    def has_committed(self, shard: ShardRecord) -> None:
        self.tick(self.n_workers, self.n_encoders)
        seconds = dict(shard.seconds)
        if "encoder" in seconds:  # Then what the worker timed as encoding was a wait.
            seconds["encoder wait"], seconds["encode"] = seconds.get("encode", 0), seconds["encoder"]
        self._add(seconds)
        characters = self._plan.shards[shard.shard].characters
        self.n_left -= 1
        self.characters_left -= characters
        total, record = self._seconds, self.record
        record.characters += characters
        record.segments += shard.counts.segments
        record.seconds = total["wall"]
        record.stages = {
            "read": StageTime(busy=total["read"], waiting=max(0, total["wall"] - total["read"])),
            "prepare": StageTime(busy=total["prepare"], waiting=total["idle"]),
            "encode": StageTime(busy=total["encode"], waiting=max(0, total["encoders"] - total["encoder"])),
            "decode": StageTime(busy=total["decode"], waiting=total["encoder wait"]),
            "commit": StageTime(busy=total["commit"], waiting=total["storage"]),
        }

    def show(self, display: Display) -> None:
        done = self.characters - self.characters_left
        n_done = self.n_shards - self.n_left
        parts = [f"{done * 100 // max(self.characters, 1)}%", f"{n_done:,}/{self.n_shards:,} shards"]
        if self.seconds_left is not None:
            parts += [f"{self.segments_a_second:,.0f} segments/s", f"{duration(self.seconds_left)} left"]
        parts.append(counted(self.n_workers, "worker") if self.n_workers else "waiting for workers")
        if self.n_encoders:
            parts.append(counted(self.n_encoders, "GPU"))
        display.show(", ".join(parts), done, self.characters)

    def _add(self, seconds: dict[str, float]) -> None:
        for name, spent in seconds.items():
            self._seconds[name] += spent
