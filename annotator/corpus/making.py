"""Making a shard's files from fresh annotation, earlier annotation and corrections, and committing them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from annotator.columns import TOKENS
from annotator.corpus.commit import ShardFiles, commit
from annotator.corpus.correcting.placing import Placed, place, with_given
from annotator.corpus.correcting.splicing import spliced
from annotator.corpus.records import ModelIdentity, ShardRecord
from annotator.corpus.shard_input import Earlier, ShardInput
from annotator.corpus.tables import columns_with_confidence, completed, segment_spans
from annotator.corpus.writer import Writer
from annotator.layers import Layer
from annotator.text.document import Document

Annotate = Callable[[list[Document]], Iterator[pa.RecordBatch]]

_UNKNOWN = ModelIdentity(name="unknown", hash="", dictionary="")


def model_after(shard: ShardInput) -> ModelIdentity:
    """What will have made the shard's layers."""
    if shard.earlier is None or shard.layers is None:
        assert shard.maker
        return shard.maker
    model = shard.earlier.record.model
    return model.with_layers(dict.fromkeys(shard.layers, shard.maker)) if shard.maker else model


def make_files(shard: ShardInput, annotate: Annotate | None) -> ShardFiles:
    documents = [record.document for record in shard.records]
    placed = {
        document.id: place(shard.corrections[document.id], document.text)
        for document in documents
        if document.id in shard.corrections
    }
    tokens: Iterable[pa.RecordBatch | pa.Table]
    if shard.earlier and shard.layers is not None:
        kept = _kept_tokens(shard.earlier, documents)
        tokens = [with_layers(kept, documents, shard.layers, annotate) if shard.layers and annotate else kept]
    else:
        assert annotate
        tokens = annotate([with_given(document, placed.get(document.id, [])) for document in documents])
    if any(placed.values()):
        tokens = [_corrected(tokens, placed)]
    return ShardFiles.build(model_after(shard), shard.documents(), shard.rejected(), tokens, shard.format)


def _kept_tokens(earlier: Earlier, documents: list[Document]) -> pa.Table:
    file = pq.ParquetFile(pa.BufferReader(earlier.tokens), page_checksum_verification=True)
    tokens = completed("tokens", file.read(use_threads=False))
    if len(documents) == earlier.record.counts.documents:
        return tokens
    return tokens.filter(pc.is_in(tokens["doc_id"], pa.array([each.id for each in documents], pa.string())))


def with_layers(
    tokens: pa.Table, documents: list[Document], layers: list[Layer], annotate: Annotate
) -> pa.Table:
    """The same rows, with the columns of some layers made anew."""
    spans = segment_spans(tokens)
    divided = [
        replace(each, sentences=spans[each.id], unsegmented=()) for each in documents if each.id in spans
    ]
    fresh = pa.Table.from_batches(annotate(divided), TOKENS)
    has_trees = not {"dependencies", "spines", "ud"}.isdisjoint(layers)
    # A model cuts a very long sentence even if it is given. That matters only to trees.
    places = ["doc_id", "start", "position"] if has_trees else ["doc_id", "start"]
    if not fresh.select(places).equals(tokens.select(places)):
        raise ValueError("the model does not keep the stored segments and sentences")
    for name in columns_with_confidence(layers):
        tokens = tokens.set_column(TOKENS.get_field_index(name), TOKENS.field(name), fresh[name])
    return tokens


def _corrected(parts: Iterable[pa.RecordBatch | pa.Table], placed: dict[str, list[Placed]]) -> pa.Table:
    return spliced(pa.concat_tables([completed("tokens", pa.table(part)) for part in parts]), placed)


def record_for(shard: ShardInput, files: ShardFiles, run: str, engine: str) -> ShardRecord:
    """`engine` is what ran the network, if anything did."""
    return ShardRecord(
        format=shard.format,
        shard=shard.number,
        run=run,
        content=shard.content,
        model=model_after(shard),
        engine=shard.earlier.record.engine if shard.earlier and shard.layers == [] else engine,
        added_metadata=shard.added_metadata,
        removals=shard.removals,
        seconds={},
        **files.description(),
    )


def commit_shard(writer: Writer, shard: ShardInput, record: ShardRecord, files: ShardFiles) -> None:
    """A shard that keeps its records keeps a record throughout, so that a crash loses none of its annotation.

    That record says which layers are in doubt. All else is the same in the old files and the new, or is
    made anew whenever a shard is written, so the work can be repeated from any mix of them.
    """
    old = shard.earlier.record if shard.earlier else None
    if old is None or (old.content, old.counts.documents) != (record.content, record.counts.documents):
        return commit(writer, record, files.files)
    model = _UNKNOWN if shard.layers is None else old.model.with_layers(dict.fromkeys(shard.layers, _UNKNOWN))
    meanwhile = old.model_copy(update={"state": "rewriting", "model": model})
    changed = {
        table: content
        for table, content in files.files.items()
        if old.state == "rewriting" or old.files.get(table) != record.files[table]
    }
    return commit(writer, record, changed, meanwhile.model_dump_json().encode())


def rewrite_shard(shard: ShardInput, writer: Writer) -> None:
    """Bring up to date a shard that needs no model."""
    files = make_files(shard, None)
    commit_shard(writer, shard, record_for(shard, files, writer.run, ""), files)
