"""Counts the rows in each leaf's box, 64 at a time. The fastest way for all but very large trees."""

from functools import partial
from itertools import pairwise
from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from workers.arrays import Floats, Integers
from workers.context import Context
from workers.fingerprint.boxes import BOXES, Boxes, count_index
from workers.fingerprint.levels import Codes
from workers.kernels import bare_step, kernel, reads, writes

Words = NDArray[np.int64]

WORD = 64
# One leaf's bitsets over this many rows stay in the fastest cache.
_BLOCK_ROWS = 128 * WORD
# Weights take 256 bytes a row, and must stay in the next one.
_WEIGHTED_BLOCK_ROWS = 23 * WORD
# Weights are added as whole numbers, which is quicker. This stands for the weight of all the rows.
_WHOLE = 2.0**62


class Thermometer:
    """For each level of each feature, the bitset of the rows at that level or above."""

    def __init__(self, codes: Codes, sizes: Codes) -> None:
        self.start = np.append(0, np.cumsum(sizes, dtype=np.int64))
        self.bits = np.zeros((self.start[-1], -(-codes.shape[1] // WORD)), np.int64)
        _fill_thermometer(np.ascontiguousarray(codes), self.start, self.bits)


def count_with_bitsets(boxes: Boxes, codes: Codes, sizes: Codes, share: Floats, context: Context) -> Floats:
    counts, rows, is_weighted = np.zeros(boxes.count_start[-1]), len(share), share.min() < share.max()
    pieces = list(pairwise(np.linspace(0, len(boxes.value), 4 * context.threads + 1).astype(int)))
    width, size = np.diff(boxes.side_start).max(initial=0), _WEIGHTED_BLOCK_ROWS if is_weighted else _BLOCK_ROWS

    def count(block: Thermometer, weights: Integers, leaves: tuple[int, int]) -> None:
        inside, before, after = np.empty((3, width + 1, block.bits.shape[1]), np.int64)
        _count(boxes, leaves[0], leaves[1], block.start, block.bits, weights, inside, before, after, counts)

    for first in range(0, rows, size):
        last = min(first + size, rows)
        block, weights = (
            Thermometer(codes[:, first:last], sizes),
            _byte_weights(share[first:last] if is_weighted else share[:0]),
        )
        context.part(first / rows, last / rows).map(partial(count, block, weights), pieces)
    return counts / (_WHOLE if is_weighted else rows)


def _byte_weights(share: Floats) -> Integers:
    """The weight of the rows that each value of each byte of a bitset stands for, shape (256, bytes)."""
    by_byte = np.append(share, np.zeros(-len(share) % WORD)).reshape(-1, 8)
    return ((np.arange(256)[:, None] >> np.arange(8) & 1) @ by_byte.T * _WHOLE).astype(np.int64)


@kernel(reads("int32", 2), reads("int64"), writes("int64", 2), allocates=False)
def _fill_thermometer(codes: Codes, start: Integers, bits: Words) -> None:
    for feature in range(len(codes)):
        for row in range(codes.shape[1]):
            bits[start[feature] + codes[feature, row], row >> 6] |= 1 << (row & 63)
        for level in range(start[feature + 1] - 1, start[feature], -1):
            for word in range(bits.shape[1]):
                bits[level - 1, word] |= bits[level, word]


@intrinsic  # type: ignore[untyped-decorator]
def _popcount(typing_context: Any, word: Any = None) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@bare_step
def fill_side(boxes: Boxes, side: int, start: Integers, bits: Words, inside: Words, at: int) -> None:
    """Sets `inside[at]` to the rows in a side: those that have passed an odd number of its edges."""
    for word in range(bits.shape[1]):
        inside[at, word] = 0
    for edge in range(boxes.edge_start[boxes.node[side]], boxes.edge_start[boxes.node[side] + 1]):
        level = start[boxes.feature[side]] + boxes.edges[edge]
        for word in range(bits.shape[1]):
            inside[at, word] ^= bits[level, word]


@bare_step
def _common(first: Words, first_at: int, second: Words, second_at: int, weights: Integers) -> int:
    """The weight of the rows in both bitsets or, without `weights`, their number."""
    total = 0
    if weights.shape[1] == 0:
        for word in range(first.shape[1]):
            total += _popcount(first[first_at, word] & second[second_at, word])
    else:
        for word in range(first.shape[1]):
            rows = first[first_at, word] & second[second_at, word]
            for byte in range(8):
                total += weights[np.uint64(rows >> 8 * byte & 255), np.uint64(8 * word + byte)]
    return total


@bare_step
def _intersect(first: Words, first_at: int, second: Words, second_at: int, into: Words, at: int) -> None:
    for word in range(first.shape[1]):
        into[at, word] = first[first_at, word] & second[second_at, word]


@kernel(
    BOXES, numba.int64, numba.int64, reads("int64"), reads("int64", 2), reads("int64", 2), *[writes("int64", 2)] * 3,
    writes("float64"), allocates=False,
)  # fmt: skip
def _count(
    boxes: Boxes, first: int, last: int, start: Integers, bits: Words, weights: Integers, inside: Words, before: Words,
    after: Words, counts: Floats,
) -> None:  # fmt: skip
    """The rows inside all sides but i and j are those inside the sides before i, between the two, and after j."""
    for leaf in range(first, last):
        width, at = boxes.side_start[leaf + 1] - boxes.side_start[leaf], boxes.count_start[leaf]
        _intersect(bits, 0, bits, 0, after, width)
        for i in range(width - 1, -1, -1):
            fill_side(boxes, boxes.side_start[leaf] + i, start, bits, inside, i)
            _intersect(after, i + 1, inside, i, after, i)
        counts[at] += _common(after, 0, bits, 0, weights)
        # `before[j]` holds the rows inside the sides up to j, but for the side i that is being left out.
        _intersect(bits, 0, bits, 0, before, 0)
        for i in range(width):
            counts[at + count_index(i + 1, 0)] += _common(before, i, after, i + 1, weights)
            for j in range(i + 1, width):
                counts[at + count_index(i + 1, j + 1)] += _common(before, j - 1, after, j + 1, weights)
                if j + 1 < width:
                    _intersect(before, j - 1, inside, j, before, j)
            _intersect(before, i, inside, i, before, i + 1)
