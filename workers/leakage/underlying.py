"""The period-by-period moves behind a coarse target, where a feature happens to hold them.

A direction keeps only the sign of a move, and a sum over several periods blurs them. A table with such a target
often holds the price or its last return as well, and against those moves a leak shows exactly.
"""

from dataclasses import replace

import numpy as np

from workers.arrays import Floats
from workers.leakage.audit import Audit
from workers.leakage.forms import Forms
from workers.leakage.monotone import monotone_link
from workers.leakage.series import Series
from workers.leakage.windows import Layout


def underlying_moves(audit: Audit) -> Forms | None:
    """The table's series with each row's next move as its target, known one row later."""
    series = audit.series
    if np.isnan(series.rows.target).all() or (not series.rows.is_binary and series.delay == 1):
        return None
    found = audit.each_feature(series.rows, lambda name, values: _as_source(audit, name, values))
    if not found:
        return None
    _, name, moves = min(found, key=lambda source: source[:2])
    data = series.rows.data.model_copy(update={"label_available": None, "label_delay": None})
    rows = replace(series.rows, data=data, target=moves, positive=None)
    return Forms(Layout(Series(rows, is_timed=True)), f"the coming move in `{name}`")


def _as_source(audit: Audit, name: str, values: Floats) -> tuple[int, str, Floats] | None:
    """The feature read as a return, as a price, or as a log price: the first of these whose change gives the target."""
    series = audit.series
    if len(np.unique(values[:1000])) < min(len(values), 1000) / 4:
        return None
    levels = [lambda: np.where(np.isnan(values), np.nan, np.nancumsum(values)), lambda: np.log(values), lambda: values]
    for preference, read in enumerate(levels):
        level = read()
        if monotone_link(series.at(level, series.delay) - level, series.rows.target, chance=audit.chance):
            return preference, name, series.at(level, 1) - level
    return None
