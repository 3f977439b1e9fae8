"""A Parquet file, in the types that are stored."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from schemas.problems import InvalidInput
from workers.tables.reading.columns import RawTable
from workers.tables.reading.dates import EARLIEST, LATEST
from workers.tables.reading.sizes import require_bytes, require_shape
from workers.tables.reading.spellings import excerpt
from workers.tables.roles import listed


def read_parquet(path: Path) -> RawTable:
    try:
        return _read(path)
    except (pa.ArrowException, OSError, ValueError, KeyError, OverflowError) as error:
        cause = excerpt(str(error).replace(str(path), "the file"), length=150)
        raise InvalidInput(f"The Parquet file is damaged or cut short ({cause}). Write it again.") from None


def _read(path: Path) -> RawTable:
    metadata = pq.read_metadata(path)
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    require_shape(rows=max(metadata.num_rows, sum(group.num_rows for group in groups)), columns=metadata.num_columns)
    require_bytes(sum(group.total_byte_size for group in groups))
    schema = metadata.schema.to_arrow_schema()
    flat = [field.name for field in schema if _is_flat(field.type)]
    # Text stays in its dictionary until its full size is known: one long word can stand for a million.
    with pq.ParquetFile(
        path, metadata=metadata, read_dictionary=set(flat) - _delta_encoded(groups), pre_buffer=False
    ) as file:
        table = file.read(None if len(flat) == len(schema) else flat)
    if not table.num_rows or not table.num_columns:
        raise InvalidInput("The Parquet file has no rows, or no column of numbers, dates or text.")
    require_bytes(sum(map(_full_size, table.columns)))
    fields, columns = list(table.schema), table.columns
    del table
    for index, field in enumerate(fields):
        columns[index] = _stored(field, columns[index])
    left_out = [field.name for field in schema if not _is_flat(field.type)]
    notes = [f"Columns of lists, records or bytes were left out: {listed(left_out)}."] if left_out else []
    if durations := [field.name for field in fields if pa.types.is_duration(field.type)]:
        notes.append(f"Durations were read as seconds: {listed(durations)}.")
    names = [field.name for field in fields]
    return RawTable(names, columns, np.arange(1, len(columns[0]) + 1), notes, true_text=frozenset(range(len(names))))


def _delta_encoded(groups: list[pq.RowGroupMetaData]) -> set[str]:
    """Arrow cannot read these columns into a dictionary."""
    chunks = (group.column(index) for group in groups for index in range(group.num_columns))
    return {chunk.path_in_schema for chunk in chunks if any("DELTA" in encoding for encoding in chunk.encodings)}


def _is_flat(kind: pa.DataType) -> bool:
    kind = getattr(kind, "storage_type", kind)
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return not pa.types.is_nested(kind) and "binary" not in str(kind)


def _full_size(column: pa.ChunkedArray) -> int:
    if not pa.types.is_dictionary(column.type) or "string" not in str(column.type.value_type):
        return int(column.nbytes)
    return sum(pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0 for chunk in column.chunks)


def _stored(field: pa.Field, column: pa.ChunkedArray) -> pa.ChunkedArray:
    if frequency := _period_frequency(field):
        ordinals = column.cast(pa.int64()).fill_null(np.iinfo(np.int64).min).to_numpy()
        column = pa.chunked_array([pa.array(pd.PeriodIndex.from_ordinals(ordinals, freq=frequency).start_time)])
    column.validate(full=True)
    kind = getattr(column.type, "storage_type", column.type)
    if pa.types.is_dictionary(kind):
        column, kind = column.cast(kind.value_type), kind.value_type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return _timestamps(field.name, column)
    if pa.types.is_decimal(kind):
        # By way of its digits, which gives the nearest float.
        return column.cast(pa.string()).cast(pa.float64())
    if pa.types.is_floating(kind) or pa.types.is_null(kind):
        return column.cast(pa.float64())
    if pa.types.is_duration(kind):
        return pc.divide(
            column.cast(pa.int64()).cast(pa.float64(), safe=False), 1000 ** ("s", "ms", "us", "ns").index(kind.unit)
        )
    if pa.types.is_integer(kind) and (kind != pa.uint64() or (pc.max(column).as_py() or 0) < 2**63):
        return column.cast(pa.int64())
    return column if pa.types.is_boolean(kind) else column.cast(pa.string())


def _period_frequency(field: pa.Field) -> str | None:
    """pandas stores a period as a count from 1970, which would otherwise pass for a plain number."""
    if getattr(field.type, "extension_name", None) == "pandas.period":
        return str(field.type.freq)
    if (field.metadata or {}).get(b"ARROW:extension:name") == b"pandas.period":
        return str(json.loads(field.metadata[b"ARROW:extension:metadata"])["freq"])
    return None


def _timestamps(name: str, column: pa.ChunkedArray) -> pa.ChunkedArray:
    kind = pa.timestamp("us", getattr(column.type, "tz", None))
    stamps = column.cast(options=pc.CastOptions(kind, allow_time_truncate=True))
    low, high = (bound.value or 0 for bound in pc.min_max(stamps).values())
    if low < EARLIEST or high > LATEST:
        raise InvalidInput(f"`{name}` holds dates outside the years 1000 to 9999. Correct them or leave them empty.")
    # An unknown zone fails here, and not in a later job.
    stamps[:1].to_pandas()
    return stamps
