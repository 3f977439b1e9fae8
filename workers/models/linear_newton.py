"""Penalised logistic regression by damped Newton steps, with a certificate of how close it is.

The loss's curvature along a row changes by at most a factor e^d when that row's log-odds moves by d. Let L be the
Newton decrement, R bound every row's norm under the inverse Hessian, and t = R L < 1. Then the optimum moves no row's
log-odds by more than u = -log(1 - t), and after the Newton step each is within e^u - 1 - u <= t^2 / (2 (1 - t)^2) of
its converged value. A step that moves no log-odds by more than 1.5 always lowers the objective.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import float64, int64, typeof

from workers.arrays import Floats
from workers.kernels import bare_step, kernel
from workers.models.exponential import exp
from workers.models.linear_algebra import extend_cholesky, solve_lower, solve_upper

# In log-odds.
CONVERGED = 1e-11
SAFE_MOVE = 1.5
MAX_ITERATIONS = 1000

# Rows are padded with weight 0 to a multiple of this, so that no loop has a scalar remainder.
ROW_PADDING = 16


class Newton(NamedTuple):
    """A problem and its work arrays. Column 0 is the intercept's, and columns are padded to a multiple of four."""

    columns: Floats
    target: Floats
    weight: Floats
    reach: Floats
    """Each column's largest absolute value, over every row that the certificate is to cover."""
    coefficients: Floats
    margin: Floats
    residual: Floats
    curvature: Floats
    change: Floats
    factor: Floats
    gradient: Floats
    direction: Floats
    scratch: Floats


def newton_for(target: Floats, weight: Floats, *, columns: int) -> Newton:
    size, rows = _padded(columns + 1, 4), _padded(len(target), ROW_PADDING)
    problem, design, reach = np.zeros((2, rows)), np.zeros((size, rows)), np.zeros(size)
    problem[0, : len(target)], problem[1, : len(target)] = target, weight
    design[0] = reach[0] = 1.0
    return _with_work_arrays(design, problem[0], problem[1], reach)


def twin_of(fit: Newton) -> Newton:
    """The same problem with work arrays of its own."""
    return _with_work_arrays(fit.columns, fit.target, fit.weight, fit.reach)


def _with_work_arrays(design: Floats, target: Floats, weight: Floats, reach: Floats) -> Newton:
    size, rows = design.shape
    coefficients, gradient, direction, scratch = np.zeros((4, size))
    margin, residual, curvature, change = np.zeros((4, rows))
    work = margin, residual, curvature, change, np.zeros((size, size)), gradient, direction, scratch
    return Newton(design, target, weight, reach, coefficients, *work)


