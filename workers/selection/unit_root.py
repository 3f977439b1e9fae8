"""The augmented Dickey-Fuller test, with a constant, and with lags chosen by BIC."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from workers.arrays import Floats

MIN_LENGTH = 12

# A false rejection could certify one random walk as the driver of another, so the level is a strict 0.1%. The critical
# value on n rows is a + b / n + c / n^2, which benchmarks/selection_studies.py checks by simulation.
CRITICAL_VALUE = (-4.09, -16.0, -250.0)


def stationarity_margin(series: Floats) -> float:
    """How far the statistic lies below its critical value. Above 0, a unit root is rejected."""
    if len(series) < MIN_LENGTH or series.min() == series.max():
        return np.nan
    a, b, c = CRITICAL_VALUE
    return a + b / len(series) + c / len(series) ** 2 - dickey_fuller(series)


def dickey_fuller(series: Floats) -> float:
    """The t statistic of the last level in a regression of the change on it and on the changes before."""
    series = (series - series.mean()) / series.std()
    most = min(int(12 * (len(series) / 100) ** 0.25), len(series) // 12)
    regression = _factored(series, most)
    rows, unexplained = len(series) - 1 - most, np.cumsum(regression[::-1, -1] ** 2)[::-1][2:]
    lags = int(np.argmin(rows * np.log(unexplained + 1e-20) + np.arange(most + 1) * np.log(rows)))
    # With the level last among the regressors, its t statistic is a ratio of two entries of the triangle.
    triangle = _triangle(_factored(series, lags)[:, [0, *range(2, lags + 2), 1, -1]])
    noise = np.abs(triangle[-1, -1]) / np.sqrt(len(series) - 3 - 2 * lags)
    return float(triangle[-2, -1] * np.sign(triangle[-2, -2]) / max(noise, 1e-8))


def _factored(series: Floats, lags: int) -> Floats:
    """R of the QR factors of: 1, the level, the earlier changes from the latest back, and the change."""
    changes = sliding_window_view(np.diff(series), lags + 1)[:, ::-1]
    return _triangle(np.column_stack([np.ones(len(changes)), series[lags:-1], changes[:, 1:], changes[:, 0]]))


def _triangle(table: Floats) -> Floats:
    return np.asarray(np.linalg.qr(table, mode="r"))
