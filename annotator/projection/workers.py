"""Maps a function over batches, in order: in this process, or on Ray with a bounded number in flight."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from annotator.errors import UserError
from annotator.plumbing import ray_session
from annotator.projection.batches import PairBatch

Map = Callable[..., Iterator[Any]]


@contextmanager
def mapping(n_workers: int, address: str | None) -> Iterator[Map]:
    if n_workers == 1 and not address:
        yield _here
    else:
        with ray_session.cluster(address) if address else ray_session.own_ray(n_workers, 0):
            yield _on_ray


def _here(function: Callable[..., Any], batches: Iterable[PairBatch], *arguments: Any) -> Iterator[Any]:
    return (function(batch, *arguments) for batch in batches)


def _on_ray(function: Callable[..., Any], batches: Iterable[PairBatch], *arguments: Any) -> Iterator[Any]:
    import ray

    def oldest() -> Any:
        try:
            return ray.get(waiting.popleft())
        except ray.exceptions.RayError as error:
            cause = getattr(error, "cause", None)
            raise (
                cause if isinstance(cause, UserError) else UserError(f"a worker failed: {cause or error}")
            ) from None

    task, shared = ray.remote(function), list(map(ray.put, arguments))
    waiting: deque[Any] = deque()
    for batch in batches:
        waiting.append(task.remote(batch, *shared))
        while len(waiting) > 2 * max(1, ray.cluster_resources().get("CPU", 1)):
            yield oldest()
    while waiting:
        yield oldest()
