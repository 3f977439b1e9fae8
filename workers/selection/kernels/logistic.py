"""Validation losses of logistic fits on many subsets of one fold."""

from typing import NamedTuple

import numpy as np
from numba import float64, typeof

from workers.arrays import Floats, Integers
from workers.kernels import kernel, reads, step, writes
from workers.models.linear import NEWTON
from workers.models.linear_algebra import extend_cholesky, solve_lower
from workers.models.linear_newton import (
    Newton,
    add_rows,
    advance,
    chances,
    combine,
    converge,
    linearize,
    start_from_base_rate,
)
from workers.selection.kernels.families import shared_prefix
from workers.selection.kernels.losses import AUC, JUDGE, Judge, loss_of

# A parent is only its children's starting point.
PARENT_TOLERANCE = 0.01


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


@step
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


@step
def _fit_parent(parent: Newton, size: int, penalty: float) -> None:
    start_from_base_rate(parent)
    converge(parent, size, penalty, PARENT_TOLERANCE)
    linearize(parent, size, penalty)
    extend_cholesky(parent.factor, 0, size)
    solve_lower(parent.factor, parent.gradient, 0, size)


@step
def _fit_child(parent: Newton, child: Newton, first: int, size: int, penalty: float, tolerance: float) -> float:
    """The first step starts at the parent's solution, so it reuses the parent's probabilities and factor."""
    for j in range(size):
        child.coefficients[j] = parent.coefficients[j] if j < first else 0.0
    at_parent = Newton(
        child.columns, child.target, child.weight, child.reach, child.coefficients,
        parent.margin, parent.residual, parent.curvature, child.change,
        parent.factor, parent.gradient, child.direction, child.scratch,
    )  # fmt: skip
    add_rows(at_parent, first, size, penalty)
    advance(at_parent, first, size, penalty)
    return converge(child, size, penalty, tolerance)


@step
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
    fast_math=True,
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
            _fit_parent(parent, first, penalty)
        for unit in range(spans[family, 0], spans[family, 1]):
            size = _load(table, unit, first, child, scratch)
            error[index] = _fit_child(parent, child, first, size, penalty, tolerance)
            loss[index] = _validate(child, size, scratch, judge)
            index += 1
