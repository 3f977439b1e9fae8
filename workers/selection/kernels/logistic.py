"""Validation losses of logistic fits on many subsets of one fold."""

from typing import NamedTuple

import numpy as np
from numba import float64, typeof

from workers.arrays import Floats, Integers
from workers.kernels import bare_step, kernel, reads, writes
from workers.models.linear_newton import NEWTON, Newton, chances, combine, converge
from workers.selection.kernels.families import shared_prefix
from workers.selection.kernels.losses import AUC, JUDGE, Judge, loss_of

# A parent is only its children's starting point.
PARENT_TOLERANCE = 0.02


class Table(NamedTuple):
    train: Floats
    validation: Floats
    reach: Floats
    """Each column's largest absolute value in either."""
    edges: Integers


class Scratch(NamedTuple):
    columns: Floats
    """The subset's validation columns, laid out like the fit's."""
    predictions: Floats


@bare_step
def _load(table: Table, unit: int, size: int, fit: Newton, scratch: Scratch) -> int:
    """Appends a unit's columns to the first `size`; returns the new size."""
    for column in range(table.edges[unit], table.edges[unit + 1]):
        for i in range(table.train.shape[1]):
            fit.columns[size, i] = table.train[column, i]
        for i in range(table.validation.shape[1]):
            scratch.columns[size, i] = table.validation[column, i]
        fit.reach[size] = table.reach[column]
        size += 1
    return size


@bare_step
def _validate(fit: Newton, size: int, scratch: Scratch, judge: Judge) -> float:
    combine(scratch.columns, fit.coefficients, size, scratch.predictions)
    if judge.code < AUC:
        for i in range(len(scratch.predictions)):
            scratch.predictions[i] = chances(scratch.predictions[i])[0]
    return loss_of(scratch.predictions, judge)


@kernel(
    typeof(Table(np.zeros((1, 1)), np.zeros((1, 1)), np.zeros(1), np.zeros(1, np.int64))),
    reads("int64", 2), reads("int64", 2), float64, float64, NEWTON, NEWTON,
    typeof(Scratch(np.zeros((1, 1)), np.zeros(1))), JUDGE, writes("float64"), writes("float64"),
    fast_math=True, allocates=False,
)  # fmt: skip
def score_logistic(
    table: Table,
    parents: Integers,
    spans: Integers,
    penalty: float,
    tolerance: float,
    parent: Newton,
    child: Newton,
    scratch: Scratch,
    judge: Judge,
    loss: Floats,
    error: Floats,
) -> None:
    """Fills each subset's loss, and a bound on how far its log-odds are from converged. The fits share `columns`."""
    index, first = 0, 1
    for family in range(len(parents)):
        if shared_prefix(parents, family) < parents.shape[1]:
            first = 1
            for depth in range(parents.shape[1]):
                first = _load(table, parents[family, depth], first, parent, scratch)
            converge(parent, parent, 0, first, penalty, PARENT_TOLERANCE)
        for unit in range(spans[family, 0], spans[family, 1]):
            size = _load(table, unit, first, child, scratch)
            error[index] = converge(child, parent, first, size, penalty, tolerance)
            loss[index] = _validate(child, size, scratch, judge)
            index += 1
