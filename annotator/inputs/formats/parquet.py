"""Parquet: a record for each row."""

import re
from collections.abc import Iterator
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from annotator.errors import InputError
from annotator.inputs import fields
from annotator.inputs.file import MAX_SKIPPED, InputFile
from annotator.inputs.records import Item, Reject
from annotator.plumbing.unpacking.streams import seekable

_FAULTS = (pa.ArrowException, OSError, ValueError, OverflowError, KeyError)
_BATCH_BYTES, _SHARED_BYTES = 1 << 22, 1 << 27
_MAX_EXPANSION = 500
# A page header in Thrift's compact protocol: its type, 2, and then its size as a zigzag varint.
_DICTIONARY_PAGE = re.compile(rb"\x15\x04\x15([\x80-\xff]*[\x00-\x7f])")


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
            yield from _row_group(file, stream, table, group)


def _row_group(file: InputFile, stream: IO[bytes], table: pq.ParquetFile, group: int) -> Iterator[Item]:
    facts = table.metadata.row_group(group)
    last = file.n_records + facts.num_rows
    reason, detail = "corrupt", "they are missing"
    try:
        columns = list(map(facts.column, range(facts.num_columns)))
        size = _checked_size(file, columns, facts.num_rows)
        # Rows may share a value through a dictionary, so each may be as large as all the dictionaries.
        shared = sum(_dictionary_bytes(stream, column) for column in columns if _is_large(column))
        n_rows = min(_BATCH_BYTES * facts.num_rows // max(size, 1), _SHARED_BYTES // max(shared, 1), 64)
        schema, n_wasted = None, 0
        for batch in table.iter_batches(max(n_rows, 1), row_groups=[group], use_threads=False):
            schema = schema or pa.schema(map(_in_microseconds, batch.schema))
            batch = batch.cast(schema, safe=False)
            for index in range(batch.num_rows):
                yield (item := _row(file, batch, index))
                if isinstance(item, Reject) and item.reason == "too_large":
                    n_wasted += batch.nbytes // batch.num_rows
            if n_wasted > size + MAX_SKIPPED * file.options.max_record_chars:
                raise InputError("too_large", f"the rows before them repeat a value {file.too_large()}")
    except InputError as fault:
        reason, detail = fault.reason, str(fault)
    except _FAULTS as error:
        detail = str(error)
    if (first := file.n_records + 1) <= last:
        lost = InputError(reason, f"cannot read rows {first} to {last}: {detail}")
        yield file.reject(first, lost, n_records=last - first + 1)


def _checked_size(file: InputFile, columns: list[pq.ColumnChunkMetaData], n_rows: int) -> int:
    """A row group's unpacked bytes. Arrow unpacks a page whole, so a vast one is refused beforehand."""
    # A list's items may take no room in the file.
    size = sum(column.total_uncompressed_size + 16 * max(column.num_values - n_rows, 0) for column in columns)
    stored = sum(column.total_compressed_size for column in columns)
    if size > max(file.options.max_record_chars, _SHARED_BYTES, _MAX_EXPANSION * stored):
        raise InputError("too_large", f"{stored:,} bytes unpack to {size:,} (see --max-document-chars)")
    return int(size)


def _is_large(column: pq.ColumnChunkMetaData) -> bool:
    return bool(column.total_uncompressed_size > _SHARED_BYTES // 1024)


def _dictionary_bytes(stream: IO[bytes], column: pq.ColumnChunkMetaData) -> int:
    """The unpacked size of a column's dictionary, which Arrow does not tell."""
    stream.seek(column.dictionary_page_offset or column.data_page_offset)
    header = _DICTIONARY_PAGE.match(stream.read(8))
    return sum((byte & 0x7F) << 7 * place for place, byte in enumerate(header[1])) >> 1 if header else 0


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
