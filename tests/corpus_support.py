"""Real corpus folders, made without a model."""

import pyarrow as pa

from annotator.columns import TOKENS
from annotator.corpus import layout
from annotator.corpus.commit import ShardFiles, commit
from annotator.corpus.plan import Piece, Plan, PlannedSource, PlanStep, id_digest
from annotator.corpus.records import ModelIdentity, ShardRecord
from annotator.corpus.runs import exclusive_run
from annotator.corpus.storage import Storage

MODEL = ModelIdentity(name="made-up", hash="0" * 64, dictionary="")


def chain_tokens(documents):
    """A valid token table: each text is one sentence, each word hanging from the one before."""
    rows = []
    for document in documents:
        start = 0
        for position, word in enumerate(document["text"].split(), 1):
            start = document["text"].index(word, start)
            rows.append(
                {"doc_id": document["doc_id"], "paragraph": 1, "sentence": 1, "position": position}
                | {"start": start, "end": (start := start + len(word)), "token": word}
                | {"head": position - 1, "ud_head": position - 1}
            )
    return pa.Table.from_pylist(rows, TOKENS)


def shard_files(documents, tokens=None, rejected=()):
    rows = [{"source": "input.jsonl", "metadata": "{}", **document} for document in documents]
    return ShardFiles.build(
        MODEL,
        pa.Table.from_pylist(rows, layout.DOCUMENTS),
        pa.Table.from_pylist(list(rejected), layout.REJECTED),
        (chain_tokens(documents) if tokens is None else tokens).to_batches(),
    )


def commit_shard(writer, plan, number, files):
    content = plan.shards[number].content
    record = ShardRecord(
        shard=number,
        run=writer.run,
        content=content,
        model=MODEL,
        engine="onnx",
        seconds={},
        **files.description(),
    )
    commit(writer, record, files, withdraw=True)


def write_corpus(path, shards):
    """A finished corpus. A shard is `(documents, tokens)` or `(documents, tokens, rejected rows)`."""
    with exclusive_run(Storage.at(path), "run", print) as run:
        plan, first = Plan(), 0
        source = PlannedSource(0, "/input.jsonl", "input.jsonl", 0, "", "{}", True)
        for number, shard in enumerate(shards):
            files = shard_files(*shard)
            counts = files.counts
            piece = Piece(number, 0, first, counts.records, counts.documents, counts.characters, str(number))
            ids = b"".join(id_digest(row["doc_id"]) for row in shard[0]) + bytes(16 * counts.rejects)
            step = PlanStep(model=MODEL, sources=[source], pieces=[piece], repeats={}, complete=False)
            plan.append(run.writer, step, ids)
            commit_shard(run.writer, plan, number, files)
            first += counts.records
        plan.append(run.writer, PlanStep(model=MODEL, sources=[], pieces=[], repeats={}, complete=True))
    return path
