"""Parquet: a record for each row."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from annotator.errors import InputError
from annotator.inputs import fields
from annotator.inputs.file import InputFile
from annotator.inputs.records import Item
from annotator.unpacking.streams import seekable

_FAULTS = (pa.ArrowException, OSError, ValueError, OverflowError, KeyError)
_BATCH_BYTES = 1 << 22


def read(file: InputFile) -> Iterator[Item]:
    """The rows in order. A damaged row group costs only its own rows."""
    with seekable(file.content) as stream:
        try:
            table = pq.ParquetFile(
                stream, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True
            )
            names = table.schema_arrow.names
        except _FAULTS as error:
            raise InputError("corrupt", f"not Parquet, or cut off before its footer: {error}") from error
        text_field = file.options.text_field
        if not fields.find(names, text_field) and not fields.find(names, text_field.partition(".")[0]):
            raise fields.missing("text", text_field, names)
        for group in range(table.num_row_groups):
            yield from _row_group(file, table, group)


def _row_group(file: InputFile, table: pq.ParquetFile, group: int) -> Iterator[Item]:
    facts = table.metadata.row_group(group)
    last = file.n_records + facts.num_rows
    # A dictionary-encoded column is far larger in memory than in the file, hence the cap on rows.
    n_rows = min(max(_BATCH_BYTES * facts.num_rows // max(facts.total_byte_size, 1), 1), 64)
    detail = "they are missing"
    try:
        for batch in table.iter_batches(n_rows, row_groups=[group], use_threads=False):
            batch = batch.cast(pa.schema(map(_in_microseconds, batch.schema)), safe=False)
            for index in range(batch.num_rows):
                yield _row(file, batch, index)
    except _FAULTS as error:
        detail = str(error)
    if (first := file.n_records + 1) <= last:
        fault = InputError("corrupt", f"cannot read rows {first} to {last}: {detail}")
        yield file.reject(first, fault, n_records=last - first + 1)


def _row(file: InputFile, batch: pa.RecordBatch, index: int) -> Item:
    position = file.n_records + 1
    try:
        row: dict[str, Any] = batch.slice(index, 1).to_pylist(maps_as_pydicts="strict")[0]
        # Older writers don't mark strings as such.
        for field in (file.options.text_field, file.options.id_field):
            name = fields.find(row, field)
            if (
                name is not None
                and pa.types.is_binary(batch.schema.field(name).type)
                and row[name] is not None
            ):
                row[name] = row[name].decode(file.options.encoding)
    except UnicodeError as error:
        return file.reject(position, InputError("bad_encoding", str(error)))
    except _FAULTS as error:
        return file.reject(position, InputError("bad_row", str(error)))
    return file.record_from_fields(position, row)


def _in_microseconds(field: pa.Field) -> pa.Field:
    """Python's times have no nanoseconds, which is the unit that pandas and Spark write."""
    type_ = field.type
    if pa.types.is_struct(type_):
        return field.with_type(pa.struct(map(_in_microseconds, type_)))
    if pa.types.is_list(type_) or pa.types.is_large_list(type_):
        return field.with_type(pa.large_list(_in_microseconds(type_.value_field)))
    if pa.types.is_map(type_):
        return field.with_type(pa.map_(type_.key_field, _in_microseconds(type_.item_field)))
    if getattr(type_, "unit", None) != "ns":
        return field
    if pa.types.is_timestamp(type_):
        return field.with_type(pa.timestamp("us", type_.tz))
    return field.with_type(pa.duration("us") if pa.types.is_duration(type_) else pa.time64("us"))
