"""Filling, scaling and category encoding, all learned on training rows."""

from dataclasses import dataclass

import numpy as np

from workers.arrays import Floats, Integers
from workers.tables.feature_matrix import Features

# A spread this small beside the mean is round-off: the column is constant.
CONSTANT_SPREAD = 4 * np.finfo(np.float64).eps

# A category's gaps are a level of their own.
GAP_LEVEL = -1
_NO_LEVEL = np.array([np.nan])

BLOCK_CELLS = 2**15


@dataclass(frozen=True)
class Encoding:
    """Turns features into design columns with weighted mean 0 on the training rows.

    A number is one column with SD 1. A category is one indicator for each level seen in training, centred but not
    scaled, so that the penalty shrinks a rare level the most. A constant column becomes zeros.
    """

    source: Integers
    """The feature behind each design column, ascending."""
    level: Floats
    """The level that a column indicates (GAP_LEVEL for the gaps), or NaN for a number."""
    mean: Floats
    inverse_scale: Floats

    @classmethod
    def learn(cls, features: Features, weight: Floats) -> "Encoding":
        levels = [
            np.unique(np.nan_to_num(values, nan=GAP_LEVEL)) if name in features.levels else _NO_LEVEL
            for name, values in zip(features.names, features.values, strict=True)
        ]
        source = np.repeat(np.arange(len(levels)), [len(seen) for seen in levels])
        level, share = np.concatenate(levels), weight / weight.sum()
        blocks = [
            _moments(_raw_columns(features, source[at], level[at]), share) for at in _blocks(len(source), features)
        ]
        mean, spread = np.concatenate(blocks, axis=1)
        scale = np.where(np.isnan(level), spread, 1.0)
        return cls(source, level, mean, 1 / np.where(spread > CONSTANT_SPREAD * np.abs(mean), scale, np.inf))

    def apply(self, features: Features) -> Floats:
        """Shape (design columns, rows)."""
        design = np.empty((len(self.source), features.values.shape[1]))
        for at in _blocks(len(design), features):
            block = np.subtract(
                _raw_columns(features, self.source[at], self.level[at]), self.mean[at, None], out=design[at]
            )
            block *= self.inverse_scale[at, None]
            np.copyto(block, 0.0, where=np.isnan(block))
        return design


def _blocks(columns: int, features: Features) -> list[slice]:
    """A few columns at a time, so that each pass finds them in the cache."""
    length = max(1, BLOCK_CELLS // max(features.values.shape[1], 1))
    return [slice(start, start + length) for start in range(0, columns, length)]


def _raw_columns(features: Features, source: Integers, level: Floats) -> Floats:
    columns = features.values[source]
    if (indicators := ~np.isnan(level)).any():
        columns[indicators] = np.nan_to_num(columns[indicators], nan=GAP_LEVEL) == level[indicators, None]
    return columns


def _moments(columns: Floats, share: Floats) -> tuple[Floats, Floats]:
    """Each column's mean, and its population SD once its gaps hold that mean. Overwrites `columns`."""
    gaps = np.flatnonzero(np.isnan(columns))
    present = np.maximum(~np.isnan(columns) @ share, np.finfo(np.float64).tiny) if gaps.size else 1.0
    mean = np.zeros(len(columns))
    # The second pass removes the first one's round-off, which matters under a large offset.
    for _ in range(2):
        columns.put(gaps, 0.0)
        shift = columns @ share / present
        columns -= shift[:, None]
        mean += shift
    columns.put(gaps, 0.0)
    return mean, np.sqrt(np.square(columns, out=columns) @ share)
