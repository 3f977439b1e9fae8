"""An upload as a table that can be stored."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from schemas.datasets import Annotations
from schemas.problems import InvalidInput
from schemas.reading import ReadOptions


def read_file(path: Path, options: ReadOptions) -> tuple[pa.Table, Annotations]:
    with path.open("rb") as file:
        is_parquet = file.read(4) == b"PAR1"
    try:
        return _stored(pq.read_table(path) if is_parquet else pyarrow.csv.read_csv(path)), Annotations()
    except (pa.ArrowException, OSError) as error:
        raise InvalidInput(f"The file cannot be read: {error}") from None


def read_rows(rows: Sequence[Mapping[str, object]]) -> tuple[pa.Table, Annotations]:
    names = dict.fromkeys(name for row in rows for name in row)
    try:
        return _stored(pa.table({name: [row.get(name) for row in rows] for name in names})), Annotations()
    except (pa.ArrowException, OverflowError) as error:
        raise InvalidInput(f"The rows cannot be read: {error}") from None


def _stored(table: pa.Table) -> pa.Table:
    def stored_type(kind: pa.DataType) -> pa.DataType:
        if pa.types.is_temporal(kind):
            return pa.timestamp("us", getattr(kind, "tz", None))
        return pa.float64() if pa.types.is_null(kind) else kind

    return table.cast(pa.schema([(field.name, stored_type(field.type)) for field in table.schema]))
