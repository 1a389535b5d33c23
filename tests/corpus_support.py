"""Real corpus folders, made without a model."""

import json
from contextlib import closing

import pyarrow as pa
import pyarrow.parquet as pq

from annotator.columns import TOKENS
from annotator.corpus import making
from annotator.corpus.backlog import Backlog, mark_outdated
from annotator.corpus.commit import ShardFiles, commit
from annotator.corpus.digests import digests_of, id_digest
from annotator.corpus.duplicates import Duplicates
from annotator.corpus.feed import Feed
from annotator.corpus.loading import Loader
from annotator.corpus.plan import Plan, PlannedSource, PlanStep, Portion
from annotator.corpus.planning.backfill import backfill
from annotator.corpus.planning.planner import Planner
from annotator.corpus.reading import Reader
from annotator.corpus.records import ModelIdentity, ShardRecord
from annotator.corpus.removing.removal import Remover
from annotator.corpus.removing.rewriting import Rewriter
from annotator.corpus.removing.takedowns import Removals
from annotator.corpus.runs import exclusive_run
from annotator.corpus.storage import Storage
from annotator.corpus.tables import DOCUMENTS, REJECTED
from annotator.inputs import Record, Reject
from annotator.runtime.job import find_sources
from annotator.runtime.settings import AnnotationJob
from annotator.text.document import Document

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
                | {"head": position - 1, "ud_head": position - 1, "space_after": True}
            )
    return pa.Table.from_pylist(rows, TOKENS)


def row_of(document):
    return {"doc_id": document.id, "text": document.text}


def shard_files(documents, tokens=None, rejected=(), version=2):
    rows = [{"source": "input.jsonl", "metadata": "{}", **document} for document in documents]
    return ShardFiles.build(
        MODEL,
        pa.Table.from_pylist(rows, DOCUMENTS),
        pa.Table.from_pylist(list(rejected), REJECTED),
        (chain_tokens(documents) if tokens is None else tokens).combine_chunks().to_batches(),
        version,
    )


def commit_shard(writer, plan, number, files, removals=0):
    content = plan.shards[number].content
    record = ShardRecord(
        format=plan.format,
        shard=number,
        run=writer.run,
        content=content,
        model=plan.model,
        removals=removals,
        engine="onnx",
        seconds={},
        **files.description(),
    )
    commit(writer, record, files.files)


def write_corpus(path, shards):
    """A finished corpus. A shard is `(documents, tokens)` or `(documents, tokens, rejected rows)`."""
    with exclusive_run(Storage.at(path), "run", print) as run:
        plan, first = Plan(), 0
        source = PlannedSource(0, "/input.jsonl", "input.jsonl", 0, "", "{}", True)
        for number, shard in enumerate(shards):
            files = shard_files(*shard)
            counts = files.summary.counts
            portion = Portion(
                number, 0, first, counts.records, counts.documents, counts.characters, str(number)
            )
            ids = b"".join(id_digest(row["doc_id"]) for row in shard[0]) + bytes(16 * counts.rejects)
            step = PlanStep(model=MODEL, sources=[source], portions=[portion], repeats={}, complete=False)
            items = [Record(Document(row["doc_id"], row["text"]), source.name, 1) for row in shard[0]]
            items += [Reject(source.name, 1, "", "")] * counts.rejects
            plan.append(run.writer, step, ids, b"".join(map(digests_of, items)))
            commit_shard(run.writer, plan, number, files)
            first += counts.records
        plan.append(run.writer, PlanStep(model=MODEL, sources=[], portions=[], repeats={}, complete=True))
    return path


def build(inputs, output, *, model=MODEL, redo=False, allow_loss=False, opened=None, **settings):
    """A job with chain trees for annotation. Returns the shards it made; `opened` gets what planning read."""
    storage = output if isinstance(output, Storage) else Storage.at(output)
    job = AnnotationJob(inputs=list(map(str, inputs)), output=str(storage), **{"shard_chars": 40, **settings})

    class Watched(Reader):
        def read(self, source, options):
            if opened is not None:
                opened.append(source.name)
            return super().read(source, options)

    with exclusive_run(storage, "run", print) as run:
        plan, removals = Plan.load(storage), Removals(storage)
        planner = Planner(
            run.writer, plan, removals, model, shard_chars=job.shard_chars, redo=redo, allow_loss=allow_loss
        )
        given = planner.update(find_sources(job, plan), job.reading, Watched())
        feed = Feed(run.writer, plan, given, removals, Reader(), allow_loss=allow_loss)
        backlog = Backlog.find(run.writer, plan, removals, redo=redo)
        with closing(Duplicates(storage, plan, removals, backlog.with_gaps)) as duplicates:
            wrong = {number for number, own in backlog.duplicates.items() if own != duplicates.digest(number)}
            mark_outdated(run.writer, wrong)
            loader, pending = (
                Loader(run.writer, plan, feed, duplicates, backlog.unread),
                sorted(backlog.unannotated),
            )
            for number in sorted({*pending, *wrong, *backlog.outdated}):
                shard = loader.load(number, model)
                files = making.make_files(shard, lambda documents: [chain_tokens(map(row_of, documents))])
                making.commit_shard(
                    run.writer, shard, making.record_for(shard, files, run.writer.run, "onnx"), files
                )
    return pending


def remove(output, *ids, undo=False):
    storage = output if isinstance(output, Storage) else Storage.at(output)
    with exclusive_run(storage, "remove", print) as run:
        plan = Plan.load(storage)
        backfill(run.writer, plan)
        remover = Remover(run.writer, plan, removals := Removals(storage))
        (remover.undo if undo else remover.remove)(ids)
        return Rewriter(run.writer, plan, removals).rewrite()


def write_jsonl(path, texts):
    """`texts` maps ids to texts, or lists such pairs."""
    pairs = texts.items() if isinstance(texts, dict) else texts
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps({"id": doc_id, "text": text}) + "\n" for doc_id, text in pairs))
    return path


def write_lines(path, texts):
    """Records with no ids."""
    return write_jsonl(path, [(None, text) for text in texts])


def twenties(prefix, count):
    """Texts of twenty characters, so that `build` puts two in a shard."""
    return {
        f"{prefix}{number}": f"Ala ma {number:03d} kotów {prefix}".ljust(19) + "." for number in range(count)
    }


def rows(output, table, *columns):
    """A table as a user's query sees it: every file that the glob matches."""
    found = [
        row
        for path in sorted(output.glob(f"{table}/*.parquet"))
        for row in pq.ParquetFile(path).read(use_threads=False).to_pylist()
    ]
    if len(columns) == 1:
        return [row[columns[0]] for row in found]
    return [tuple(row[column] for column in columns) for row in found] if columns else found


def contents(output):
    """The bytes of every table file."""
    return {f"{path.parent.name}/{path.name}": path.read_bytes() for path in output.glob("*/*.parquet")}
