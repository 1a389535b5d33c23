"""The host's side of a GPU job, with no GPU: recorded answers come back through the real encoder actor.

    python benchmarks/replay.py INPUT... [--answers FOLDER]

First the CPU works out the network's answers, untimed. Then a worker, in an actor of its own, makes each
shard's files while the encoder replays those. What queuing work on a device costs the encoder is in
benchmarks/gpu.py. `--answers` keeps them for another run with the same input and model.
"""

import argparse
import pickle
import sys
import tempfile
from collections import deque
from pathlib import Path
from time import process_time

import numpy as np
from job import shards

from annotator import DEFAULT_MODEL
from annotator.arrays import offsets_of
from annotator.corpus.making import make_files
from annotator.model.calls import ARC_STEPS, Answer, calls_of
from annotator.model.folder import ModelFolder
from annotator.model.local_engine import gpu_engine, local_engine
from annotator.model.values import Inputs
from annotator.pipeline.annotator import BLOCK_CHARACTERS, Annotator
from annotator.pipeline.prepare import Preparer
from annotator.plumbing.ray_session import own_ray
from annotator.runtime.worker import dedicate_process, identity
from annotator.text.parts import blocks

ENCODER_FLOOR, WORKER_FLOOR, MOST_BYTES = 2_000_000, 150_000, 200


def recorded(engine, inputs, like):
    """A CPU's outputs in the form of a GPU's answer."""
    outputs = engine.run(inputs)
    rows = np.empty(inputs.offsets[-1], like.rows.dtype)
    for name in rows.dtype.names:
        rows[name] = getattr(outputs, name)
    lengths = np.repeat(np.diff(inputs.offsets), np.diff(inputs.offsets))

    def codes(scores):
        best = np.repeat(np.maximum.reduceat(scores, offsets_of(lengths)[:-1]), lengths)
        return np.rint(np.sqrt(best - scores) * ARC_STEPS).clip(max=255).astype(np.uint8)

    return Answer(rows, {name: codes(getattr(outputs, name)) for name in like.arcs})


def record(inputs, folder, store):
    """Writes a file of answers for each shard."""
    shape, cpu, like = folder.card.encoder, local_engine(folder), None
    preparer = Preparer(folder)
    for number, shard in enumerate(shards(inputs, identity(folder))):
        if (path := store / f"{number}.pickle").exists():
            continue
        parts = blocks((record.document for record in shard.records), BLOCK_CHARACTERS)
        answers = []
        for group, call in calls_of((preparer.prepare(block).inputs for block in parts), shape):
            if not like:
                del call.buckets[1:]
                like = gpu_engine(folder, "cpu").send(call)()
            answers.append(recorded(cpu, Inputs.joined(group), like))
        path.write_bytes(pickle.dumps(answers))


def replay(inputs, folder, store):
    """Whether the floors hold."""
    import ray  # Only once its environment is set.

    from annotator.runtime.actors import HEARTBEAT, Encoder, RemoteEngine

    @ray.remote(num_cpus=0, concurrency_groups={HEARTBEAT: 1})
    class Replaying(Encoder):
        def load(self, path):
            waiting = deque(pickle.loads(path.read_bytes()))
            self._send = lambda call: lambda: waiting.popleft()
            n_bytes = sum(array.nbytes for each in waiting for array in (each.rows, *each.arcs.values()))
            return process_time(), n_bytes

        def seconds(self):
            return process_time()

    @ray.remote
    class Working:
        def __init__(self, path, encoder):
            dedicate_process()
            folder = ModelFolder.find(path)
            self.model = Annotator(folder, RemoteEngine(encoder, folder.card.encoder), feeds_gpu=True)

        def make(self, shard):
            return make_files(shard, self.model.stream).description()["counts"].segments

        def seconds(self):
            return process_time()

    encoder = Replaying.remote()
    worker = Working.remote(folder.path, encoder)
    n_segments, n_bytes, encoder_seconds, worker_start = 0, 0, 0.0, ray.get(worker.seconds.remote())
    for number, shard in enumerate(shards(inputs, identity(folder))):
        encoder_start, size = ray.get(encoder.load.remote(store / f"{number}.pickle"))
        n_segments += ray.get(worker.make.remote(shard))
        n_bytes += size
        encoder_seconds += ray.get(encoder.seconds.remote()) - encoder_start
    encoder_speed = n_segments / encoder_seconds
    worker_speed = n_segments / (ray.get(worker.seconds.remote()) - worker_start)
    print(f"{n_segments:,} segments, and {n_bytes / n_segments:.0f} bytes coming back for each")
    print(f"  the encoder's process: {encoder_speed:,.0f} a CPU second")
    print(f"  a worker: {worker_speed:,.0f} a CPU second")
    return (
        encoder_speed >= ENCODER_FLOOR and worker_speed >= WORKER_FLOOR and n_bytes <= MOST_BYTES * n_segments
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--answers", type=Path)
    options = parser.parse_args()
    dedicate_process()
    folder = ModelFolder.find(options.model)
    with tempfile.TemporaryDirectory() as temporary:
        store = (options.answers or Path(temporary)).resolve()
        store.mkdir(parents=True, exist_ok=True)
        record(options.inputs, folder, store)
        with own_ray(1, 0):
            if not replay(options.inputs, folder, store):
                sys.exit("below a floor")


if __name__ == "__main__":
    main()
