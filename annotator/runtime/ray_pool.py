"""Workers and encoders as Ray actors, kept at the size of the cluster.

Ray restarts and retries nothing here. The driver does, as it alone can tell a lost node from a record
that crashes its worker, and can revoke a worker that is only thought dead.
"""

import math
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from annotator.corpus.writer import Writer
from annotator.errors import UserError
from annotator.model.folder import ModelFolder
from annotator.runtime.actors import HEARTBEAT, Encoder, ModelFiles, Started, Worker, unshared
from annotator.runtime.heartbeat import NO_PROGRESS, Listener
from annotator.runtime.machine import count_cluster_workers, worker_memory
from annotator.runtime.pool import Member
from annotator.runtime.reading.worker import Read, Stretch
from annotator.runtime.worker import Blame, Fault, Outcome, Request

_SURVEY_SECONDS = 1.0
_CHECK_SECONDS = 120
_PATIENCE_SECONDS = 600
_NO_WORKER = (
    "No worker has been ready for ten minutes. `ray status` shows what the cluster lacks, and `ray monitor` "
    "why it can't grow: check its quota, and that the head may start nodes."
)


@dataclass(eq=False)
class PoolActor(Member):
    actor: Any
    starting: Future[Started] | None
    writer: Writer | None = None
    node: str = ""
    encoder: "PoolActor | None" = None  # The one that a worker last used.
    beat: Future[bool] | None = None
    # Ray may take any time to find it a node.
    listener: Listener = field(default_factory=lambda: Listener(first_beat_within=math.inf))
    is_stuck: bool = False


def choose_encoder(
    worker: PoolActor, workers: list[PoolActor], encoders: list[PoolActor]
) -> PoolActor | None:
    """The least used encoder of the worker's own node, or else of the cluster."""
    load = Counter(other.encoder for other in workers if other is not worker)
    return min(encoders, key=lambda encoder: (encoder.node != worker.node, load[encoder]), default=None)


class RayPool:
    """`workers` and `gpus` of None follow the cluster. A number is asked for, which makes it scale up."""

    def __init__(
        self,
        writer: Writer,
        folder: ModelFolder,
        workers: int | None,
        gpus: int | None,
        say: Callable[[str], None],
    ) -> None:
        self._run, self._asked_workers, self._asked_gpus, self._say = writer, workers, gpus, say
        self._card, self._model_files = folder.card, ModelFiles.of(folder)
        self._workers: list[PoolActor] = []
        self._encoders: list[PoolActor] = []
        self._busy: dict[Future[Any], PoolActor] = {}
        self._surveyed = -_SURVEY_SECONDS
        self._uses_gpus = False
        self._size = 0
        self._failed_starts = 0
        self._hint_at = time.monotonic() + _PATIENCE_SECONDS

    @property
    def n_workers(self) -> int:
        return len(self._able_workers())

    @property
    def n_encoders(self) -> int:
        return len(_ready(self._encoders))

    @property
    def starting(self) -> list[Future[Started]]:
        return [member.starting for member in (*self._workers, *self._encoders) if member.starting]

    def resize(self, n_wanted: int) -> list[PoolActor]:
        for members in (self._encoders, self._workers):
            for member in [member for member in members if member.starting and member.starting.done()]:
                self._finish_start(member, members)
        if time.monotonic() - self._surveyed >= _SURVEY_SECONDS:
            self._drop_stuck_members()
            self._start_and_stop_actors(n_wanted)
            self._surveyed = time.monotonic()
        if self.n_workers or not n_wanted:
            self._hint_at = time.monotonic() + _PATIENCE_SECONDS
        elif time.monotonic() > self._hint_at:
            self._say(_NO_WORKER)
            self._hint_at = math.inf
        return self._idle()

    def submit(self, worker: Member, request: Request | Read) -> Future[Any]:
        assert isinstance(worker, PoolActor)
        worker.encoder = choose_encoder(worker, self._workers, _ready(self._encoders))
        future: Future[Any] = worker.actor.handle.remote(
            request, worker.encoder and worker.encoder.actor
        ).future()
        self._busy[future] = worker
        return future

    def outcome(self, future: Future[Any]) -> Outcome | Stretch:
        worker = self._busy.pop(future)
        try:
            outcome: Outcome | Stretch = future.result()
        except ray.exceptions.RayError as error:
            self._drop(worker, self._workers)
            assert worker.writer
            worker.writer.revoke()  # It may only be thought dead. One with no request in hand writes nothing.
            if worker.is_stuck and worker.node in _live_nodes():
                return Fault(Blame.WORKER, f"the worker {NO_PROGRESS}")
            if isinstance(error, ray.exceptions.ActorUnavailableError) or worker.node not in _live_nodes():
                return Fault(Blame.NODE, "its worker's node was lost")
            is_memory = isinstance(error, ray.exceptions.OutOfMemoryError)
            return Fault(
                Blame.WORKER, "the worker's node ran out of memory" if is_memory else "the worker died"
            )
        if isinstance(outcome, Fault) and outcome.blame is Blame.ENCODER and worker.encoder:
            self._drop(worker.encoder, self._encoders)  # After a CUDA error even a live one is of no use.
            if worker.encoder.node not in _live_nodes():
                return Fault(Blame.NODE, "its encoder's node was lost")
        return outcome

    def close(self) -> None:
        for member in (*self._workers, *self._encoders):
            ray.kill(member.actor)
            member.is_gone = True

    def _able_workers(self) -> list[PoolActor]:
        """In a job with GPUs, workers wait for an encoder and leave the network to it."""
        return [] if self._uses_gpus and not _ready(self._encoders) else _ready(self._workers)

    def _idle(self) -> list[PoolActor]:
        busy = set(self._busy.values())
        return [worker for worker in self._able_workers() if worker not in busy]

    def _drop_stuck_members(self) -> None:
        for members in (self._workers, self._encoders):
            for member in list(members):
                beat = member.beat
                has_answered = bool(beat and beat.done())
                has_beaten = bool(beat and has_answered and not beat.exception() and beat.result())
                if member.listener.is_silent(has_beaten=has_beaten):
                    member.is_stuck = True
                    self._drop(member, members)
                    if member.starting:
                        self._count_failed_start(f"the last one {NO_PROGRESS}")
                elif has_answered or not beat:
                    member.beat = member.actor.beat.remote().future() if member.listener.is_due else None

    def _start_and_stop_actors(self, n_wanted: int) -> None:
        resources = ray.cluster_resources()
        n_gpus = int(resources.get("GPU", 0)) if self._asked_gpus is None else self._asked_gpus
        n_workers = min(n_wanted, self._asked_workers or count_cluster_workers(resources, self._card, n_gpus))
        n_encoders = min(n_gpus, n_workers)
        self._uses_gpus, self._size = n_encoders > 0, n_workers + n_encoders
        while len(self._encoders) < n_encoders:
            actor = _RemoteEncoder.remote()
            self._encoders.append(PoolActor(actor, actor.start.remote(self._model_files).future()))
        while len(self._workers) < n_workers:
            memory = 0 if n_gpus or self._asked_workers else _placeable(worker_memory(self._card))
            actor = _RemoteWorker.options(memory=memory).remote()
            writer = self._run.for_worker()
            starting = actor.start.remote(self._model_files, writer, not n_gpus).future()
            self._workers.append(PoolActor(actor, starting, writer))
        in_use = {member for worker in self._busy.values() for member in (worker, worker.encoder)}
        for members, size in ((self._workers, n_workers), (self._encoders, n_encoders)):
            spare = sorted(
                (member for member in members if member not in in_use), key=lambda one: not one.starting
            )
            for member in spare[: len(members) - size]:
                self._drop(member, members)

    def _finish_start(self, member: PoolActor, members: list[PoolActor]) -> None:
        future, member.starting = member.starting, None
        assert future
        try:
            started = future.result()
        except ray.exceptions.RayError as error:
            self._drop(member, members)
            self._count_failed_start(_last_line(error))
            return
        if started.error:
            self._run.require_open()
            raise UserError(
                f"node {_live_nodes().get(started.node, started.node)} can't work: {started.error}"
            )
        member.node, self._failed_starts = started.node, 0
        member.listener.hear()  # Or one that froze before its first beat would be waited for for ever.

    def _count_failed_start(self, cause: str) -> None:
        self._failed_starts += 1
        if self._failed_starts > 3 * self._size:  # Each may well lose one start to a preempted node.
            raise UserError(f"Ray's actors die as they start: {cause}")

    def _drop(self, member: PoolActor, members: list[PoolActor]) -> None:
        if member in members:
            members.remove(member)
            ray.kill(member.actor)
            member.is_gone = True


