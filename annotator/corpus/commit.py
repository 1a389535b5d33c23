"""A shard's tables as Parquet files, and the commit that puts them in place."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from annotator.corpus import layout
from annotator.corpus.layout import Table
from annotator.corpus.records import Counts, FileSum, ModelIdentity, ShardRecord
from annotator.corpus.writer import Writer

# A row group is held in memory until it is written, and each repeats its columns' dictionaries.
_ROW_GROUP_BYTES = 48 * 2**20

# Each column has the smallest of the encodings that every Parquet reader knows. Labels get dictionaries.
_RISING = ["start", "end"]
_RUNS = ["paragraph", "sentence", "position"]  # zstd finds their repeats best in plain integers.
_UNIQUE = ["text", "metadata"]


@dataclass(frozen=True)
class ShardFiles:
    """A shard's three files, compressed in memory, and what they hold."""

    files: dict[Table, bytes]
    counts: Counts
    reasons: dict[str, int]

    @classmethod
    def build(
        cls, model: ModelIdentity, documents: pa.Table, rejected: pa.Table, tokens: Iterable[pa.RecordBatch]
    ) -> "ShardFiles":
        counts = Counts(
            records=len(documents) + len(rejected),
            documents=len(documents),
            rejects=len(rejected),
            characters=pc.sum(pc.utf8_length(documents["text"])).as_py() or 0,
        )

        def counted() -> Iterator[pa.RecordBatch]:
            for batch in tokens:
                counts.segments += len(batch)
                counts.sentences += pc.sum(pc.equal(batch["position"], 1)).as_py() or 0
                yield batch

        files: dict[Table, bytes] = {
            "tokens": parquet("tokens", model, counted()),
            "rejected": parquet("rejected", model, rejected.to_batches()),
            "documents": parquet("documents", model, documents.to_batches()),
        }
        return cls(files, counts, dict(Counter(rejected["reason"].to_pylist())))

    def description(self) -> dict[str, Any]:
        """The fields of a shard record that describe these files."""
        sums = {table: file_sum(content) for table, content in self.files.items()}
        return {"counts": self.counts, "reasons": self.reasons, "files": sums}


def parquet(table: Table, model: ModelIdentity, batches: Iterable[pa.RecordBatch]) -> bytes:
    schema = layout.TABLES[table].with_metadata(
        {
            "annotator.format": str(layout.FORMAT_VERSION),
            "annotator.model": model.name,
            "annotator.model_hash": model.hash,
            "annotator.dictionary": model.dictionary,
        }
    )
    rising = _RISING if table == "tokens" else []
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(
        sink,
        schema,
        compression="zstd",
        compression_level=9,
        max_rows_per_page=2**20,
        data_page_size=4 * 2**20,
        use_dictionary=[name for name in schema.names if name not in rising + _RUNS + _UNIQUE],
        column_encoding=dict.fromkeys(rising, "DELTA_BINARY_PACKED"),
        write_statistics=[name for name in schema.names if name not in _UNIQUE],
        write_page_checksum=True,
    ) as file:
        held, held_bytes = [], 0
        for batch in batches:
            held.append(batch)
            held_bytes += batch.nbytes
            if held_bytes >= _ROW_GROUP_BYTES:
                file.write_table(pa.Table.from_batches(held, schema))
                held, held_bytes = [], 0
        if held_bytes:
            file.write_table(pa.Table.from_batches(held, schema))
    return bytes(sink.getvalue())


def file_sum(content: bytes) -> FileSum:
    return FileSum(size=len(content), sha256=hashlib.sha256(content).hexdigest())


def commit(writer: Writer, record: ShardRecord, shard: ShardFiles, *, withdraw: bool) -> None:
    """Put a shard's files in place, and last its record.

    With `withdraw`, an earlier record is first blanked, so that a crash can't leave it vouching for files
    that it doesn't describe. It is blanked and not deleted because only renames are fenced.
    """
    name = layout.record_file(record.shard)
    writer.publish(
        {name: b""} if withdraw else {},
        {layout.table_file(table, record.shard): shard.files[table] for table in layout.TABLES},
        {name: record.model_dump_json().encode()},
    )
