"""A shard's tables as Parquet files, and the commit that puts them in place."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from annotator.corpus import layout
from annotator.corpus.records import FileSum, ModelIdentity, ShardRecord
from annotator.corpus.summary import ShardSummary
from annotator.corpus.tables import FORMAT_VERSION, FORMATS, Table, completed
from annotator.corpus.writer import Writer
from annotator.names.table import entity_rows

# A row group is held in memory until it is written, and each repeats its columns' dictionaries.
_ROW_GROUP_BYTES = 48 * 2**20

# Each column has the smallest of the encodings that every Parquet reader knows. Labels get dictionaries.
_RISING = ["start", "end"]
_RUNS = ["paragraph", "sentence", "position"]  # zstd finds their repeats best in plain integers.
_UNIQUE = ["text", "metadata", "input_metadata"]


@dataclass(frozen=True)
class ShardFiles:
    """A shard's files, compressed in memory, and what they hold."""

    files: dict[Table, bytes]
    summary: ShardSummary

    @classmethod
    def build(
        cls,
        model: ModelIdentity,
        documents: pa.Table,
        rejected: pa.Table,
        tokens: Iterable[pa.RecordBatch | pa.Table],
        version: int = FORMAT_VERSION,
    ) -> "ShardFiles":
        """Each batch of `tokens` holds whole sentences."""
        schemas = {table: _described(schema, model, version) for table, schema in FORMATS[version].items()}
        documents = completed("documents", documents, schemas["documents"].names)
        summary, entities = ShardSummary.of(documents, rejected), []

        def noted() -> Iterator[pa.Table]:
            for batch in tokens:
                rows = completed("tokens", pa.table(batch))
                summary.add_tokens(rows)
                if "entities" in schemas:
                    entities.append(pa.table(entity_rows(rows, polish=bool(model.dictionary))))
                yield rows

        # The tokens come first, and so the entities are there when their turn comes.
        parts = {"tokens": noted(), "entities": entities, "rejected": [rejected], "documents": [documents]}
        return cls({table: parquet(schema, parts[table]) for table, schema in schemas.items()}, summary)

    def description(self) -> dict[str, Any]:
        """The fields of a shard record that describe these files."""
        sums = {table: file_sum(content) for table, content in self.files.items()}
        return vars(self.summary) | {"files": sums}


def _described(schema: pa.Schema, model: ModelIdentity, version: int) -> pa.Schema:
    metadata = {
        "annotator.format": str(version),
        "annotator.model": model.name,
        "annotator.model_hash": model.hash,
        "annotator.dictionary": model.dictionary,
    }
    if version > 1:
        makers = {layer: maker.model_dump(exclude={"layers"}) for layer, maker in model.layers.items()}
        metadata["annotator.user_dictionary"] = model.user_dictionary
        metadata["annotator.layers"] = json.dumps(makers, sort_keys=True)
    return schema.with_metadata(metadata)


def parquet(schema: pa.Schema, parts: Iterable[pa.Table]) -> bytes:
    rising = [name for name in _RISING if name in schema.names]
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(
        sink,
        schema,
        compression="zstd",
        compression_level=3,
        max_rows_per_page=2**20,
        data_page_size=4 * 2**20,
        use_dictionary=[name for name in schema.names if name not in rising + _RUNS + _UNIQUE],
        column_encoding=dict.fromkeys(rising, "DELTA_BINARY_PACKED"),
        # No reader can skip a row group by its least and greatest word or label.
        write_statistics=[item.name for item in schema if item.type != pa.string() or item.name == "doc_id"],
        write_page_checksum=True,
    ) as file:
        held, held_bytes = [], 0
        for part in parts:
            held.append(part.select(schema.names).cast(schema))
            held_bytes += part.nbytes
            if held_bytes >= _ROW_GROUP_BYTES:
                file.write_table(pa.concat_tables(held))
                held, held_bytes = [], 0
        if any(map(len, held)):
            file.write_table(pa.concat_tables(held))
    return bytes(sink.getvalue())


def file_sum(content: bytes) -> FileSum:
    return FileSum(size=len(content), sha256=hashlib.sha256(content).hexdigest())


def commit(
    writer: Writer, record: ShardRecord, files: dict[Table, bytes], meanwhile: bytes | None = b""
) -> None:
    """Put some of a shard's files in place, and last its record.

    An earlier record is first replaced by `meanwhile`, so that a crash can't leave it vouching for files
    that it doesn't describe. It is not deleted, because only renames are fenced. With None it stays.
    """
    name = layout.record_file(record.shard)
    writer.publish(
        {} if meanwhile is None else {name: meanwhile},
        {layout.table_file(table, record.shard): content for table, content in files.items()},
        {name: record.model_dump_json().encode()},
    )
