"""A stored table as CSV or JSON, a piece at a time."""

import codecs
from collections.abc import Iterator
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
from pydantic_core import to_json

CELLS_PER_CHUNK = 100_000

# A spreadsheet runs a cell that starts like this as a formula, even in quotes. An apostrophe in front stops it.
FORMULA_START = r"[\t\r]|\s*[=+\-@]"


def table_chunks(file: pq.ParquetFile, format: Literal["csv", "json"]) -> Iterator[bytes]:
    return _csv_chunks(file) if format == "csv" else _json_chunks(file)


def _csv_chunks(file: pq.ParquetFile) -> Iterator[bytes]:
    # Excel needs the byte-order mark to read accents, but it trips simple scripts, so plain ASCII goes without.
    mark = b"" if _is_ascii(file) else codecs.BOM_UTF8
    yield mark + _csv_lines([_inert(pa.array([name])) for name in file.schema_arrow.names])
    for batch in _batches(file):
        yield _csv_lines([_inert(column) if _is_text(column.type) else column for column in batch.columns])


def _json_chunks(file: pq.ParquetFile) -> Iterator[bytes]:
    yield b"["
    for index, batch in enumerate(_batches(file)):
        yield (b"," if index else b"") + to_json(batch.to_pylist(), inf_nan_mode="null")[1:-1]
    yield b"]"


def _batches(file: pq.ParquetFile) -> Iterator[pa.RecordBatch]:
    """With each column of times written no finer than it needs: as dates, or to the second."""
    schema = pa.schema([field.with_type(_coarsest_type(file, field)) for field in file.schema_arrow])
    return (batch.cast(schema) for batch in file.iter_batches(max(1, CELLS_PER_CHUNK // len(schema))))


def _coarsest_type(file: pq.ParquetFile, field: pa.Field) -> pa.DataType:
    if not pa.types.is_timestamp(field.type):
        return field.type
    times = file.read([field.name]).column(0).cast(pa.timestamp(field.type.unit))
    if field.type.tz is None and times.equals(pc.floor_temporal(times, unit="day")):
        return pa.date32()
    return pa.timestamp("s", field.type.tz) if times.equals(pc.floor_temporal(times, unit="second")) else field.type


def _is_ascii(file: pq.ParquetFile) -> bool:
    text = [field.name for field in file.schema_arrow if _is_text(field.type)]
    columns = (column for batch in (file.iter_batches(columns=text) if text else []) for column in batch.columns)
    checks = (pc.all(pc.string_is_ascii(column), min_count=0).as_py() for column in columns)
    return "".join(file.schema_arrow.names).isascii() and all(checks)


def _csv_lines(columns: list[pa.Array]) -> bytes:
    sink = pa.BufferOutputStream()
    batch = pa.record_batch(columns, names=[""] * len(columns))
    pyarrow.csv.write_csv(batch, sink, pyarrow.csv.WriteOptions(include_header=False))
    return bytes(sink.getvalue())


def _inert(text: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(text, f"^({FORMULA_START})", r"'\1")


def _is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))
