"""The kernels and the series helpers, against plain least squares."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workers.leakage.regression import Fit, coefficients
from workers.leakage.series import autocorrelations


def plain_residual(response, columns):
    design = np.column_stack([np.ones(len(response)), *columns])
    return response - design @ np.linalg.lstsq(design, response)[0]


@given(seed=st.integers(0, 10**6), count=st.integers(1, 8), rows=st.integers(20, 90))
def test_a_fit_is_least_squares_even_with_a_repeated_column(seed, count, rows):
    random = np.random.default_rng(seed)
    response, columns = random.normal(size=rows), random.normal(3, 1, size=(count, rows))
    fit = Fit.of(response, columns[:1]).plus(columns)
    assert fit.residual == pytest.approx(plain_residual(response, columns), abs=1e-10)
    constant, slopes = coefficients(response, columns)
    assert response - constant - slopes @ columns == pytest.approx(fit.residual, abs=1e-10)


@given(seed=st.integers(0, 10**6), count=st.integers(1, 19))
def test_the_gain_of_each_shift_is_its_partial_r2(seed, count):
    random = np.random.default_rng(seed)
    series, starts = random.normal(size=80), np.sort(random.choice(60, 40, replace=False))
    response, columns = random.normal(size=40), random.normal(size=(2, 40))
    fit, shifts = Fit.of(response, columns), series[starts + np.arange(count)[:, None]]
    left = [np.square(plain_residual(response, [*columns, shift])).sum() for shift in shifts]
    expected = 1 - np.array(left) / np.square(fit.residual).sum()
    assert fit.shift_gains(series, starts, count) == pytest.approx(expected, abs=1e-10)
    assert fit.gains(shifts) == pytest.approx(expected, abs=1e-10)


def test_autocorrelations_are_the_plain_sums(random):
    values = random.normal(size=50)
    centred = values - values.mean()
    assert autocorrelations(values) == pytest.approx(np.correlate(centred, centred, "full")[49:] / (centred @ centred))