def _padded(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


NEWTON = typeof(newton_for(np.zeros(1), np.zeros(1), columns=0))


@bare_step
def chances(margin: float) -> tuple[float, float]:
    """The probabilities of the event and of its absence, each to full relative precision."""
    against = exp(-margin)
    event = 1.0 / (1.0 + against)
    return event, against * event


@bare_step
def combine(columns: Floats, coefficients: Floats, size: int, out: Floats) -> None:
    """`out = coefficients @ columns`, four columns at a time. The coefficients past `size` are 0."""
    a, b, c, d = coefficients[0], coefficients[1], coefficients[2], coefficients[3]
    for i in range(len(out)):
        out[i] = a * columns[0, i] + b * columns[1, i] + c * columns[2, i] + d * columns[3, i]
    for j in range(4, size, 4):
        a, b, c, d = coefficients[j], coefficients[j + 1], coefficients[j + 2], coefficients[j + 3]
        for i in range(len(out)):
            out[i] += a * columns[j, i] + b * columns[j + 1, i] + c * columns[j + 2, i] + d * columns[j + 3, i]


@bare_step
def _start_from_base_rate(fit: Newton) -> None:
    events = others = 0.0
    for i in range(len(fit.target)):
        events += fit.weight[i] * fit.target[i]
        others += fit.weight[i] * (1 - fit.target[i])
    for j in range(len(fit.coefficients)):
        fit.coefficients[j] = 0.0
    fit.coefficients[0] = math.log(events / others)


@bare_step
def _linearize(fit: Newton, size: int, penalty: float) -> None:
    """Residuals and curvatures at the current coefficients, and the first four rows of the gradient and Hessian."""
    combine(fit.columns, fit.coefficients, size, fit.margin)
    for i in range(len(fit.margin)):
        event, other = chances(fit.margin[i])
        fit.residual[i] = fit.weight[i] * (other if fit.target[i] > 0 else -event)
        fit.curvature[i] = fit.weight[i] * event * other
    _corner_products(fit)
    for row in range(1, min(size, 4)):
        _penalize(fit, row, penalty)


@bare_step
def _add_rows(fit: Newton, first: int, size: int, penalty: float) -> None:
    """The gradient's entries and the Hessian's rows from `first` on, from the residuals and curvatures in place."""
    x = fit.columns
    for row in range(first, size):
        for j in range(0, row + 1, 4):
            g = a = b = c = d = 0.0
            for i in range(len(fit.margin)):
                z = fit.curvature[i] * x[row, i]
                g += fit.residual[i] * x[row, i]
                a, b, c, d = a + z * x[j, i], b + z * x[j + 1, i], c + z * x[j + 2, i], d + z * x[j + 3, i]
            fit.gradient[row] = g
            fit.factor[row, j], fit.factor[row, j + 1], fit.factor[row, j + 2], fit.factor[row, j + 3] = a, b, c, d
        _penalize(fit, row, penalty)


@bare_step
def _advance(fit: Newton, first: int, size: int, penalty: float) -> tuple[float, float]:
    """Takes a step and leaves it in `direction`; returns L and t. Rows before `first` are factored and solved."""
    extend_cholesky(fit.factor, first, size)
    solve_lower(fit.factor, fit.gradient, first, size)
    for j in range(size, size + (-size & 3)):
        fit.direction[j] = fit.coefficients[j] = 0.0
    solve_upper(fit.factor, fit.gradient, fit.direction, size)
    squared = 0.0
    for j in range(size):
        squared += fit.gradient[j] ** 2
    t = math.sqrt(squared * _squared_row_norm_bound(fit, size))
    length = 1.0 if t <= SAFE_MOVE else _step_length(fit, size, penalty, squared)
    for j in range(size):
        fit.direction[j] *= length
        fit.coefficients[j] += fit.direction[j]
    return math.sqrt(squared), t


@bare_step
def _penalize(fit: Newton, row: int, penalty: float) -> None:
    fit.factor[row, row] += penalty
    fit.gradient[row] -= penalty * fit.coefficients[row]


@bare_step
def _corner_products(fit: Newton) -> None:
    """All products of the first four columns in one pass, which is the whole problem for up to three features."""
    g0 = g1 = g2 = g3 = h00 = h10 = h11 = h20 = h21 = h22 = h30 = h31 = h32 = h33 = 0.0
    for i in range(len(fit.margin)):
        a, b, c, r, w = fit.columns[1, i], fit.columns[2, i], fit.columns[3, i], fit.residual[i], fit.curvature[i]
        g0, g1, g2, g3 = g0 + r, g1 + r * a, g2 + r * b, g3 + r * c
        wa, wb, wc = w * a, w * b, w * c
        h00, h10, h20, h30 = h00 + w, h10 + wa, h20 + wb, h30 + wc
        h11, h21, h22 = h11 + wa * a, h21 + wb * a, h22 + wb * b
        h31, h32, h33 = h31 + wc * a, h32 + wc * b, h33 + wc * c
    g, h = fit.gradient, fit.factor
    g[0], g[1], g[2], g[3] = g0, g1, g2, g3
    h[0, 0], h[1, 0], h[1, 1], h[2, 0], h[2, 1], h[2, 2] = h00, h10, h11, h20, h21, h22
    h[3, 0], h[3, 1], h[3, 2], h[3, 3] = h30, h31, h32, h33


@bare_step
def _squared_row_norm_bound(fit: Newton, size: int) -> float:
    """R^2: forward substitution of the columns' reaches, with every sign at its worst."""
    total = 0.0
    for row in range(size):
        value = fit.reach[row]
        for column in range(row):
            value += abs(fit.factor[row, column]) * fit.scratch[column]
        fit.scratch[row] = value * fit.factor[row, row]
        total += fit.scratch[row] ** 2
    return total


@bare_step
def _step_length(fit: Newton, size: int, penalty: float, squared_decrement: float) -> float:
    """Halves until the step is safe or, by convexity, the slopes at its middle and end prove a descent."""
    combine(fit.columns, fit.direction, size, fit.change)
    length = 1.0
    while _moves_far(fit, length):
        if _slopes(fit, size, penalty, length) < -0.01 * squared_decrement:
            break
        length /= 2
    return length


@bare_step
def _moves_far(fit: Newton, length: float) -> bool:
    count = 0
    for i in range(len(fit.change)):
        count += abs(length * fit.change[i]) > SAFE_MOVE
    return count > 0


@bare_step
def _slopes(fit: Newton, size: int, penalty: float, length: float) -> float:
    total = 0.0
    for half in range(1, 3):
        distance = half * length / 2
        for i in range(len(fit.margin)):
            event, other = chances(fit.margin[i] + distance * fit.change[i])
            total += fit.weight[i] * ((1 - fit.target[i]) * event - fit.target[i] * other) * fit.change[i]
        for j in range(1, size):
            total += penalty * (fit.coefficients[j] + distance * fit.direction[j]) * fit.direction[j]
    return total


@bare_step
def _at_parent(parent: Newton, fit: Newton, first: int, size: int) -> Newton:
    """`fit` at the point where `parent` was last linearised, whose probabilities and factor it can reuse."""
    for j in range(size):
        fit.coefficients[j] = parent.coefficients[j] - parent.direction[j] if j < first else 0.0
    return Newton(
        fit.columns, fit.target, fit.weight, fit.reach, fit.coefficients,
        parent.margin, parent.residual, parent.curvature, fit.change,
        parent.factor, parent.gradient, fit.direction, fit.scratch,
    )  # fmt: skip


@kernel(NEWTON, NEWTON, int64, int64, float64, float64, fast_math=True, allocates=False)
def converge(fit: Newton, parent: Newton, first: int, size: int, penalty: float, tolerance: float) -> float:
    """Iterates until every log-odds is within `tolerance`; returns the bound reached, or NaN on failure.

    Unless `first` is 0, `parent` is a twin that has been fitted on the first `first` columns, and gives the start.
    """
    point, previous = fit, np.inf
    if first:
        point = _at_parent(parent, fit, first, size)
    else:
        _start_from_base_rate(fit)
    for _ in range(MAX_ITERATIONS):
        if not first:
            _linearize(point, size, penalty)
        _add_rows(point, first or 4, size, penalty)
        decrement, t = _advance(point, first, size, penalty)
        bound = 0.5 * (t / (1 - t)) ** 2
        # After the borrowed first step the bound is seldom small beside the gaps between subsets.
        if t < 0.5 and bound <= tolerance and not first:
            return bound
        # R is loose for many correlated columns, so also stop where only round-off is left.
        if decrement < 1e-10 or previous <= decrement < 1e-6:
            return 0.0
        point, first, previous = fit, 0, decrement
    return np.nan
