"""Ridge's squared validation error in a few operations a subset, where every unit is one column.

At each depth of a parent, every column j is replaced by its residual z_j on the parent's earlier columns. Adding j then
moves the predictions by b z_j, with b = (z_j'y) / (z_j'z_j + alpha) on the training rows, and the validation error by
b^2 z_j'z_j - 2 b z_j'r, r being the parent's validation residual. Those four products of each column are updated by one
step of Gaussian elimination a depth, and parents that start alike share the steps.
"""

import numpy as np
from numba import float64

from workers.arrays import Floats, Integers
from workers.kernels import bare_step, kernel, reads, writes
from workers.selection.kernels.families import shared_prefix
from workers.selection.kernels.least_squares import PRODUCTS, Products

# The state's second axis. The last three belong to the elimination that leads to the next depth.
PIVOT, MOMENT, SQUARE, AGREEMENT, TRAIN_CROSS, MULTIPLIER, VALIDATION_CROSS = range(7)
STATE_ROWS = 7


@bare_step
def _cross_products(train: Products, validation: Products, state: Floats, depth: int, column: int, low: int) -> None:
    """The products of `column`'s residual with every other's from `low` on."""
    slot, columns = np.uint64(train.slot[column]), range(np.uint64(low), np.uint64(state.shape[2]))
    for j in columns:
        state[depth, TRAIN_CROSS, j] = train.rows[slot, j]
    for j in columns:
        state[depth, VALIDATION_CROSS, j] = validation.rows[slot, j]
    for earlier in range(depth):
        own, own_cross = state[earlier, MULTIPLIER, column], state[earlier, VALIDATION_CROSS, column]
        for j in columns:
            state[depth, TRAIN_CROSS, j] -= own * state[earlier, TRAIN_CROSS, j]
        for j in columns:
            both = own * state[earlier, VALIDATION_CROSS, j] + own_cross * state[earlier, MULTIPLIER, j]
            state[depth, VALIDATION_CROSS, j] -= both


@bare_step
def _eliminate(state: Floats, depth: int, column: int, low: int, penalty: float) -> float:
    """Fills the next depth from `low` on; returns the change in the validation error."""
    inverse = 1 / max(state[depth, PIVOT, column], penalty)
    moment, square = state[depth, MOMENT, column], state[depth, SQUARE, column]
    agreement, columns = state[depth, AGREEMENT, column], range(np.uint64(low), np.uint64(state.shape[2]))
    b, deeper = moment * inverse, np.uint64(depth + 1)
    for j in columns:
        state[depth, MULTIPLIER, j] = state[depth, TRAIN_CROSS, j] * inverse
    for j in columns:
        state[deeper, PIVOT, j] = state[depth, PIVOT, j] - state[depth, MULTIPLIER, j] * state[depth, TRAIN_CROSS, j]
    for j in columns:
        state[deeper, MOMENT, j] = state[depth, MOMENT, j] - state[depth, MULTIPLIER, j] * moment
    for j in columns:
        shift = b * state[depth, VALIDATION_CROSS, j] + state[depth, MULTIPLIER, j] * (agreement - b * square)
        state[deeper, AGREEMENT, j] = state[depth, AGREEMENT, j] - shift
    # With half of the quadratic term folded in, each later use of this row is a symmetric rank-two update.
    for j in columns:
        state[depth, VALIDATION_CROSS, j] -= 0.5 * square * state[depth, MULTIPLIER, j]
    for j in columns:
        twice = 2 * state[depth, MULTIPLIER, j] * state[depth, VALIDATION_CROSS, j]
        state[deeper, SQUARE, j] = state[depth, SQUARE, j] - twice
    return float(b * (b * square - 2 * agreement))


@kernel(
    PRODUCTS, PRODUCTS, reads("int64", 2), reads("int64", 2), float64,
    writes("float64", 3), writes("float64"), writes("int64"), writes("float64"),
    fast_math=True, allocates=False,
)  # fmt: skip
def score_ridge_columns(
    train: Products,
    validation: Products,
    parents: Integers,
    spans: Integers,
    penalty: float,
    state: Floats,
    errors: Floats,
    valid_from: Integers,
    loss: Floats,
) -> None:
    """`state` is (depths + 1, STATE_ROWS, columns); `errors` and `valid_from` have an entry for each of its depths."""
    for j in range(state.shape[2]):
        state[0, PIVOT, j], state[0, MOMENT, j] = train.band[0, j] + penalty, train.moment[j]
        state[0, SQUARE, j], state[0, AGREEMENT, j] = validation.band[0, j], validation.moment[j]
    errors[0], index, last = validation.total, 0, parents.shape[1]
    for family in range(len(parents)):
        start, stop = spans[family, 0], spans[family, 1]
        reusable = shared_prefix(parents, family)
        for depth in range(last):
            low = start
            for later in range(depth + 1, last):
                low = min(low, parents[family, later])
            if depth >= reusable or low < valid_from[depth]:
                reusable, valid_from[depth] = depth, low
                _cross_products(train, validation, state, depth, parents[family, depth], low)
                errors[depth + 1] = errors[depth] + _eliminate(state, depth, parents[family, depth], low, penalty)
        error, offset = errors[last], np.uint64(index)
        for child in range(np.uint64(stop - start)):
            at = np.uint64(start) + child
            b = state[last, MOMENT, at] / max(state[last, PIVOT, at], penalty)
            loss[offset + child] = error + b * (b * state[last, SQUARE, at] - 2 * state[last, AGREEMENT, at])
        index += stop - start
