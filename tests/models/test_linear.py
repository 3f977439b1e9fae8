"""A convex problem is solved where its optimality conditions hold."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from schemas.estimators import Lasso, Logistic, Ridge
from workers.models.linear import fit_linear

PROBLEMS = {
    "seed": st.integers(0, 10**6),
    "rows": st.sampled_from([7, 50, 333]),
    "columns": st.sampled_from([1, 4, 30]),
}


def problem(seed, rows, columns):
    """Fat-tailed, correlated columns, the last a copy of the first."""
    random = np.random.default_rng(seed)
    design = random.standard_t(2, size=(columns, rows)) + 3 * random.normal(size=rows)
    design[-1] = design[0]
    weight = random.lognormal(size=rows)
    return design, design[0] + random.choice([0, 3]) * random.normal(size=rows), weight / weight.mean()


@pytest.mark.parametrize("strength", [1e-8, 1, 1e8])
@given(**PROBLEMS)
def test_logistic(strength, seed, rows, columns):
    design, score, weight = problem(seed, rows, columns)
    target = 1.0 * (score > np.quantile(score, 0.8))
    intercept, coefficients = fit_linear(Logistic(type="logistic", C=strength), design, target, 5 * weight)
    residual = weight * (target - expit(intercept + coefficients @ design))
    np.testing.assert_allclose([residual.sum(), *design @ residual], [0, *coefficients / strength], atol=1e-8)


@given(**PROBLEMS)
def test_ridge(seed, rows, columns):
    design, target, weight = problem(seed, rows, columns)
    intercept, coefficients = fit_linear(Ridge(type="ridge", alpha=2), design, target, 5 * weight)
    residual = weight * (target - intercept - coefficients @ design)
    np.testing.assert_allclose([residual.sum(), *design @ residual], [0, *2 * coefficients], atol=1e-8)


@pytest.mark.parametrize("alpha", [1e-4, 0.3])
@given(**PROBLEMS)
def test_lasso(alpha, seed, rows, columns):
    design, target, weight = problem(seed, rows, columns)
    intercept, coefficients = fit_linear(Lasso(type="lasso", alpha=alpha), design, target, 5 * weight)
    pull = design @ (weight * (target - intercept - coefficients @ design)) / rows
    assert np.abs(pull).max() <= alpha + 1e-9
    np.testing.assert_allclose(pull[coefficients != 0], alpha * np.sign(coefficients[coefficients != 0]), atol=1e-9)
