"""A stored table as CSV or JSON, a piece at a time."""

from collections.abc import Iterator
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
from pydantic_core import to_json

CELLS_PER_CHUNK = 100_000

# A spreadsheet runs a cell that starts like this as a formula, even in quotes. An apostrophe in front stops it.
FORMULA_START = r"'*[=+\-@\t\r]"


def table_chunks(file: pq.ParquetFile, format: Literal["csv", "json"]) -> Iterator[bytes]:
    return _csv_chunks(file) if format == "csv" else _json_chunks(file)


def _csv_chunks(file: pq.ParquetFile) -> Iterator[bytes]:
    # Without the byte-order mark, Excel reads UTF-8 in the local code page.
    yield "\ufeff".encode() + _csv_lines([_inert(pa.array([name])) for name in file.schema_arrow.names])
    for columns in _batches(file):
        yield _csv_lines([_inert(column) if is_text else column for column, is_text in columns])


def _json_chunks(file: pq.ParquetFile) -> Iterator[bytes]:
    yield b"["
    for index, columns in enumerate(_batches(file)):
        rows = pa.record_batch([column for column, _ in columns], names=file.schema_arrow.names).to_pylist()
        yield (b"," if index else b"") + to_json(rows, inf_nan_mode="null")[1:-1]
    yield b"]"


def _batches(file: pq.ParquetFile) -> Iterator[list[tuple[pa.Array, bool]]]:
    for batch in file.iter_batches(max(1, CELLS_PER_CHUNK // len(file.schema_arrow))):
        yield [(column, pa.types.is_string(column.type)) for column in batch.columns]


def _csv_lines(columns: list[pa.Array]) -> bytes:
    sink = pa.BufferOutputStream()
    batch = pa.record_batch(columns, names=[""] * len(columns))
    pyarrow.csv.write_csv(batch, sink, pyarrow.csv.WriteOptions(include_header=False))
    return bytes(sink.getvalue())


def _inert(text: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(text, f"^({FORMULA_START})", r"'\1")
