"""Weighs the rows in each leaf's box by sending them down the tree. For very large trees.

A row may take the wrong branch on two features. An entry of a list packs the row's number with the numbers of those
two sides, 16 bits each.
"""

from itertools import pairwise

import numba
import numpy as np

from workers.arrays import Floats, Integers
from workers.context import Context
from workers.fingerprint.boxes import BOXES, Boxes, count_index
from workers.fingerprint.levels import SPLITS, Codes, Splits, goes_left
from workers.kernels import bare_step, kernel, reads, writes
from workers.models.trees import LEAF, Trees

_BLOCK_ROWS = 8192
_PIECES = 64
_SIDE, _SIDES = 0xFFFF, 0xFFFF_FFFF


def count_with_row_lists(
    trees: Trees, splits: Splits, boxes: Boxes, codes: Codes, weight: Floats, context: Context
) -> Floats:
    counts, depth = np.zeros(boxes.count_start[-1]), int(trees.depths().max())
    count_start = boxes.count_start[np.cumsum(trees.feature == LEAF) - (trees.feature == LEAF)]

    def count(roots: Integers) -> None:
        lists, pending = np.empty(2 * (depth + 1) * _BLOCK_ROWS, np.int64), np.empty((depth + 2, 3), np.int64)
        for root in roots:
            _descend(splits, boxes.slot, count_start, root, codes, weight, lists, pending, counts)

    ends = np.unique(np.linspace(0, len(trees.output), _PIECES + 1).astype(int))
    context.map(count, [trees.starts[first:last] for first, last in pairwise(ends)])
    _include_nearer_rows(boxes, counts)
    return counts


@bare_step
def _part(splits: Splits, node: int, side: int, codes: Codes, rows: Integers, room: Integers) -> tuple[int, int]:
    """Writes the left child's list over `rows` and the right child's into `room`. Returns their lengths."""
    lefts = rights = 0
    for index in range(len(rows)):
        entry = rows[index]
        missed = entry & _SIDES
        is_known = (missed & _SIDE == side) | (missed >> 16 == side)
        astray = entry if is_known else entry - missed + (missed << 16) + side
        may_stray = is_known | (missed <= _SIDE)
        is_left = goes_left(splits, node, codes[np.uint64(entry >> 32)])
        rows[np.uint64(lefts)], room[np.uint64(rights)] = entry if is_left else astray, astray if is_left else entry
        lefts += is_left | may_stray
        rights += (not is_left) | may_stray
    return lefts, rights


@kernel(
    SPLITS, reads("int32"), reads("int64"), numba.int64, reads("int32", 2), reads("float64"),
    writes("int64"), writes("int64", 2), writes("float64"), allocates=False,
)  # fmt: skip
def _descend(
    splits: Splits, slot: Codes, count_start: Integers, root: int, codes: Codes, weight: Floats,
    lists: Integers, pending: Integers, counts: Floats,
) -> None:  # fmt: skip
    """Adds each row's weight to the leaves that it misses by two sides at most, under exactly those sides."""
    for first in range(0, len(weight), _BLOCK_ROWS):
        size = min(_BLOCK_ROWS, len(weight) - first)
        for index in range(size):
            lists[index] = (first + index) << 32
        node, start, waiting = root, 0, 0
        while waiting >= 0:
            if splits.feature[node] != LEAF and size > 0:
                left, end = splits.left[node], start + size
                lefts, size = _part(
                    splits, node, slot[left] + 1, codes[splits.feature[node]], lists[start:end], lists[end:]
                )
                pending[waiting, 0], pending[waiting, 1], pending[waiting, 2] = left, start, lefts
                node, start, waiting = left + 1, end, waiting + 1
                continue
            for entry in lists[start : start + size]:
                counts[count_start[node] + count_index(entry & _SIDE, entry >> 16 & _SIDE)] += weight[entry >> 32]
            waiting -= 1
            node, start, size = pending[waiting, 0], pending[waiting, 1], pending[waiting, 2]


@kernel(BOXES, writes("float64"), allocates=False)
def _include_nearer_rows(boxes: Boxes, counts: Floats) -> None:
    """From the rows that miss exactly these sides to the rows that miss no others."""
    for leaf in range(len(boxes.value)):
        width, at = boxes.side_start[leaf + 1] - boxes.side_start[leaf], boxes.count_start[leaf]
        for i in range(width, 0, -1):
            counts[at + count_index(i, 0)] += counts[at]
            for j in range(1, i):
                counts[at + count_index(i, j)] += counts[at + count_index(i, 0)] + counts[at + count_index(j, 0)]
