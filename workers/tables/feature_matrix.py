"""Feature columns as one matrix of numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from schemas.problems import InvalidInput
from workers.arrays import Floats, Positions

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
    def from_frame(cls, frame: pd.DataFrame, names: Sequence[str], rows: Positions) -> "Features":
        values = np.empty((len(names), len(rows)))
        levels = {}
        for index, name in enumerate(names):
            column = frame[name]
            if isinstance(column.dtype, pd.StringDtype):
                codes, labels = pd.factorize(column, sort=True)
                numbers, levels[name] = np.where(codes < 0, np.nan, codes), list(labels)
            else:
                numbers = finite_numbers(column, pointer="/data/features")
            np.take(numbers, rows, out=values[index], mode="clip")
        return cls(list(names), values, levels)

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
    numbers = column.to_numpy(dtype=np.float64, na_value=np.nan)
    if (infinite := np.flatnonzero(np.abs(numbers) > LARGEST)).size:
        raise InvalidInput(
            f"`{column.name}` is infinite or beyond {LARGEST:g} in {infinite.size:,} rows, first in row {infinite[0] + 1:,}. "
            "Replace those cells or leave them empty.",
            pointer=pointer,
        )
    return numbers
