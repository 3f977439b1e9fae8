"""Walks many rows down trees at once, without a branch that depends on the data."""

import numpy as np
from numpy.typing import NDArray

from workers.arrays import Floats, Integers, Mask
from workers.kernels import kernel, reads, step, writes
from workers.models.trees import LEAF, NO_LEVELS, Trees

# Rows that descend together, a level at a time, so that their loads overlap.
BLOCK = 64
# Rows that go through one tree before the next: they stay in the cache, and a large tree is read less often.
BATCH = 512

Indices = NDArray[np.uint32]


class Walker:
    """Trees rewritten so that every step is `node = left + (x > threshold)`.

    Each feature gets two columns, with its gaps at minus and at plus infinity, and a node reads the one that sends
    them its way. A leaf leads to itself.
    """

    def __init__(self, trees: Trees) -> None:
        leaf = trees.feature == LEAF
        self._trees = trees
        feature = np.maximum(trees.feature, 0)
        used = np.bincount(feature) > 0
        self._used = np.flatnonzero(used)
        self._links = np.empty((len(leaf), 2), dtype=np.uint32)
        self._links[:, 0] = np.where(leaf, np.arange(len(leaf)), trees.left)
        self._links[:, 1] = 2 * (np.cumsum(used) - 1)[feature] + ~trees.gap_left
        finite = np.minimum(trees.threshold, np.finfo(np.float64).max)
        self._threshold = np.where(leaf, np.inf, np.where(trees.level_start == NO_LEVELS, finite, 0.0))
        self._depth = np.maximum.reduceat(trees.depths(), trees.starts[:-1])
        self._has_levels = np.maximum.reduceat(trees.level_start, trees.starts[:-1]) != NO_LEVELS

    def margins(self, values: Floats) -> Floats:
        trees = self._trees
        margins = np.repeat(trees.base[:, None], values.shape[1], axis=1)
        _walk(
            np.ascontiguousarray(values[self._used]), trees.starts, self._depth, self._has_levels, trees.output,
            self._links, self._threshold, trees.level_start, trees.level_left, trees.value, margins,
        )  # fmt: skip
        return margins


@step
def _spread_gaps(values: Floats, first: int, count: int, batch: Floats) -> None:
    for feature in range(len(values)):
        for row in range(count):
            x = values[feature, first + row]
            batch[row, 2 * feature] = -np.inf if np.isnan(x) else x
            batch[row, 2 * feature + 1] = np.inf if np.isnan(x) else x


@step
def _descend(batch: Floats, first: int, links: Indices, threshold: Floats, nodes: Indices) -> bool:
    """Moves each row of a block one level down; returns whether any moved."""
    moved = 0
    for row in range(BLOCK):
        node = nodes[row]
        child = links[node, 0] + np.uint32(batch[np.uint64(first + row), links[node, 1]] > threshold[node])
        moved |= child ^ node
        nodes[row] = child
    return moved != 0


@step
def _descend_levels(
    batch: Floats,
    first: int,
    links: Indices,
    threshold: Floats,
    level_start: Integers,
    level_left: Mask,
    nodes: Indices,
) -> None:
    for row in range(BLOCK):
        node = nodes[row]
        x = batch[first + row, links[node, 1]]
        by_level = (level_start[node] != NO_LEVELS) & (abs(x) < np.inf)
        right = not level_left[level_start[node] + int(x)] if by_level else x > threshold[node]
        nodes[row] = links[node, 0] + np.uint32(right)


@kernel(
    reads("float64", 2), reads("int64"), reads("int64"), reads("boolean"), reads("int64"),
    reads("uint32", 2), reads("float64"), reads("int64"), reads("boolean"), reads("float64"), writes("float64", 2),
)  # fmt: skip
def _walk(
    values: Floats, starts: Integers, depth: Integers, has_levels: Mask, output: Integers,
    links: Indices, threshold: Floats, level_start: Integers, level_left: Mask, value: Floats, margins: Floats,
) -> None:  # fmt: skip
    """Adds each row's leaves to `margins`, in the order of the trees. A last block is padded with valid rows."""
    batch = np.zeros((BATCH, 2 * len(values)))
    nodes = np.empty(BLOCK, dtype=np.uint32)
    for start in range(0, values.shape[1], BATCH):
        count = min(BATCH, values.shape[1] - start)
        _spread_gaps(values, start, count, batch)
        for tree in range(len(output)):
            for first in range(0, count, BLOCK):
                for row in range(BLOCK):
                    nodes[row] = starts[tree]
                for _ in range(depth[tree]):
                    if has_levels[tree]:
                        _descend_levels(batch, first, links, threshold, level_start, level_left, nodes)
                    elif not _descend(batch, first, links, threshold, nodes):
                        break
                sums = margins[output[tree], start + first :]
                for row in range(min(BLOCK, count - first)):
                    sums[row] += value[nodes[row]]
