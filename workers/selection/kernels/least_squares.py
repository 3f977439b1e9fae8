"""Validation losses of ridge and lasso fits on many subsets of one fold, from products of columns.

With training products G and c = X'Wy a fit is a small solve, whatever the number of rows. With the validation products
V and v, so is its squared error: y'Wy - 2 b'v + b'Vb.
"""

from typing import NamedTuple

import numpy as np
from numba import boolean, float64, typeof

from workers.arrays import Floats, Integers
from workers.kernels import bare_step, kernel, reads, writes
from workers.models.linear_algebra import extend_cholesky, solve_lower, solve_upper
from workers.models.linear_lasso import ACTIVE_SET, ActiveSet, solve_lasso
from workers.selection.kernels.families import shared_prefix
from workers.selection.kernels.losses import JUDGE, SQUARED, Judge, loss_of


class Products(NamedTuple):
    """Weighted products on one set of rows. A wide table cannot hold all pairs, so only those in use are here."""

    slot: Integers
    """Each column's position in `rows`, or -1. Every column of a parent has one."""
    rows: Floats
    band: Floats
    """`band[k, j]` is the product of columns j and j - k, where one unit owns both."""
    moment: Floats
    """Each column's product with the target, centred on its training mean."""
    total: float
    """That target's product with itself."""


class Scratch(NamedTuple):
    members: Integers
    train: Floats
    train_moment: Floats
    validation: Floats
    coefficients: Floats
    predictions: Floats


def scratch_for(size: int, *, rows: int) -> Scratch:
    matrices, vectors = np.zeros((2, size, size)), np.zeros((2, size))
    return Scratch(np.zeros(size, np.int64), matrices[0], vectors[0], matrices[1], vectors[1], np.zeros(rows))


PRODUCTS = typeof(Products(np.zeros(1, np.int64), np.zeros((1, 1)), np.zeros((1, 1)), np.zeros(1), 0.0))


@bare_step
def _gather(products: Products, members: Integers, row: int, out: Floats) -> None:
    column = members[row]
    for earlier in range(row + 1):
        slot = products.slot[members[earlier]]
        out[row, earlier] = products.rows[slot, column] if slot >= 0 else products.band[row - earlier, column]


@bare_step
def _append(
    train: Products, validation: Products, start: int, stop: int, size: int, ridge: float, scratch: Scratch
) -> int:
    """Appends columns to the first `size`; returns the new size. For ridge, `scratch.train` holds the factor."""
    for column in range(start, stop):
        scratch.members[size], scratch.train_moment[size] = column, train.moment[column]
        _gather(train, scratch.members, size, scratch.train)
        _gather(validation, scratch.members, size, scratch.validation)
        if ridge > 0:
            scratch.train[size, size] += ridge
            extend_cholesky(scratch.train, size, size + 1)
            solve_lower(scratch.train, scratch.train_moment, size, size + 1)
        size += 1
    return size


@bare_step
def _squared_error(validation: Products, size: int, scratch: Scratch) -> float:
    total, b = validation.total, scratch.coefficients
    for row in range(size):
        half = 0.5 * scratch.validation[row, row] * b[row] - validation.moment[scratch.members[row]]
        for earlier in range(row):
            half += scratch.validation[row, earlier] * b[earlier]
        total += 2 * b[row] * half
    return total


@bare_step
def _predict(design: Floats, size: int, scratch: Scratch) -> None:
    for i in range(design.shape[1]):
        scratch.predictions[i] = 0.0
    for row in range(size):
        column, coefficient = np.uint64(scratch.members[row]), scratch.coefficients[row]
        for i in range(design.shape[1]):
            scratch.predictions[i] += coefficient * design[column, i]


@kernel(
    PRODUCTS, PRODUCTS, reads("float64", 2), reads("int64"), reads("int64", 2), reads("int64", 2),
    float64, boolean, typeof(scratch_for(1, rows=1)), ACTIVE_SET, JUDGE, writes("float64"),
    fast_math=True, allocates=False,
)  # fmt: skip
def score_least_squares(
    train: Products,
    validation: Products,
    design: Floats,
    edges: Integers,
    parents: Integers,
    spans: Integers,
    penalty: float,
    is_lasso: bool,
    scratch: Scratch,
    active: ActiveSet,
    judge: Judge,
    loss: Floats,
) -> None:
    """Any units, either penalty, any metric. `design` holds the validation rows; predictions leave out the mean."""
    index, ridge = 0, 0.0 if is_lasso else penalty
    for family in range(len(parents)):
        first, shared = 0, shared_prefix(parents, family)
        for depth in range(parents.shape[1]):
            start, stop = edges[parents[family, depth]], edges[parents[family, depth] + 1]
            if depth >= shared:
                _append(train, validation, start, stop, first, ridge, scratch)
            first += stop - start
        for unit in range(spans[family, 0], spans[family, 1]):
            size = _append(train, validation, edges[unit], edges[unit + 1], first, ridge, scratch)
            if is_lasso:
                solve_lasso(scratch.train, scratch.train_moment, size, penalty, scratch.coefficients, active)
            else:
                solve_upper(scratch.train, scratch.train_moment, scratch.coefficients, size)
            if judge.code == SQUARED:
                loss[index] = _squared_error(validation, size, scratch)
            else:
                _predict(design, size, scratch)
                loss[index] = loss_of(scratch.predictions, judge)
            index += 1
