"""Proof that a feature was computed from targets: an exact linear recursion.

A moving average, an exponential average, a price and a Hodrick-Prescott trend all obey

    feature(t) = sum of a(k) feature(t - k) + sum of b(k) target(t + k) + constant

with a few terms. The feature looks ahead if a term is an unpublished target, or if the recursion is explosive: a
series that obeys one stays bounded only because it was solved backwards from its end.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workers.arrays import Floats, Mask, Positions
from workers.leakage.regression import Fit, coefficients
from workers.leakage.windows import Window

# The Hodrick-Prescott trend of a level needs five lags of itself.
ORDER = 5
MAX_ADDED_TERMS = 10

# Exact means that the targets leave no more than this share of what the feature's own past leaves.
EXACT = 1e-3

# A term is added if its F statistic passes this; a wrong one is pruned later.
WORTH_ADDING = 10
MIN_GAIN = 0.05
SPARE_ROWS = 10


@dataclass(frozen=True)
class Recursion:
    window: Window
    lags: tuple[int, ...]
    offsets: tuple[int, ...]
    trusted: Mask
    """The sample's rows that have not been set aside as exceptions."""

    @cached_property
    def design(self) -> tuple[Mask, Floats, Floats]:
        """The trusted rows that have every term, and on those the feature and the terms."""
        window = self.window
        own = window.feature.at([-lag for lag in self.lags], window.rows)
        columns = np.vstack([own, window.target.at(list(self.offsets), window.rows)])
        rows = self.trusted & ~np.isnan(columns).any(axis=0)
        return rows, window.response[rows], columns[:, rows]

    @property
    def rows(self) -> Mask:
        return self.design[0]

    @cached_property
    def own_fit(self) -> Fit:
        _, response, columns = self.design
        return Fit.of(response, columns[: len(self.lags)])

    @cached_property
    def fit(self) -> Fit:
        return self.own_fit.plus(self.design[2][len(self.lags) :])

    def solve(self) -> tuple[float, Floats, Floats]:
        """The constant, a and b."""
        constant, slopes = coefficients(*self.design[1:])
        return constant, slopes[: len(self.lags)], slopes[len(self.lags) :]

    def on_all_rows(self) -> tuple[Positions, Floats]:
        """The rows of the whole series that obey it, and the value that it gives each row."""
        feature, target, rows = self.window.feature, self.window.target, np.arange(len(self.window.layout.series))
        constant, own, targets = self.solve()
        errors = feature.at([0], rows)[0] - constant - targets @ target.at(list(self.offsets), rows)
        errors -= own @ feature.at([-lag for lag in self.lags], rows)
        return np.flatnonzero(np.abs(errors) <= 10 * self.fit.error + self.window.round_off), feature.values - errors

    @property
    def unexplained(self) -> float:
        return self.fit.error / (self.own_fit.error or 1.0)

    @property
    def has_room(self) -> bool:
        return bool(self.rows.sum() >= len(self.lags) + len(self.offsets) + SPARE_ROWS)

    @property
    def is_exact(self) -> bool:
        return self.has_room and self.own_fit.error > self.window.round_off and self.unexplained <= EXACT

    @property
    def is_beyond_chance(self) -> bool:
        """A dummy that moves once or twice matches some shift of a target that does the same."""
        previous = self.window.feature.at([-1], self.window.rows)[0]
        return bool(np.count_nonzero((self.window.response != previous)[self.rows]) >= 2 * len(self.offsets) + 4)


def exact_recursion(window: Window) -> Recursion | None:
    """The shortest exact recursion that a greedy search finds, leaning on the earliest targets that will do."""
    recursion = _grown(_start(window))
    if not recursion.is_exact:
        recursion = _without_exceptions(recursion)
        if not recursion.is_exact:
            return None
    recursion = _pruned(recursion)
    return recursion if recursion.is_beyond_chance else None


