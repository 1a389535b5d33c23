"""Time and memory of the driver on a corpus of KWJP's size.

    python benchmarks/driver_scale.py [--shards 50000] [--documents 300]

Nothing that large is annotated. The plan and the records of a finished job are made up, with a random id
for every document and stub tables, and the real commands are run on them. The first planning is timed on
real files of one short record a shard, so it shows the cost of the shards and not of reading their text.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from annotator.corpus import layout
from annotator.corpus.commit import file_sum
from annotator.corpus.digests import DIGESTS, ID_BYTES, file_digests
from annotator.corpus.plan import Plan, PlannedSource, PlanStep, Portion
from annotator.corpus.planning.planner import Planner
from annotator.corpus.reading import Reader
from annotator.corpus.records import Counts, ShardRecord
from annotator.corpus.removing.takedowns import Removals
from annotator.corpus.runs import exclusive_run
from annotator.corpus.storage import Storage
from annotator.corpus.tables import TABLES
from annotator.inputs import ReadOptions, discover
from annotator.model.folder import ModelFolder
from annotator.runtime.worker import identity

SHARDS_A_STEP = 500
SEGMENTS_A_SHARD = 30_000
STUB = b"stub"


def write_inputs(folder: Path, n_files: int) -> None:
    for number in range(n_files):
        path = folder / f"{number // 1000:03d}/{number:06d}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"id": str(number), "text": "Ala ma kota."}))


def plan_afresh(folder: Path) -> None:
    model = identity(ModelFolder.find("pl-fast"))
    with exclusive_run(Storage.at(folder / "fresh"), "run", print) as run:
        planner = Planner(run.writer, Plan(), Removals(run.writer.storage), model, shard_chars=1)
        planner.update(discover([folder / "in"]), ReadOptions(), Reader())


def make_up_corpus(folder: Path, n_documents: int) -> None:
    model, storage = identity(ModelFolder.find("pl-fast")), Storage.at(folder / "corpus")
    sources, characters = discover([folder / "in"]), 6 * SEGMENTS_A_SHARD
    with exclusive_run(storage, "run", print) as run:
        plan = Plan()
        for first in range(0, len(sources), SHARDS_A_STEP):
            numbered = list(enumerate(sources[first : first + SHARDS_A_STEP], first))
            step = PlanStep(
                model=model,
                sources=[
                    PlannedSource(
                        number,
                        source.location,
                        source.name,
                        source.size,
                        source.fingerprint,
                        "{}",
                        True,
                        all_formats=True,
                    )
                    for number, source in numbered
                ],
                portions=[
                    Portion(number, number, 0, n_documents, n_documents, characters, os.urandom(16).hex())
                    for number, _ in numbered
                ],
                repeats={},
                complete=True,
            )
            n_records = n_documents * len(numbered)
            digests = np.frombuffer(bytearray(os.urandom(DIGESTS.itemsize * n_records)), DIGESTS)
            digests["file"] = np.uint64([file_digests(each.name)[0] for _, each in numbered]).repeat(
                n_documents
            )
            plan.append(run.writer, step, os.urandom(ID_BYTES * n_records), digests.tobytes())
        counts = Counts(
            records=n_documents, documents=n_documents, characters=characters, segments=SEGMENTS_A_SHARD
        )
        for number, shard in plan.shards.items():
            for table in TABLES:
                storage.write(layout.table_file(table, number), STUB)
            record = ShardRecord(
                shard=number,
                run=run.writer.run,
                content=shard.content,
                model=model,
                engine="onnx",
                counts=counts,
                reasons={},
                files=dict.fromkeys(TABLES, file_sum(STUB)),
                seconds={"prepare": 0.4, "encode": 1.5, "decode": 0.2, "commit": 0.1},
            )
            storage.write(layout.record_file(number), record.model_dump_json().encode())


def measure(name: str, *arguments: object) -> None:
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{name} failed")
    seconds, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    print(f"{name:<48}{seconds:>8.1f} s{cpu:>8.1f} s of CPU{usage.ru_maxrss / 1024:>8.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--shards", type=int, default=50_000)
    parser.add_argument("--documents", type=int, default=300, help="in each shard")
    # A child's peak memory starts from its parent's, so whatever is large runs in a process of its own.
    parser.add_argument("--plan", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--make-up", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.plan:
        return plan_afresh(options.plan)
    if options.make_up:
        return make_up_corpus(options.make_up, options.documents)
    print(f"{options.shards:,} shards from as many files, {options.shards * options.documents:,} documents")
    with tempfile.TemporaryDirectory() as name:
        folder, corpus = Path(name), Path(name, "corpus")
        write_inputs(folder / "in", options.shards)
        subprocess.run(
            [sys.executable, __file__, "--make-up", name, "--documents", str(options.documents)], check=True
        )
        run = ("-m", "annotator", "run", folder / "in", "--output", corpus, "--gpus", 0)
        measure("first planning", __file__, "--plan", folder)
        (folder / "in/new.txt").write_text("Nowy dokument.")
        measure("planning one more file, and annotating it", *run)
        (corpus / layout.record_file(options.shards)).unlink()
        measure("resuming, and annotating the last shard", *run)
        measure("status", "-m", "annotator", "status", corpus)
    return None


if __name__ == "__main__":
    main()