def require_shared_output(writer: Writer) -> None:
    """Have every node that can run a worker look for this run's marker."""
    look = ray.remote(num_cpus=0, max_retries=0)(Writer.is_open)
    checks = {
        node["NodeManagerAddress"] + f" ({node['NodeID'][:8]})": look.options(
            scheduling_strategy=NodeAffinitySchedulingStrategy(node["NodeID"], soft=False)
        ).remote(writer)
        for node in ray.nodes()
        if node["Alive"] and node["Resources"].get("CPU")
    }
    for name, check in checks.items():
        try:
            is_shared = ray.get(check, timeout=_CHECK_SECONDS)
        except ray.exceptions.RayTaskError as error:
            raise UserError(f"node {name} can't work: {_last_line(error)}") from error
        except ray.exceptions.RayError:
            continue  # The node is going away. If it stays, its workers make the same check.
        if not is_shared:
            writer.require_open()
            raise UserError(f"node {name} can't work: {unshared(writer)}")


def _placeable(memory: int) -> int:
    """An actor that asks for more memory than any node has would wait for ever."""
    sizes = (int(node["Resources"].get("memory", 0)) for node in ray.nodes() if node["Resources"].get("CPU"))
    return memory and min(memory, max(sizes, default=memory))


def _ready(members: list[PoolActor]) -> list[PoolActor]:
    return [member for member in members if not member.starting]


def _live_nodes() -> dict[str, str]:
    return {node["NodeID"]: node["NodeManagerAddress"] for node in ray.nodes() if node["Alive"]}


def _last_line(error: Exception) -> str:
    return str(error).strip().rpartition("\n")[2]


_RemoteWorker = ray.remote(num_cpus=1, max_concurrency=1, concurrency_groups={HEARTBEAT: 1})(Worker)
# Two calls at once, so that one batch is queued on the GPU while the results of another come back.
_RemoteEncoder = ray.remote(num_cpus=0, num_gpus=1, max_concurrency=2, concurrency_groups={HEARTBEAT: 1})(
    Encoder
)
