"""A whole job beside one core: the stages' cost, the workers' efficiency and memory, and the corpus's size.

    python benchmarks/job.py INPUT... [--workers 2] [--skip-one-core]

First one process reads, annotates and encodes Parquet, shard by shard, and its CPU time is split between
those. Then `annotator run` does the same input, timed by the wall clock with its start-up.
"""

import argparse
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from time import perf_counter, process_time, sleep

import psutil
from measuring import TimedEngine

from annotator import DEFAULT_MODEL
from annotator.corpus.commit import ShardFiles
from annotator.corpus.reader import Corpus
from annotator.corpus.shard_input import ShardInput
from annotator.inputs import ReadOptions, Record, discover, read
from annotator.model.folder import ModelFolder
from annotator.model.local_engine import local_engine
from annotator.pipeline.annotator import Annotator
from annotator.runtime.settings import AnnotationJob
from annotator.runtime.worker import identity


def shards(inputs):
    items, size = [], 0
    for source in discover(inputs):
        for item in read(source, ReadOptions()):
            items.append(item)
            size += len(item.document.text) if isinstance(item, Record) else 0
            if size >= AnnotationJob().shard_chars:
                yield ShardInput(0, "", 0, items)
                items, size = [], 0
    yield ShardInput(0, "", 0, items)


def one_core(inputs, name):
    """The segments a CPU second of `annotate()` alone."""
    folder = ModelFolder.find(name)
    engine = TimedEngine(local_engine(folder))
    model = Annotator(folder, engine)
    segments, annotating, start = 0, 0.0, process_time()
    for shard in shards(inputs):
        before = process_time()
        table = model.annotate(record.document.text for record in shard.records)
        annotating += process_time() - before
        segments += len(table)
        ShardFiles.build(identity(folder), shard.documents(), shard.rejected(), table.to_batches())
    rest = process_time() - start - engine.seconds
    print(f"{segments:,} segments. In a CPU second:")
    print(f"  annotate(): {segments / annotating:,.0f}")
    print(f"  the network: {segments / engine.seconds:,.0f}")
    print(f"  everything but the network: {segments / rest:,.0f}")
    return segments / annotating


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
    options = parser.parse_args()
    alone = None if options.skip_one_core else one_core(options.inputs, options.model)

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
