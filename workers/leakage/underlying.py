"""The period-by-period moves behind a target that is not itself such a move.

A level piles the moves up, a direction keeps only their sign, and a sum over several periods blurs them. A level's
moves are its changes. For the other two, the table often holds the price or its last return as a feature. Against
those moves a leak shows far more sharply.
"""

from dataclasses import dataclass, replace

import numpy as np

from workers.arrays import Floats
from workers.leakage.audit import Audit
from workers.leakage.forms import Forms
from workers.leakage.monotone import monotone_link
from workers.leakage.series import Series
from workers.leakage.windows import Layout

# A level's changes have less than this share of its variance.
LEVEL = 0.3


@dataclass(frozen=True)
class Carrier:
    is_price: bool
    """Or else a return."""
    name: str
    level: Floats


def underlying_moves(audit: Audit) -> Forms | None:
    """The table's series with the moves as its target."""
    series = audit.series
    if np.isnan(series.rows.target).all():
        return None
    if _is_level(series):
        rows = replace(series.rows, target=series.changes(series.rows.target))
        return Forms(Layout(Series(rows, is_timed=True)), "the change in the target")
    if not series.rows.is_binary and series.delay == 1:
        return None
    if not (found := audit.once(carriers)):
        return None
    name, moves = found[0].name, series.at(found[0].level, 1) - found[0].level
    data = series.rows.data.model_copy(update={"label_available": None, "label_delay": None})
    rows = replace(series.rows, data=data, target=moves, positive=None)
    return Forms(Layout(Series(rows, is_timed=True)), f"the coming move in `{name}`")


def _is_level(series: Series) -> bool:
    """Nearly a random walk, over spans well past the label's delay."""
    target = series.rows.target
    far = series.at(target, 2 * series.delay) - target
    far = far[~np.isnan(far)]
    return not series.rows.is_binary and bool(far @ far < LEVEL * np.nanvar(target) * len(far))


def carriers(audit: Audit) -> list[Carrier]:
    """The features whose change over the label's delay gives the target, returns first."""
    series = audit.series

    def examine(name: str, values: Floats) -> Carrier | None:
        if len(np.unique(values[:1000])) < min(len(values), 1000) / 4:
            return None
        sums = np.where(np.isnan(values), np.nan, np.nancumsum(values))
        for level in (sums, np.log(values), values):
            if monotone_link(series.at(level, series.delay) - level, series.rows.target, chance=audit.chance):
                return Carrier(level is not sums, name, level)
        return None

    return sorted(audit.each_feature(series.rows, examine), key=lambda carrier: (carrier.is_price, carrier.name))
