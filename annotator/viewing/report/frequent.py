"""Counts the commonest items of a stream that has too many kinds to count them all."""

from collections import Counter
from typing import Generic, TypeVar

T = TypeVar("T")


class Frequent(Generic[T]):
    """Keeps up to `capacity` items, and forgets the rarer half when full.

    Counts are exact until then. Afterwards each is too low by at most `error`.
    """

    def __init__(self, capacity: int) -> None:
        self.counts: Counter[str] = Counter()
        self.examples: dict[str, T] = {}
        self.error = 0
        self._capacity = capacity

    def add(self, item: str, count: int = 1, example: T | None = None) -> None:
        """Count `item`. The first `example` of it is kept."""
        self.counts[item] += count
        if example is not None:
            self.examples.setdefault(item, example)
        if len(self.counts) > self._capacity:
            *kept, (_, highest_dropped) = self.counts.most_common(self._capacity // 2 + 1)
            self.error += highest_dropped
            self.counts = Counter(dict(kept))
            self.examples = {item: each for item, each in self.examples.items() if item in self.counts}

    def most_common(self, limit: int) -> list[tuple[str, int]]:
        """By count, and alphabetically among equals."""
        return sorted(self.counts.items(), key=lambda pair: (-pair[1], pair[0]))[:limit]
