"""Turns forecasts into portfolio weights, and weights into turnover."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from schemas.fingerprint import LongShort, Rank, Rule, Sign, Threshold, Tilt
from workers.arrays import Floats, Integers


@dataclass(frozen=True)
class Book:
    """The rows that can be held, sorted by date."""

    date: Integers
    """Counts the distinct dates from 0."""
    entity: Integers

    @cached_property
    def assets(self) -> Integers:
        """The number of rows on each date."""
        return np.bincount(self.date)

    @cached_property
    def first_row(self) -> Integers:
        return np.cumsum(self.assets) - self.assets

    def total(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.first_row)

    def turnover(self, weights: Floats) -> Floats:
        """Each date's absolute changes in weight. An asset with no row on a date is not held then."""
        order = np.argsort(self.entity, kind="stable")
        date, held = self.date[order], weights[order]
        stays = (np.diff(self.entity[order]) == 0) & (np.diff(date) == 1)
        before = np.append(0.0, np.where(stays, held[:-1], 0.0))
        closed = np.where(np.append(stays, False), 0.0, held)
        dates = len(self.assets)
        changes = np.bincount(date, np.abs(held - before)) + np.bincount(date + 1, np.abs(closed))[:dates]
        return changes.astype(np.float64)


def positions(rule: Rule, book: Book, forecast: Floats, *, neutral: float, tolerance: Floats) -> Floats:
    """Each row's weight. Forecasts within a row's `tolerance` of each other, or of a threshold, are tied."""
    if isinstance(rule, LongShort | Rank):
        return _by_place(_place_weights(rule, book), book, forecast, tolerance)
    return _exposure(rule, forecast, neutral, tolerance) / book.assets[book.date]


def side_sizes(rule: LongShort | Rank, assets: Integers) -> Integers:
    """The assets on each side on each date; 0 where there are too few to fill both sides."""
    if isinstance(rule, Rank):
        return assets // 2
    # The nudge keeps 0.29 of 100 assets from rounding down to 28.
    sizes = rule.count or np.maximum(1, (assets * (rule.quantile or 0) + 1e-9).astype(np.int64))
    return np.where(2 * sizes <= assets, sizes, 0)


def _place_weights(rule: LongShort | Rank, book: Book) -> Floats:
    """The weight of each place on each date, from the lowest forecast to the highest."""
    place, assets = np.arange(len(book.date)) - book.first_row[book.date], book.assets[book.date]
    size = side_sizes(rule, book.assets)[book.date]
    if isinstance(rule, Rank):
        return np.asarray((2 * place + 1 - assets) / np.maximum(size * (assets - size), 1))
    return np.asarray((1.0 * (place >= assets - size) - (place < size)) / np.maximum(size, 1))


def _by_place(place_weights: Floats, book: Book, forecast: Floats, tolerance: Floats) -> Floats:
    order = np.lexsort((forecast, book.date))
    tie = np.cumsum(np.append(False, (np.diff(forecast[order]) > tolerance[1:]) | (np.diff(book.date) > 0)))
    weights = np.empty(len(order))
    weights[order] = (np.bincount(tie, place_weights) / np.bincount(tie))[tie]
    return weights


def _exposure(rule: Sign | Threshold | Tilt, forecast: Floats, neutral: float, tolerance: Floats) -> Floats:
    if isinstance(rule, Sign):
        return np.where(np.abs(forecast - neutral) > tolerance, np.sign(forecast - neutral), 0.0)
    if isinstance(rule, Threshold):
        threshold = neutral if rule.threshold is None else rule.threshold
        return np.where(forecast - threshold > tolerance, rule.above, rule.below)
    lowest, highest = -np.inf if rule.min is None else rule.min, np.inf if rule.max is None else rule.max
    return np.clip(rule.base + rule.multiplier * (forecast - neutral), lowest, highest)
