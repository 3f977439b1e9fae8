"""Logistic, ridge and lasso fits on an encoded design."""

import numpy as np
from sklearn.linear_model import Lasso as LassoFit
from sklearn.linear_model import LogisticRegression
from sklearn.linear_model import Ridge as RidgeFit

from schemas.estimators import Lasso, Logistic, Ridge
from workers.arrays import Floats

Linear = Logistic | Ridge | Lasso


def fit_linear(estimator: Linear, design: Floats, target: Floats, weight: Floats) -> tuple[float, Floats]:
    """The intercept and coefficients. `design` is (columns, rows); weights are rescaled to mean 1."""
    weight = weight / weight.mean()
    if isinstance(estimator, Logistic):
        fit = LogisticRegression(C=estimator.C, solver="newton-cholesky", tol=1e-12)
    elif isinstance(estimator, Ridge):
        fit = RidgeFit(alpha=estimator.alpha)
    else:
        spread = np.sqrt(np.cov(target, aweights=weight, ddof=0))
        fit = LassoFit(alpha=estimator.alpha or 0.01 * spread, tol=1e-12, max_iter=100_000)
    fit.fit(design.T, target, sample_weight=weight)
    return float(np.ravel(fit.intercept_)[0]), np.ravel(fit.coef_)
