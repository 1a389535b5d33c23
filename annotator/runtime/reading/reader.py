"""The driver's side of reading: workers run ahead in any order, and the driver gets the records in theirs.

Consecutive sources make a batch, which one worker unpacks. It answers with packets, and any worker parses
those that need it. Parsed packets wait in the spool, which so serves both the planning and the shards.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from heapq import heappop, heappush
from itertools import islice
from operator import attrgetter

from annotator.corpus.reading import Reader, Wanted
from annotator.errors import UserError
from annotator.inputs import InputSource, ReadOptions, Record, Reject
from annotator.inputs.entries import Entry, items_of
from annotator.inputs.fetching import Batch, batches_of, bytes_to_read, cost_of
from annotator.plumbing.figures import size
from annotator.plumbing.progress import Display
from annotator.runtime.dispatcher import Dispatcher, Order
from annotator.runtime.pool import Member
from annotator.runtime.reading.packets import PACKET_WEIGHT, entries_in
from annotator.runtime.reading.spool import Spool
from annotator.runtime.reading.stream import Spooled, Stream
from annotator.runtime.reading.worker import Stretch
from annotator.runtime.worker import Blame, Fault

_UNPARSED_A_WORKER = 4


class ParallelReader(Reader):
    """Holds a few packets for each worker in memory, whatever the size of the inputs."""

    needs_model = False

    def __init__(self, dispatcher: Dispatcher, display: Display) -> None:
        self._dispatcher, self._display, self._spool = dispatcher, display, Spool()
        self.is_planning = False
        self.annotated: set[str] = set()
        """The sources that bring annotation of their own."""
        self._places: dict[str, tuple[Stream, int]] = {}  # By location.
        # Heaps of the streams that wait for a worker.
        self._batches: list[Stream] = []
        self._local_batches: list[Stream] = []
        self._unparsed: list[Stream] = []
        self._open: dict[Member, Stream] = {}
        self._awaited: Stream | None = None
        self._opened: tuple[Stream, Spooled, dict[int, list[Entry]]] | None = None
        self._store_is_local = False
        self._n_packets = self._weight = self._n_bytes = self._n_bytes_read = 0
        self.has_dropped = False

    def close(self) -> None:
        self._spool.close()

    def expect(self, wanted: Iterable[Wanted]) -> None:
        missing = {each.source.location: each for each in wanted if not self._has(each)}
        for batch in batches_of((source, options) for source, options, _ in missing.values()):
            stream = self._add(batch)
            if len(batch) == 1:
                stream.n_wanted = missing[batch[0][0].location].n_items

    def read(self, source: InputSource, options: ReadOptions) -> Iterator[Record | Reject]:
        for item in items_of(self._entries(source, options)):
            if isinstance(item, Record) and item.was_annotated:
                self.annotated.add(source.name)
            yield item

    @property
    def n_wanted(self) -> int:
        """It does not fall as the work gets done, since the shards will need the same workers."""
        return max(self._n_packets, self._weight // PACKET_WEIGHT) if self.is_planning else 0

    def prepare(self) -> None:
        for worker in [worker for worker in self._open if worker.is_gone and not self._open[worker].is_busy]:
            self._queue(self._open.pop(worker))

    def show_progress(self) -> None:
        if self.is_planning:
            show_reading(self._display, self._n_bytes_read, self._n_bytes)

    def take(self, worker: Member) -> Order | None:
        if (stream := self._choose(worker)) is None:
            return None
        if not isinstance(stream.content, bytes):
            if (before := self._open.get(worker, stream)) is not stream:
                self._queue(before)
            self._open[worker] = stream
        stream.worker, stream.is_busy = worker, True
        return stream.request(), partial(self._receive, stream, worker)

    def _choose(self, worker: Member) -> Stream | None:
        """Unpacking goes first while there is room for it: one file's can't be shared out.

        Once the plan is made, more is begun only while a shard waits, so a resumed job soon commits some.
        """
        has_room = len(self._unparsed) < _UNPARSED_A_WORKER * (self._dispatcher.n_workers + 1)
        may_run_ahead = not self._spool.is_full
        if may_run_ahead and has_room and (own := self._open.get(worker)) and own.is_wanted:
            return own
        if self._awaited and self._suits(self._awaited, worker):
            return self._awaited
        queues = [self._local_batches] if has_room and worker.is_local else []
        queues += [self._unparsed, self._batches] if has_room else [self._unparsed]
        for queue in queues if may_run_ahead and (self.is_planning or self._awaited) else ():
            while queue:
                if (stream := heappop(queue)).is_wanted and self._suits(stream, worker):
                    return stream
                if queue is self._batches and stream.is_local:
                    heappush(self._local_batches, stream)
        return None

    def _suits(self, stream: Stream, worker: Member) -> bool:
        stream.is_local |= self._store_is_local and _is_in_store(stream)
        is_free = stream.place is not None and not stream.is_busy and stream.worker in (None, worker)
        return is_free and (worker.is_local or not stream.is_local)

    def _receive(self, stream: Stream, worker: Member, outcome: Stretch | Fault) -> None:
        stream.is_busy = False
        if isinstance(outcome, Stretch):
            self._keep(stream, outcome)
        elif outcome.blame is not Blame.JOB:
            stream.failed(outcome)
        elif worker.is_local or isinstance(stream.content, bytes):
            raise UserError(outcome.message)
        else:
            stream.is_local = True
            # Finding that a store is out of reach takes minutes, so the workers don't try again.
            self._store_is_local |= _is_in_store(stream)
        if self._open.get(worker) is stream and (isinstance(outcome, Fault) or stream.place is None):
            del self._open[worker]
        if self._open.get(worker) is not stream:
            self._queue(stream)

    def _keep(self, stream: Stream, stretch: Stretch) -> None:
        for packet in stretch.packets:
            sources = packet.first_source, packet.last_source
            if packet.is_parsed:
                stream.parts.append(Spooled(*sources, self._spool.put(packet.content)))
            else:
                stream.parts.append(unparsed := Stream(packet.content, *sources))
                self._queue(unparsed)
            stream.n_items += packet.n_items
        if not isinstance(stream.content, bytes):
            self._n_packets += len(stretch.packets)
        self._n_bytes_read += stretch.n_bytes
        stream.reached(stretch.end)

    def _add(self, batch: Batch) -> Stream:
        stream = Stream(batch, 0, len(batch) - 1)
        for number, (source, options) in enumerate(batch):
            self._places[source.location] = stream, number
            self._n_bytes += bytes_to_read(source, options)
            self._weight += cost_of(source, options)
        self._queue(stream)
        return stream

    def _queue(self, stream: Stream) -> None:
        stream.worker = None
        if stream.place is not None:
            heappush(self._unparsed if isinstance(stream.content, bytes) else self._batches, stream)

    def _has(self, wanted: Wanted) -> bool:
        """Whether it is read, or on its way. What is left of a batch with gaps makes room for a new one."""
        if (place := self._place(wanted.source, wanted.options)) is None:
            return False
        if (batch := place[0]).has_gaps:
            self._drop(batch, batch)
        batch.n_wanted = 0 if batch.has_gaps else max(batch.n_wanted, wanted.n_items)
        return not batch.has_gaps

    def _place(self, source: InputSource, options: ReadOptions) -> tuple[Stream, int] | None:
        """The batch that has a source under this name and with these options, and its number there."""
        place = self._places.get(source.location)
        if place and not isinstance(batch := place[0].content, bytes):
            known, known_options = batch[place[1]]
            if known.name == source.name and _are_same(known_options, options):
                return place
        return None

    def _entries(self, source: InputSource, options: ReadOptions) -> Iterator[Entry]:
        batch, number = self._place(source, options) or (self._add([(source, options)]), 0)
        n_given = 0
        for packet in self._packets(batch, number):
            if packet.key is None:
                if self._places[source.location][0] is batch:
                    self._add([(source, options)])
                yield from islice(self._entries(source, options), n_given, None)
                return
            entries = self._open_packet(batch, packet, packet.key)[number]
            n_given += len(entries)
            yield from entries

    def _packets(self, stream: Stream, source: int) -> Iterator[Spooled]:
        at = bisect_left(stream.parts, source, key=attrgetter("last_source"))
        while True:
            while at == len(stream.parts) and stream.place is not None:
                self._awaited = stream
                self._dispatcher.turn()
            self._awaited = None
            if at == len(stream.parts) or (part := stream.parts[at]).first_source > source:
                return
            if part.last_source >= source:
                yield from self._packets(part, source) if isinstance(part, Stream) else [part]
            at += 1

    def _open_packet(self, batch: Stream, packet: Spooled, key: int) -> dict[int, list[Entry]]:
        """Its entries by source."""
        if self._opened and self._opened[1] is packet:
            return self._opened[2]
        if self._opened and self._spool.is_crowded:
            self._drop(*self._opened[:2])
        entries = defaultdict(list)
        for source, entry in entries_in(self._spool.get(key)):
            entries[source].append(entry)
        self._opened = batch, packet, entries
        self._dispatcher.turn(wait=False)  # The workers must not wait until the driver has caught up.
        return entries

    def _drop(self, batch: Stream, part: Spooled | Stream) -> None:
        batch.has_gaps = self.has_dropped = True
        if isinstance(part, Stream):
            for inner in part.parts:
                self._drop(batch, inner)
        elif part.key is not None:
            self._spool.drop(part.key)
            part.key = None


def show_reading(display: Display, n_bytes_read: int, n_bytes: int) -> None:
    display.show(
        f"Reading the inputs: {size(min(n_bytes_read, n_bytes))} of {size(n_bytes)}", n_bytes_read, n_bytes
    )


def _are_same(options: ReadOptions, other: ReadOptions) -> bool:
    """Pydantic's own comparison also asks which were given."""
    return options is other or (type(options) is type(other) and vars(options) == vars(other))


def _is_in_store(stream: Stream) -> bool:
    return not isinstance(stream.content, bytes) and any(
        "://" in source.location for source, _ in stream.content
    )
