"""Reading on this machine alone, to tell how long a job's workers would take over it."""

import time
from collections.abc import Iterator
from contextlib import closing

from annotator.inputs import InputSource, ReadOptions, Record, Reject
from annotator.inputs.entries import Entry, Unparsed, items_of
from annotator.inputs.fetching import Fetcher, batches_of, bytes_to_read
from annotator.inputs.reading import unpack
from annotator.plumbing.processes import Processes, count_cores
from annotator.plumbing.progress import Display
from annotator.runtime.reading.packets import PACKET_WEIGHT, weight_of
from annotator.runtime.reading.reader import show_reading

_MOST_PROCESSES = 8


class TimedReading:
    def __init__(self, sources: list[InputSource], options: ReadOptions, display: Display) -> None:
        self._sources, self._options, self._display = sources, options, display
        self._n_bytes, self._n_read = sum(bytes_to_read(source, options) for source in sources), 0
        self.seconds = 0.0
        self.longest_unpacking = 0.0
        """Of one source, which can't be shared out."""

    def items(self) -> Iterator[Record | Reject]:
        return items_of(self._entries())

    def _entries(self) -> Iterator[Entry]:
        with closing(
            Processes(min(count_cores(), _MOST_PROCESSES, self._n_bytes // PACKET_WEIGHT))
        ) as processes:
            for entries, seconds in processes.map(_parsed, zip(self._unpacked())):
                self.seconds += seconds
                yield from entries

    def _unpacked(self) -> Iterator[list[Entry]]:
        entries, weight = [], 0
        for batch in batches_of((source, self._options) for source in self._sources):
            seconds, start = 0.0, time.perf_counter()
            with closing(Fetcher(batch)) as fetcher:
                for source, options in batch:
                    for entry in unpack(source, options, self._advance, fetcher.open):
                        entries.append(entry)
                        if (weight := weight + weight_of(entry)) >= PACKET_WEIGHT:
                            seconds += time.perf_counter() - start
                            yield entries
                            entries, weight, start = [], 0, time.perf_counter()
            seconds += time.perf_counter() - start
            self.seconds += seconds
            self.longest_unpacking = max(self.longest_unpacking, seconds)
        yield entries

    def _advance(self, n_bytes: int) -> None:
        self._n_read += n_bytes
        show_reading(self._display, self._n_read, self._n_bytes)


def _parsed(entries: list[Entry]) -> tuple[list[Entry], float]:
    start, parsed = time.perf_counter(), list[Entry]()
    for entry in entries:
        parsed += entry.parse() if isinstance(entry, Unparsed) else [entry]
    return parsed, time.perf_counter() - start
