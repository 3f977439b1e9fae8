"""Feature columns as one matrix of numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from schemas.problems import InvalidInput
from workers.arrays import Floats, Positions
from workers.tables.roles import listed

# A variance of squared errors is a fourth power, and must stay within a float.
LARGEST = 1e60


@dataclass(frozen=True)
class Features:
    names: list[str]
    values: Floats
    """Shape (features, rows), C-contiguous. A gap is NaN; a category holds positions in its `levels`."""
    levels: Mapping[str, list[str]] = field(default_factory=dict)
    """The sorted labels of each text feature."""

    @classmethod
    def from_table(cls, table: pa.Table, rows: Positions) -> "Features":
        values, levels = np.empty((table.num_columns, len(rows))), {}
        for out, name, column in zip(values, table.column_names, table.columns, strict=True):
            if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
                labels = column.unique().drop_null().sort()
                column, levels[name] = pc.index_in(column, labels), labels.to_pylist()
            elif pa.types.is_temporal(column.type):
                raise InvalidInput(f"`{name}` must hold numbers.", pointer="/data/features")
            numbers = (column if column.type == pa.float64() else column.cast(pa.float64(), safe=False)).to_numpy()
            np.take(_bounded(numbers, name, pointer="/data/features"), rows, out=out, mode="clip")
        return cls(table.column_names, values, levels)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, names: Sequence[str], rows: Positions) -> "Features":
        return cls.from_table(pa.table({name: pa.array(frame[name]) for name in names}), rows)

    def take(self, rows: Positions) -> "Features":
        return Features(self.names, self.values.take(rows, axis=1), self.levels)

    def select(self, names: Sequence[str]) -> "Features":
        position = {name: index for index, name in enumerate(self.names)}
        levels = {name: self.levels[name] for name in names if name in self.levels}
        return Features(list(names), self.values[[position[name] for name in names]], levels)


def finite_numbers(column: pd.Series, *, pointer: str) -> Floats:
    """A numeric or boolean column as floats, with NaN for a gap."""
    if isinstance(column.dtype, pd.StringDtype) or column.dtype.kind == "M":
        raise InvalidInput(f"`{column.name}` must hold numbers.", pointer=pointer)
    return _bounded(column.to_numpy(dtype=np.float64, na_value=np.nan), str(column.name), pointer=pointer)


def _bounded(numbers: Floats, name: str, *, pointer: str) -> Floats:
    if (beyond := (np.abs(numbers) > LARGEST).nonzero()[0]).size:
        # A query string would read the plus in 1e+99 as a space.
        options = listed(f"missing={value}".replace("+", "") for value in np.unique(numbers[beyond]))
        raise InvalidInput(
            f"`{name}` is infinite or beyond {LARGEST:g} in {beyond.size:,} rows, first in row {beyond[0] + 1:,}. "
            f"Correct those cells, or read them as gaps: upload the file again with {options}.",
            pointer=pointer,
        )
    return numbers
