"""Each leaf as a box: one side, a set of levels, for each feature on its path.

A side is kept as its edges, the ascending levels at which membership flips, starting from outside. That one form holds
an interval, an interval with the gaps, and a set of categories.
"""

from typing import NamedTuple

import numba
import numpy as np

from workers.arrays import Floats, Integers
from workers.fingerprint.levels import SPLITS, Codes, Levels, Splits, goes_left, read_only
from workers.kernels import bare_step, kernel, reads, writes
from workers.models.trees import LEAF, NO_LEVELS, Trees

# An interval's two ends and the gaps.
_MOST_EDGES_OF_A_NUMBER = 3


class Boxes(NamedTuple):
    value: Floats
    """Of each leaf."""
    output: Integers
    side_start: Integers
    """Where each leaf's sides start, in the order in which its path first meets their features."""
    count_start: Integers
    """Where each leaf's entries start in an array of counts; see `count_index`."""
    leaf: Codes
    """Of each side."""
    feature: Codes
    node: Codes
    """The last node on the path that narrowed the side. Leaves below it share its edges."""
    edge_start: Integers
    """Of each node."""
    edges: Codes
    slot: Codes
    """For each node, the place of its parent's feature among the sides of the leaves below."""


BOXES = numba.types.NamedTuple(
    [reads("float64"), *[reads("int64")] * 3, *[reads("int32")] * 3, reads("int64"), *[reads("int32")] * 2], Boxes
)


def boxes_of(trees: Trees, levels: Levels) -> Boxes:
    nodes, leaves = len(trees.feature), np.flatnonzero(trees.feature == LEAF)
    by_category = levels.sizes[trees.feature[trees.level_start != NO_LEVELS]]
    edges = np.empty(_MOST_EDGES_OF_A_NUMBER * nodes + 2 * by_category.sum(), np.int32)
    parent, slot, width = np.full(nodes, -1, np.int32), np.zeros(nodes, np.int32), np.zeros(nodes, np.int32)
    edge_start = np.zeros(nodes + 1, np.int64)
    _narrow(levels.splits, levels.sizes, parent, slot, width, edge_start, edges)
    widths = width[leaves].astype(np.int64)
    side_start, count_start = _starts(widths), _starts(1 + widths * (widths + 1) // 2)
    node = np.full(side_start[-1], -1, np.int32)
    _collect_sides(leaves, parent, slot, side_start, node)
    output = np.repeat(trees.output, np.diff(trees.starts))[leaves]
    sides = np.repeat(np.arange(len(leaves), dtype=np.int32), widths), trees.feature[parent[node]], node
    arrays = (trees.value[leaves], output, side_start, count_start, *sides, edge_start, edges, slot)
    return Boxes(*map(read_only, arrays))


def _starts(sizes: Integers) -> Integers:
    return np.append(0, np.cumsum(sizes))


@bare_step
def count_index(first: int, second: int) -> int:
    """Where a leaf counts the rows inside it but for two of its sides, numbered from 1. 0 stands for no side."""
    high, low = max(first, second), min(first, second)
    return high * (high - 1) // 2 + low + (high > 0)


@bare_step
def _write_edges(splits: Splits, split: int, to_left: bool, size: int, before: Codes, edges: Codes) -> int:
    """The edges of the side `before`, narrowed to one branch of a split. Returns how many there are."""
    level, passed, written = 0, 0, 0
    gap = splits.gap[splits.feature[split]]
    while level < size:
        passed += passed < len(before) and before[passed] == level
        if (passed % 2 == 1 and goes_left(splits, split, level) == to_left) != (written % 2 == 1):
            edges[written] = level
            written += 1
        if splits.level_start[split] != NO_LEVELS or level == gap:
            level += 1
        else:
            next_edge = before[passed] if passed < len(before) else gap
            level = min(next_edge, splits.cut[split] if splits.cut[split] > level else gap)
    return written


@kernel(SPLITS, reads("int32"), *[writes("int32")] * 3, writes("int64"), writes("int32"), allocates=False)
def _narrow(
    splits: Splits, sizes: Codes, parent: Codes, slot: Codes, width: Codes, edge_start: Integers, edges: Codes
) -> None:
    """Gives each node the side that its parent's split leaves it. A root's side holds every level."""
    for node in range(len(parent)):
        if splits.feature[node] != LEAF:
            parent[splits.left[node]] = parent[splits.left[node] + 1] = node
        split, start = parent[node], edge_start[node]
        if split < 0:
            edges[start], edge_start[node + 1] = 0, start + 1
            continue
        feature, earlier = splits.feature[split], split
        while parent[earlier] >= 0 and splits.feature[parent[earlier]] != feature:
            earlier = parent[earlier]
        is_new = parent[earlier] < 0
        slot[node], width[node] = width[split] if is_new else slot[earlier], width[split] + is_new
        before, to_left = edges[edge_start[earlier] : edge_start[earlier + 1]], node == splits.left[split]
        edge_start[node + 1] = start + _write_edges(splits, split, to_left, sizes[feature], before, edges[start:])


@kernel(reads("int64"), reads("int32"), reads("int32"), reads("int64"), writes("int32"), allocates=False)
def _collect_sides(leaves: Integers, parent: Codes, slot: Codes, side_start: Integers, side_node: Codes) -> None:
    for leaf, node in enumerate(leaves):
        while parent[node] >= 0:
            side = side_start[leaf] + slot[node]
            side_node[side] = max(side_node[side], node)
            node = parent[node]