def _start(window: Window) -> Recursion:
    delay, reach = window.layout.delay, window.layout.reach
    order = min(ORDER, len(window.rows) // 10)
    # A target that spans `delay` periods is the level's change over that many.
    lags = sorted(lag for lag in {*range(1, order + 1), *range(delay, delay + order)} if lag <= reach)
    offsets = range(-delay, -min(delay + order, reach + 1), -1)
    return Recursion(window, tuple(lags), tuple(offsets), np.ones(len(window.rows), dtype=bool))


def _grown(recursion: Recursion) -> Recursion:
    window, reach = recursion.window, recursion.window.layout.reach
    for _ in range(MAX_ADDED_TERMS):
        if not recursion.has_room or recursion.is_exact:
            break
        fit, rows = recursion.fit, window.rows[recursion.rows]
        targets, own = window.target.gains(fit, -reach, reach, rows), window.feature.gains(fit, -reach, -1, rows)
        if max(targets.max(), own.max()) < max(WORTH_ADDING / fit.freedom, MIN_GAIN):
            break
        if targets.max() >= own.max():
            recursion = replace(recursion, offsets=(*recursion.offsets, int(targets.argmax()) - reach))
        else:
            recursion = replace(recursion, lags=(*recursion.lags, reach - int(own.argmax())))
    return recursion


def _without_exceptions(recursion: Recursion) -> Recursion:
    """Sets aside the rows that fit worst: a shortened window at either end, or a row dropped after the fact."""
    response = recursion.window.response
    # Any good predictor of a discrete target is exact once its mistakes are set aside.
    if len(np.unique(response)) < len(response) / 2 or recursion.rows.sum() < 5 * SPARE_ROWS:
        return recursion
    for _ in range(4):
        rows = recursion.rows
        errors = np.abs(recursion.fit.residual)
        is_ordinary = errors <= 4 * np.median(errors)
        if is_ordinary.mean() > 0.985 or recursion.is_exact:
            break
        trusted = rows.copy()
        trusted[rows] = errors <= max(4 * np.median(errors), np.quantile(errors, 0.85))
        recursion = replace(recursion, trusted=trusted)
    return recursion


def _pruned(recursion: Recursion) -> Recursion:
    recursion = replace(recursion, trusted=recursion.rows)
    tolerance = max(10 * recursion.fit.error, 1e-7 * recursion.own_fit.error)
    delay = recursion.window.layout.delay
    latest_first = sorted(recursion.offsets, reverse=True)
    terms = [
        *(("offsets", offset) for offset in latest_first if offset > -delay),
        *(("lags", lag) for lag in sorted(recursion.lags, reverse=True)),
        *(("offsets", offset) for offset in latest_first if offset <= -delay),
    ]
    for kind, term in terms:
        rest = tuple(other for other in getattr(recursion, kind) if other != term)
        shorter = replace(recursion, lags=rest) if kind == "lags" else replace(recursion, offsets=rest)
        if shorter.fit.error <= tolerance:
            recursion = shorter
    return recursion


def explosive_root(recursion: Recursion) -> complex | None:
    """The factor by which an error would grow with each row if the recursion were run forwards, if that is harmful."""
    if not recursion.lags or not recursion.offsets:
        return None
    _, own, targets = recursion.solve()
    polynomial = np.zeros(max(recursion.lags) + 1)
    polynomial[0], polynomial[list(recursion.lags)] = 1.0, -own
    roots = np.roots(polynomial)
    root = roots[np.abs(roots).argmax()]
    growth = np.log(np.abs(root)) * recursion.window.layout.series.length
    if not (np.abs(root) > 1.004 and growth > 2):
        return None
    # A finite window with growing weights has such a root too, but the targets' terms cancel it.
    terms = targets * root ** (np.array(recursion.offsets, dtype=np.float64) - max(recursion.offsets))
    if np.abs(terms.sum()) <= max(1e-9, recursion.unexplained) * np.abs(terms).sum():
        return None
    return None if root.imag == 0 and _grows(recursion.window, growth) else complex(root)


def _grows(window: Window, growth: float) -> bool:
    """An account that earns interest obeys an explosive recursion honestly, and does explode."""
    age = window.layout.series.before[window.rows]
    size = np.abs(window.feature.values[window.rows])
    early, late = size[age <= np.quantile(age, 0.1)], size[age >= np.quantile(age, 0.9)]
    return bool(np.log(late.mean() / early.mean()) > growth / 3)
