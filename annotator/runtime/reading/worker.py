"""A worker's side of reading: it unpacks a batch of sources, or parses a packet, a stretch at a time."""

import io
import signal
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import count

from pyarrow.fs import FileSystem, LocalFileSystem

from annotator.corpus.digests import text_digest
from annotator.errors import InputError, UserError
from annotator.inputs import InputSource, Record, Reject
from annotator.inputs.discovery import look_again
from annotator.inputs.entries import Entry, Unparsed
from annotator.inputs.fetching import Batch, Fetcher
from annotator.inputs.reading import unpack
from annotator.inputs.source import Progress
from annotator.runtime.heartbeat import LONG_STEP_SECONDS, READING_CPU_SECONDS, Steps
from annotator.runtime.reading.packets import (
    ENTRY_WEIGHT,
    PACKET_WEIGHT,
    Numbered,
    Packet,
    entries_in,
    weight_of,
)
from annotator.runtime.worker import Blame, Fault, describe

_MOST_PACKETS = 4
_UNPACKING_SECONDS = 0.5  # Other workers may be waiting for something to parse.
MOST_ENTRIES = _MOST_PACKETS * PACKET_WEIGHT // ENTRY_WEIGHT
"""Of one answer from unpacking, or in one packet."""

_CRASH = ("corrupt", "the library that reads it crashed, ran out of memory or hung")

Place = tuple[int, int]
"""In a batch, a source's number and how many of its entries lie behind. In a packet, 0 and the same count."""


@dataclass(frozen=True)
class Read:
    """Go on from `start` in a batch, or in a packet's content.

    What follows a `fatal` place has crashed workers, and is rejected. A `careful` request takes one entry.
    """

    stream: int
    content: Batch | bytes
    start: Place
    fatal: frozenset[Place]
    is_careful: bool


@dataclass
class Stretch:
    packets: list[Packet] = field(default_factory=list)
    end: Place | None = None  # None if nothing follows.
    n_bytes: int = 0  # Of the sources, as they are stored.


class ReadingWorker:
    """Keeps its place in the last batch. Unless it `is_local`, it may see other files than the driver."""

    def __init__(self, steps: Steps, *, is_local: bool) -> None:
        self._steps, self._is_local = steps, is_local
        self._open: Generator[tuple[Place, Entry], None, None] | None = None
        self._reached: tuple[int, Place | None] | None = None
        self._n_bytes = 0

    def handle(self, request: Read) -> Stretch | Fault:
        try:
            with self._steps.step(LONG_STEP_SECONDS):
                self._renew_limits()
                if isinstance(request.content, bytes):
                    return self._parse(request, request.content)
                return self._unpack(request, request.content)
        except (UserError, OSError, ImportError) as error:
            return Fault(Blame.JOB, describe(error))
        except Exception as error:
            return Fault(Blame.WORKER, describe(error))
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)

    def _renew_limits(self) -> None:
        """Waiting for a store or a child process takes no CPU time, so that has the tighter limit."""
        self._steps.renew(LONG_STEP_SECONDS)
        signal.setitimer(signal.ITIMER_PROF, READING_CPU_SECONDS)  # Its signal ends the process.

    def _parse(self, request: Read, content: bytes) -> Stretch:
        entries, packer = entries_in(content), _Packer()
        first = request.start[1]
        end = first + 1 if request.is_careful else len(entries)
        for index, (source, entry) in enumerate(entries[first:end], first):
            self._renew_limits()
            for parsed in _parsed(entry, is_fatal=(0, index) in request.fatal):
                packer.add(source, parsed)
        return Stretch(packer.finish(), (0, end) if end < len(entries) else None)

    def _unpack(self, request: Read, batch: Batch) -> Stretch:
        reached, self._reached = self._reached, None
        if not self._open or reached != (request.stream, request.start):
            if self._open:
                self._open.close()
            self._open = self._entries(request, batch)
        packer, end, deadline = _Packer(), None, time.monotonic() + _UNPACKING_SECONDS
        for place, entry in self._open:
            packer.add(place[0], entry)
            is_late = packer.is_between_packets and time.monotonic() > deadline
            if request.is_careful or is_late or len(packer.packets) == _MOST_PACKETS:
                end = place
                break
        self._reached = request.stream, end
        n_bytes, self._n_bytes = self._n_bytes, 0
        return Stretch(packer.finish(), end, n_bytes)

    def _entries(self, request: Read, batch: Batch) -> Generator[tuple[Place, Entry], None, None]:
        """Each entry after the start, with the place behind it."""
        rest = batch[request.start[0] :]
        if not self._is_local:
            _require_same_files(source for source, _ in rest)
        with closing(Fetcher(rest)) as fetcher:

            def open_stored(
                filesystem: FileSystem, path: str, progress: Progress | None
            ) -> io.BufferedReader:
                def advance(n_bytes: int) -> None:
                    self._renew_limits()
                    if progress:
                        progress(n_bytes)

                return fetcher.open(filesystem, path, advance)

            for number, (source, options) in enumerate(rest, request.start[0]):
                with closing(unpack(source, options, self._count, open_stored)) as entries:
                    for n_behind, entry in enumerate(_past_crashes(entries, number, request.fatal), 1):
                        self._renew_limits()
                        if (number, n_behind) > request.start:
                            yield (number, n_behind), entry
                        else:
                            self._n_bytes = 0

    def _count(self, n_bytes: int) -> None:
        self._n_bytes += n_bytes


class _Packer:
    def __init__(self) -> None:
        self.packets: list[Packet] = []
        self._entries: list[Numbered] = []
        self._weight = 0

    @property
    def is_between_packets(self) -> bool:
        return not self._entries

    def add(self, source: int, entry: Entry) -> None:
        if isinstance(entry, Record) and not entry.text_digest:
            entry = replace(entry, text_digest=text_digest(entry.document.text))
        self._entries.append((source, entry))
        self._weight += weight_of(entry)
        if self._weight >= PACKET_WEIGHT:
            self.finish()

    def finish(self) -> list[Packet]:
        if self._entries:
            self.packets.append(Packet.of(self._entries))
        self._entries, self._weight = [], 0
        return self.packets


def _parsed(entry: Entry, *, is_fatal: bool) -> Iterable[Entry]:
    if not isinstance(entry, Unparsed):
        return [entry]
    return [Reject(entry.name, entry.position, *_CRASH)] if is_fatal else entry.parse()


def _past_crashes(
    entries: Generator[Entry, None, None], source: int, fatal: frozenset[Place]
) -> Iterator[Entry]:
    for n_behind in count():
        entry = entries.throw(InputError(*_CRASH)) if (source, n_behind) in fatal else next(entries, None)
        if entry is None:
            return
        yield entry


def _require_same_files(sources: Iterable[InputSource]) -> None:
    """A path may name another file on this machine, or none."""
    on_disk = [source for source in sources if isinstance(source.filesystem, LocalFileSystem)]
    for source, here in zip(on_disk, look_again(on_disk), strict=True):
        if here is None or here.fingerprint != source.fingerprint:
            raise UserError(f"this worker does not see {source.location}")
