"""Logistic, ridge and lasso fits on an encoded design: scikit-learn's objectives, solved to convergence."""

import numpy as np
from numba import float64

from schemas.estimators import Lasso, Logistic, Ridge
from schemas.problems import InvalidInput
from workers.arrays import Floats
from workers.kernels import kernel, writes
from workers.models.linear_algebra import extend_cholesky, solve_lower, solve_upper
from workers.models.linear_lasso import active_set_for, solve_lasso
from workers.models.linear_newton import CONVERGED, converge, newton_for

Linear = Logistic | Ridge | Lasso

DEFAULT_LASSO_SHARE = 0.01


def fit_linear(estimator: Linear, design: Floats, target: Floats, weight: Floats) -> tuple[float, Floats]:
    """The intercept and coefficients. `design` is (columns, rows); weights are rescaled to mean 1."""
    if len(design) > len(target) and not isinstance(estimator, Lasso):
        # A squared penalty keeps the coefficients within the span of the rows, which is the smaller problem.
        basis, rotated = np.linalg.qr(design)
        intercept, coefficients = fit_linear(estimator, rotated, target, weight)
        return intercept, np.where(design.any(axis=1), basis @ coefficients, 0.0)
    weight = weight * (len(weight) / weight.sum())
    if isinstance(estimator, Logistic):
        return _fit_logistic(design, target, weight, penalty=1 / estimator.C)
    level, center = float(target @ weight) / len(weight), design @ weight / len(weight)
    root = np.sqrt(weight)
    scaled = (design - center[:, None]) * root
    gram, moment, coefficients = scaled @ scaled.T, scaled @ ((target - level) * root), np.zeros(len(design))
    penalty = penalty_of(estimator, target - level, weight)
    if isinstance(estimator, Lasso):
        solve_lasso(gram, moment, len(design), penalty, coefficients, active_set_for(len(design)))
    else:
        _ridge(gram, moment, penalty, coefficients)
    return level - float(center @ coefficients), coefficients


def penalty_of(estimator: Ridge | Lasso, centered_target: Floats, weight: Floats) -> float:
    """The penalty beside a sum of squares over the rows, whose weights have mean 1."""
    if isinstance(estimator, Ridge):
        return estimator.alpha
    spread = float(np.sqrt(np.square(centered_target) @ weight / len(weight)))
    return len(weight) * (estimator.alpha or DEFAULT_LASSO_SHARE * spread)


def not_converged() -> InvalidInput:
    return InvalidInput("The logistic fit does not converge on this table. Use a smaller `C`.", pointer="/model/C")


def _fit_logistic(design: Floats, target: Floats, weight: Floats, *, penalty: float) -> tuple[float, Floats]:
    size = len(design) + 1
    fit = newton_for(target, weight, columns=len(design))
    fit.columns[1:size, : len(target)] = design
    # Rows yet to be predicted may lie further out than these.
    fit.reach[1:size] = 10 * np.abs(design).max(axis=1)
    if np.isnan(converge(fit, fit, 0, size, penalty, CONVERGED)):
        raise not_converged()
    return float(fit.coefficients[0]), fit.coefficients[1:size].copy()


@kernel(writes("float64", 2), writes("float64"), float64, writes("float64"), fast_math=True, allocates=False)
def _ridge(gram: Floats, moment: Floats, penalty: float, out: Floats) -> None:
    for j in range(len(out)):
        gram[j, j] += penalty
    extend_cholesky(gram, 0, len(out))
    solve_lower(gram, moment, 0, len(out))
    solve_upper(gram, moment, out, len(out))
