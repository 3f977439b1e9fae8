"""The kernels that sum the leaves' terms and corners into exact curves and interactions."""

import numba
import numpy as np

from workers.arrays import Floats, Integers, Mask
from workers.fingerprint.boxes import BOXES, Boxes, count_index
from workers.fingerprint.corners import CORNERS, TERMS, Corners, Terms, side_number
from workers.fingerprint.levels import Codes
from workers.kernels import bare_step, kernel, reads, writes

# A line of the surface is kept in blocks, each with an offset, so that a corner changes one block and some offsets.
BLOCK = 64


@kernel(BOXES, reads("float64"), TERMS, writes("float64"), allocates=False)
def add_jumps(boxes: Boxes, shares: Floats, terms: Terms, jumps: Floats) -> None:
    """The jumps of a feature's partial dependence less the mean prediction, from one level to the next."""
    for term in range(len(terms.leaf)):
        leaf, level = terms.leaf[term], terms.level[term]
        at = boxes.count_start[leaf]
        moved = terms.fixed[term] * shares[at + count_index(side_number(boxes, terms, term), 0)]
        jumps[level] += boxes.value[leaf] * (moved - (level == 0) * shares[at])


@kernel(BOXES, reads("float64"), TERMS, TERMS, CORNERS, writes("float64"), writes("int32"), allocates=False)
def weigh_corners(
    boxes: Boxes, shares: Floats, first: Terms, second: Terms, corners: Corners, heights: Floats, columns: Codes
) -> None:
    """The mean over the rows of each corner's height, and the corner's level on the second feature."""
    for corner in range(len(heights)):
        i, j = corners.first[corner], corners.second[corner]
        leaf, side_i, side_j = first.leaf[i], side_number(boxes, first, i), side_number(boxes, second, j)
        at, starts_i, starts_j = boxes.count_start[leaf], first.level[i] == 0, second.level[j] == 0
        anywhere = second.fixed[j] * shares[at + count_index(side_i, side_j)]
        anywhere -= starts_j * shares[at + count_index(side_i, 0)]
        inside_i = second.fixed[j] * shares[at + count_index(side_j, 0)] - starts_j * shares[at]
        heights[corner] = boxes.value[leaf] * (first.fixed[i] * anywhere - starts_i * inside_i)
        columns[corner] = second.level[j]


@bare_step
def _raise_from(column: int, height: float, line: Floats, offsets: Floats) -> None:
    block, within = np.uint64(column // BLOCK), column % BLOCK
    for index in range(BLOCK):
        line[block, index] += height if index >= within else 0.0
    for later in range(block + np.uint64(1), np.uint64(len(offsets))):
        offsets[later] += height


@bare_step
def _mean_distance(line: Floats, offsets: Floats, level: float, share: Floats) -> float:
    total = 0.0
    for block in range(len(offsets)):
        offset = offsets[block] + level
        for index in range(BLOCK):
            total += share[block, index] * abs(line[block, index] + offset)
    return total


@kernel(
    reads("int64"), reads("int32"), reads("float64"), numba.float64, reads("boolean"), reads("float64", 2),
    reads("int64"), reads("int32"), reads("int32"), writes("float64", 2), writes("float64"), writes("float64"),
    writes("float64"), fast_math=True, allocates=False,
)  # fmt: skip
def sweep(
    corner_start: Integers, columns: Codes, heights: Floats, mean: float, is_measured: Mask, column_share: Floats,
    row_start: Integers, rows: Codes, row_column: Codes, line: Floats, offsets: Floats, distances: Floats,
    at_rows: Floats,
) -> None:  # fmt: skip
    """Walks up the first feature's levels, holding one line of the surface less its `mean`.

    Gives each measured line's mean absolute value, and the surface at each row. `rows` are in the order of that walk.
    """
    level = -mean
    for index in range(len(distances)):
        for corner in range(corner_start[index], corner_start[index + 1]):
            if columns[corner] == 0:
                level += heights[corner]
            else:
                _raise_from(columns[corner], heights[corner], line, offsets)
        if is_measured[index]:
            distances[index] = _mean_distance(line, offsets, level, column_share)
        for position in range(np.uint64(row_start[index]), np.uint64(row_start[index + 1])):
            row = np.uint32(rows[position])
            block, within = divmod(np.uint32(row_column[row]), np.uint32(BLOCK))
            at_rows[row] = line[block, within] + offsets[block] + level
