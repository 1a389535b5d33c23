"""`annotate()` on one core beside other versions of it and spaCy's whole pipeline, with cold caches.

    python benchmarks/peer.py TEXTS.jsonl.zst [--against CHECKOUT|PYTHON]... [--spacy-python PYTHON]

`--against` takes a checkout whose kernels are built in place, or an interpreter that has another version.
`--spacy-python` takes one that has spaCy and pl_core_news_md. Each has a process of its own, and they take
turns at the same texts, so that a machine's changing speed affects all alike. Loading the models is not
timed. They cut text into slightly different tokens, so the ratios are those of their CPU times.
"""

import argparse
import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from measuring import read_texts

import annotator

TURN_CHARACTERS = 400_000

# Each defines `name`, `count(texts)` and `stages`.
ANNOTATOR = """
import annotator
model = annotator.load(sys.argv[1])
name, stages = f"{sys.argv[1]} in {annotator.__path__[0]}", model.seconds
count = lambda texts: len(model.annotate(texts))
"""
SPACY = """
import spacy
pipeline = spacy.load("pl_core_news_md")
name, stages = f"spaCy {spacy.__version__}", {}
count = lambda texts: sum(map(len, pipeline.pipe(texts, batch_size=32)))
"""
SERVE = """
print("{}", flush=True)
tokens = seconds = 0
for texts in map(json.loads, sys.stdin):
    start = time.process_time()
    tokens += count(texts)
    seconds += time.process_time() - start
    print(json.dumps(dict(name=name, tokens=tokens, seconds=seconds, stages=stages)), flush=True)
"""


def start(program, model, where):
    """`where` is a checkout or an interpreter."""
    is_checkout = Path(where).is_dir()
    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1")
    return subprocess.Popen(
        [
            sys.executable if is_checkout else where,
            "-P",
            "-c",
            f"import json, sys, time{program}{SERVE}",
            model,
        ],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | one_thread | {"PYTHONPATH": where if is_checkout else ""},
    )


def answer(process):
    return json.loads(process.stdout.readline() or sys.exit(f"{process.args[0]} failed"))


def turns(texts):
    turn, size = [], 0
    for text in texts:
        if size >= TURN_CHARACTERS:
            yield turn
            turn, size = [], 0
        turn.append(text)
        size += len(text)
    yield turn


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("texts")
    parser.add_argument("--against", action="append", default=[], metavar="CHECKOUT|PYTHON")
    parser.add_argument("--spacy-python")
    parser.add_argument("--model", default=annotator.DEFAULT_MODEL)
    parser.add_argument("--documents", type=int)
    options = parser.parse_args()
    for where in options.against:
        if Path(where).is_dir() and not Path(where, "annotator", "__init__.py").is_file():
            parser.error(f"{where} is not a checkout")
    peers = [(ANNOTATOR, where) for where in (str(Path(annotator.__path__[0]).parent), *options.against)]
    if options.spacy_python:
        peers.append((SPACY, options.spacy_python))

    with ExitStack() as stack:
        processes = [stack.enter_context(start(program, options.model, where)) for program, where in peers]
        totals = [answer(process) for process in processes]
        for turn in turns(read_texts(options.texts, options.documents)):
            for index, process in enumerate(processes):
                print(json.dumps(turn), file=process.stdin, flush=True)
                totals[index] = answer(process)

    for total in totals:
        speed = total["tokens"] / total["seconds"]
        print(f"{total['name']}: {total['tokens']:,} tokens, {speed:,.0f} a CPU second")
        if total["stages"]:
            print(
                "  Wall time:",
                ", ".join(f"{stage} {spent:.1f} s" for stage, spent in total["stages"].items()),
            )
        if total is not totals[0]:
            print(f"  The first is {total['seconds'] / totals[0]['seconds']:.2f} times as fast")


if __name__ == "__main__":
    main()
