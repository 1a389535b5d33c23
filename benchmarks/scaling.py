"""Shows that time and memory grow no faster than the input.

    python benchmarks/scaling.py TEXTS [--scale 0.1]

TEXTS is any input with Polish prose, such as novels. Each case runs at a usual size and at ten times it, in a
new process, and reports CPU seconds and how far the peak of resident memory rose after start-up.
"""

import argparse
import csv
import json
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from html import escape
from itertools import cycle, islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

import annotator
from annotator.inputs import Record, discover, read

NOVEL_CHARS = 500_000
RECORD_CHARS = 1000


def prose(texts: str, length: int) -> str:
    """`length` characters of the input, repeated if it has fewer."""
    text = ""
    for item in (item for source in discover([texts]) for item in read(source)):
        text += item.document.text + "\n\n" if isinstance(item, Record) else ""
        if len(text) >= length:
            break
    return (text * (length // len(text) + 1))[:length]


def write_document(texts: str, length: int, path: Path) -> None:
    path.write_text(prose(texts, length), encoding="utf-8")


def write_chunks(count: int, length: int, path: Path) -> None:
    """Runs with no white space, of the kinds that break Morfeusz. Each differs, so that no cache helps."""
    kinds = islice(cycle(["e", "7", ".", "🙂", "biało-", "a/b?c=1&"]), count)
    runs = (f"{number}{kind * length}"[:length] for number, kind in enumerate(kinds))
    path.write_text("\n\n".join(f"Zobacz {run} tutaj." for run in runs), encoding="utf-8")


def write_sentences(texts: str, count: int, length: int, path: Path) -> None:
    """CoNLL-U, so that the sentences keep their length."""
    words = cycle(filter(str.isalpha, prose(texts, 10 * count * length).split()))
    with path.open("w", encoding="utf-8") as file:
        file.write("# global.columns = ID FORM\n")
        for _ in range(count):
            file.writelines(f"{number}\t{word}\n" for number, word in enumerate(islice(words, length), 1))
            file.write("\n")


def write_records(texts: str, count: int, path: Path) -> None:
    text = prose(texts, 1000 * RECORD_CHARS)
    starts = islice(cycle(range(0, len(text), RECORD_CHARS)), count)
    rows = [{"id": str(n), "text": f"{n} {text[at : at + RECORD_CHARS]}"} for n, at in enumerate(starts)]
    if path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(rows), path)
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".json":
            json.dump(rows, file)
        elif path.suffix == ".jsonl":
            file.writelines(json.dumps(row) + "\n" for row in rows)
        elif path.suffix == ".csv":
            csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
        else:
            documents = (f"<TEI><text><p>{escape(row['text'])}</p></text></TEI>\n" for row in rows)
            file.writelines(["<teiCorpus>", *documents, "</teiCorpus>"])


def measure(path: Path, annotate: bool) -> tuple[float, float, int]:
    """CPU seconds, megabytes of growth, and rows made: segments, or records if they are only read."""
    model = annotator.load() if annotate else None
    if model:
        model.annotate(["Rozgrzewka."])
    before, started = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    n_rows = 0
    for item in read(discover([path])[0]):
        assert isinstance(item, Record), item
        if model and item.document.sentences:
            n_rows += len(pa.Table.from_batches(model.stream([item.document])))
        elif model:
            n_rows += len(model.annotate([item.document.text]))
        else:
            n_rows += 1
    growth = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    return time.process_time() - started, growth / (1e6 if sys.platform == "darwin" else 1e3), n_rows


def in_new_process(function: Callable, *arguments: object) -> tuple:
    # The files are written in one too: a child starts with its parent's peak of memory.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts")
    parser.add_argument("--scale", type=float, default=1, help="shrinks the amount of text, for a trial")
    options = parser.parse_args()
    texts, count = options.texts, max(int(500 * options.scale), 1)
    cases = [
        ("Document, characters", int(NOVEL_CHARS * options.scale), "a.txt", partial(write_document, texts)),
        ("Chunk, characters", 100, "a.txt", partial(write_chunks, count)),
        ("Sentence, segments", 40, "a.conllu", partial(write_sentences, texts, count)),
    ]
    n_annotated = len(cases)
    for suffix in ("jsonl", "json", "csv", "parquet", "xml"):
        cases.append(
            (f"Reading .{suffix}, records", 40 * count, f"a.{suffix}", partial(write_records, texts))
        )
    print("| Case | Usual size | CPU s | MB | Ten times: CPU s | MB | Time ratio | Rows ratio |")
    print("|---" + "|--:" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for number, (title, size, name, write) in enumerate(cases):
            results = []
            for factor in (1, 10):
                in_new_process(write, size * factor, Path(folder, name))
                results.append(in_new_process(measure, Path(folder, name), number < n_annotated))
            figures = " | ".join(f"{seconds:.2f} | {megabytes:.0f}" for seconds, megabytes, _ in results)
            ratios = " | ".join(f"{results[1][index] / results[0][index]:.1f}" for index in (0, 2))
            print(f"| {title} | {size:,} | {figures} | {ratios} |", flush=True)


if __name__ == "__main__":
    main()
