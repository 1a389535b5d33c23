"""A whole job beside one core: the stages' cost, the workers' efficiency and memory, and the corpus's size.

    python benchmarks/job.py INPUT... [--workers 2] [--skip-one-core | --skip-job]

First one process does a worker's work, shard by shard, and its CPU time is split between the stages. Reading
the input is left out. Then `annotator run` does the same input, timed by the wall clock with its start-up.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path
from time import perf_counter, process_time, sleep

import psutil
from measuring import TimedEngine

from annotator import DEFAULT_MODEL
from annotator.corpus.making import make_files
from annotator.corpus.reader import Corpus
from annotator.corpus.shard_input import ShardInput
from annotator.inputs import ReadOptions, Record, discover, read
from annotator.model.folder import ModelFolder
from annotator.model.local_engine import local_engine
from annotator.pipeline.annotator import Annotator
from annotator.runtime.settings import AnnotationJob
from annotator.runtime.worker import dedicate_process, identity


def shards(inputs, maker):
    items, size = [], 0
    for source in discover(inputs):
        for item in read(source, ReadOptions()):
            items.append(item)
            size += len(item.document.text) if isinstance(item, Record) else 0
            if size >= AnnotationJob().shard_chars:
                yield ShardInput(0, "", 0, items, maker=maker)
                items, size = [], 0
    yield ShardInput(0, "", 0, items, maker=maker)


def one_core(inputs, name):
    """The segments a CPU second of annotating alone."""
    dedicate_process()
    folder = ModelFolder.find(name)
    engine = TimedEngine(local_engine(folder))
    model = Annotator(folder, engine)
    segments, seconds = 0, Counter()

    def timed(stage, function):
        def call(*arguments):
            start = process_time()
            result = function(*arguments)
            seconds[stage] += process_time() - start
            return result

        return call

    def annotate(documents):
        batches = model.stream(documents)
        return iter(timed("annotate", lambda: next(batches, None)), None)

    def files_of(shard):
        return make_files(shard, annotate).description()

    model._decoder.decode = timed("decode", model._decoder.decode)
    for shard in shards(inputs, identity(folder)):
        segments += timed("all", files_of)(shard)["counts"].segments
    stages = {
        "prepare": seconds["annotate"] - engine.seconds - seconds["decode"],
        "the network": engine.seconds,
        "decode": seconds["decode"],
        "the files": seconds["all"] - seconds["annotate"],
        "annotate()": seconds["annotate"],
        "a worker outside the network": seconds["all"] - engine.seconds,
    }
    print(f"{segments:,} segments")
    for stage, spent in stages.items():
        print(f"  {stage}: {segments / spent:,.0f} a CPU second, {1e6 * spent / segments:.2f} µs each")
    return segments / seconds["annotate"]


def peak_memory(job):
    """The highest peak of resident memory among the job's workers, read from Linux's /proc until it ends."""
    peak = 0
    while job.poll() is None:
        with suppress(psutil.Error, OSError, IndexError):
            for process in psutil.Process(job.pid).children(recursive=True):
                if process.name().startswith("ray::Worker") or "multiprocessing" in " ".join(
                    process.cmdline()
                ):
                    status = Path(f"/proc/{process.pid}/status").read_text()
                    peak = max(peak, 1024 * int(status.split("VmHWM:")[1].split()[0]))
        sleep(0.5)
    return peak


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--skip-one-core", action="store_true")
    parser.add_argument("--skip-job", action="store_true")
    options = parser.parse_args()
    alone = None if options.skip_one_core else one_core(options.inputs, options.model)
    if options.skip_job:
        return

    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "annotator", "run", *options.inputs, "--output", folder]
        start = perf_counter()
        job = subprocess.Popen([*command, "--model", options.model, "--workers", str(options.workers)])
        memory = peak_memory(job)
        seconds = perf_counter() - start
        if job.returncode:
            sys.exit(job.returncode)
        segments = Corpus.open(folder).counts.segments
        sizes = {
            name: sum(file.stat().st_size for file in Path(folder, name).iterdir())
            for name in ("tokens", "documents")
        }
    print(f"annotator run: {segments:,} segments in {seconds:.1f} s, {segments / seconds:,.0f} a second")
    if alone:
        print(f"  of {options.workers} times annotate(): {segments / seconds / options.workers / alone:.1%}")
    print(f"  a worker's peak memory: {memory / 1e6:.0f} MB")
    print("  bytes a segment: " + ", ".join(f"{name} {size / segments:.1f}" for name, size in sizes.items()))


if __name__ == "__main__":
    main()
