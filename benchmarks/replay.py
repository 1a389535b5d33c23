"""The host's side of a GPU job, with no GPU: recorded answers come back through the real encoder actor.

    python benchmarks/replay.py INPUT...

For each shard the CPU first works out the network's answers, untimed. Then a worker makes the shard's files,
with the encoder replaying those. What queuing work on a device costs the encoder is in benchmarks/gpu.py.
"""

import argparse
from collections import deque
from time import process_time

import numpy as np
import torch
from job import shards

from annotator import DEFAULT_MODEL
from annotator.arrays import offsets_of
from annotator.corpus.making import make_files
from annotator.model.calls import ARC_STEPS, Answer, calls_of
from annotator.model.folder import ModelFolder
from annotator.model.local_engine import gpu_engine, local_engine
from annotator.model.values import Inputs
from annotator.pipeline.annotator import BLOCK_CHARACTERS, Annotator
from annotator.plumbing.ray_session import own_ray
from annotator.runtime.worker import dedicate_process, identity
from annotator.text.parts import blocks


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


def start_encoder():
    import ray  # Only once its environment is set.

    from annotator.runtime.actors import HEARTBEAT, Encoder

    class Replaying(Encoder):
        def load(self, answers):
            waiting = deque(answers)
            self._send = lambda call: lambda: waiting.popleft()
            return process_time()

    remote = ray.remote(num_cpus=0, concurrency_groups={HEARTBEAT: 1})(Replaying)
    encoder = remote.remote()
    return encoder, lambda answers: ray.get(encoder.load.remote(answers))


def replay(inputs, folder):
    from annotator.runtime.actors import RemoteEngine

    shape, cpu = folder.card.encoder, local_engine(folder)
    preparer = Annotator(folder, cpu)._preparer  # It must cut the text exactly as the worker's does.
    encoder, load = start_encoder()
    model = Annotator(folder, RemoteEngine(encoder, shape))
    like, n_segments, n_bytes, encoder_seconds, worker_seconds = None, 0, 0, 0.0, 0.0
    for shard in shards(inputs, identity(folder)):
        parts = blocks((record.document for record in shard.records), BLOCK_CHARACTERS)
        answers = []
        for group, call in calls_of((preparer.prepare(block).inputs for block in parts), shape):
            if not like:
                del call.buckets[1:]
                like = gpu_engine(folder, "cuda" if torch.cuda.is_available() else "cpu").send(call)()
            answers.append(recorded(cpu, Inputs.joined(group), like))
            n_bytes += sum(array.nbytes for array in (answers[-1].rows, *answers[-1].arcs.values()))
        encoder_start, start = load(answers), process_time()
        n_segments += make_files(shard, model.stream).description()["counts"].segments
        worker_seconds += process_time() - start
        encoder_seconds += load([]) - encoder_start
    print(f"{n_segments:,} segments, and {n_bytes / n_segments:.0f} bytes coming back for each")
    print(f"  the encoder's process: {n_segments / encoder_seconds:,.0f} a CPU second")
    print(f"  a worker: {n_segments / worker_seconds:,.0f} a CPU second")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    options = parser.parse_args()
    dedicate_process()
    with own_ray(1, 0):
        replay(options.inputs, ModelFolder.find(options.model))


if __name__ == "__main__":
    main()
