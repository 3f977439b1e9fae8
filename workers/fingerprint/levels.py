"""Features as a tree ensemble sees them: values that no split tells apart share a level."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from workers.arrays import Floats, Integers, Mask
from workers.context import Context
from workers.kernels import bare_step, kernel, reads, writes
from workers.models.trees import LEAF, NO_LEVELS, Trees
from workers.tables.feature_matrix import Features

Codes = NDArray[np.int32]


class Splits(NamedTuple):
    """The trees' nodes, as in `Trees`, but on levels: a number goes left below `cut`."""

    feature: Codes
    left: Codes
    cut: Codes
    gap_left: Mask
    level_start: Integers
    level_left: Mask
    gap: Codes
    """The level of each feature's gaps, which follows its other levels."""


_CODES, _FLAGS = reads("int32"), reads("boolean")
SPLITS = numba.types.NamedTuple([_CODES, _CODES, _CODES, _FLAGS, reads("int64"), _FLAGS, _CODES], Splits)


@dataclass(frozen=True)
class Levels:
    bounds: list[Floats]
    """For each feature, the upper ends of all its levels but the last and the gaps'."""
    codes: Codes
    """Each cell's level, shape (features, rows)."""
    sizes: Codes
    """Each feature's number of levels, counting the gaps' only if it has any."""
    splits: Splits

    @classmethod
    def of(cls, trees: Trees, features: Features, *, known: int, context: Context) -> "Levels":
        """A level of a number that none of the first `known` rows is in joins the next one."""
        codes, cut = np.empty(features.values.shape, np.int32), np.zeros(len(trees.feature), np.int32)
        nodes, starts = grouped(trees.feature - np.int32(LEAF), len(features.names) + 1)

        def code(index: int) -> Floats:
            values, splitting = features.values[index], nodes[starts[index + 1] : starts[index + 2]]
            if (labels := features.levels.get(features.names[index])) is not None:
                bounds = np.arange(len(labels) - 1, dtype=np.float64)
                _find_levels(bounds, values, codes[index])
                return bounds
            bounds, cut[splitting] = _code_number(trees.threshold[splitting], values, codes[index], known)
            return bounds

        bounds = context.map(code, range(len(codes)))
        gap = np.array([len(ends) + 1 for ends in bounds], np.int32)
        arrays = (trees.feature, trees.left, cut, trees.gap_left, trees.level_start, trees.level_left, gap)
        return cls(bounds, codes, np.maximum(gap, codes.max(axis=1) + 1), Splits(*map(read_only, arrays)))

    def find(self, feature: int, values: Floats) -> Codes:
        codes = np.empty(len(values), np.int32)
        _find_levels(self.bounds[feature], np.ascontiguousarray(values), codes)
        return codes


def read_only(array: Any) -> Any:
    """A view with the one type that a kernel's tuple of arrays is compiled for."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def _code_number(thresholds: Floats, values: Floats, codes: Codes, known: int) -> tuple[Floats, Integers]:
    """Fills `codes`. Returns the levels' bounds, and the first level to the right of each threshold."""
    bounds, position = np.unique(thresholds, return_inverse=True)
    _find_levels(bounds, values, codes)
    occupied = np.flatnonzero(np.bincount(codes[:known], minlength=len(bounds) + 1)[: len(bounds) + 1])
    if len(occupied) <= len(bounds):
        kept = bounds[occupied[:-1]]
        merged = np.append(np.searchsorted(occupied[:-1], np.arange(len(bounds) + 1)), len(kept) + 1)
        codes[:] = merged[codes]
        return kept, np.searchsorted(occupied, position, side="right")
    return bounds, position + 1


@kernel(reads("float64"), reads("float64"), writes("int32"), allocates=False)
def _find_levels(bounds: Floats, values: Floats, codes: Codes) -> None:
    """Counts the bounds below each value. A block of values is bisected in step, so that no branch is guessed."""
    for first in range(0, len(values), 256):
        block, found = values[first : first + 256], codes[first : first + 256]
        for row in range(len(block)):
            found[row] = 0
        span = len(bounds) + 1
        while span > 1:
            half = span // 2
            for row in range(len(block)):
                found[row] += half * (bounds[np.uint32(found[row] + half - 1)] < block[row])
            span -= half
        for row in range(len(block)):
            if np.isnan(block[row]):
                found[row] = len(bounds) + 1


def grouped(keys: Codes, size: int) -> tuple[Codes, Integers]:
    """The positions of `keys` in stable order, and where each key below `size` starts among them."""
    order, starts = np.empty(len(keys), np.int32), np.zeros(size + 2, np.int64)
    _counting_sort(keys, order, starts)
    return order, starts[:-1]


@kernel(reads("int32"), writes("int32"), writes("int64"), allocates=False)
def _counting_sort(keys: Codes, order: Codes, starts: Integers) -> None:
    for key in keys:
        starts[key + 2] += 1
    for key in range(2, len(starts)):
        starts[key] += starts[key - 1]
    for position, key in enumerate(keys):
        order[starts[key + 1]] = position
        starts[key + 1] += 1


@bare_step
def goes_left(splits: Splits, node: int, level: int) -> bool:
    if level == splits.gap[splits.feature[node]]:
        return bool(splits.gap_left[node])
    if splits.level_start[node] != NO_LEVELS:
        return bool(splits.level_left[splits.level_start[node] + level])
    return bool(level < splits.cut[node])
