"""A projection from its files to the treebank."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from annotator.errors import UserError
from annotator.plumbing import output, ray_session
from annotator.plumbing.processes import Processes, RayProcesses, count_cores
from annotator.plumbing.progress import OnProgress
from annotator.projection import induction, steps
from annotator.projection.batches import PairBatch, batches
from annotator.treebanks.files import File

LARGE = 20_000
"""From this many pairs, workers save more time than Ray takes to start."""


def project_files(
    source: File,
    target: File,
    alignments: list[File],
    result: Path,
    method: steps.Method,
    *,
    overwrite: bool = False,
    workers: int | None = None,
    address: str | None = None,
    progress: OnProgress = lambda stage, done, total: None,
) -> Counter[str]:
    """Writes the trees, whole or not at all, and returns the count of each outcome."""
    result = result.resolve()
    if any(file.path.resolve() == result for file in (source, target, *alignments)):
        raise UserError(f"the output would replace the input {result}: choose another name")
    output.check_target(result, is_folder=False, overwrite=overwrite)
    n_pairs = sum(batch.n_pairs for batch in batches(source, target, alignments))
    if not n_pairs:
        raise UserError(f"{source.name} holds no sentence")

    def reading(stage: str) -> Iterator[tuple[PairBatch]]:
        done = 0
        for batch in batches(source, target, alignments):
            yield (batch,)
            progress(stage, done := done + batch.n_pairs, n_pairs)

    counts = Counter({"pairs read": n_pairs})
    n_workers = workers or (count_cores() if n_pairs >= LARGE else 1)
    with output.staging(result) as folder, _processes(n_workers, address) as pool:
        types = None
        if method.iterations and not method.plain:
            rounds = count(1)
            types = induction.estimate(
                pool.map(steps.candidates, reading("Ranking trees"), method),
                method.iterations,
                folder,
                lambda: progress("Estimating", n_pairs * next(rounds) // method.iterations, n_pairs),
            )
        staged = folder / "trees"
        with output.create(staged, output.COMPRESSIONS.get(result.suffix.lower())) as file:
            for text, own in pool.map(steps.final_trees, reading("Writing"), method, types):
                file.write(text)
                counts.update(own)
        output.publish(staged, result, overwrite=overwrite)
    return counts


@contextmanager
def _processes(n_workers: int, address: str | None) -> Iterator[Processes]:
    if n_workers == 1 and not address:
        yield Processes(1)
    else:
        with ray_session.cluster(address) if address else ray_session.own_ray(n_workers, 0):
            yield RayProcesses()
