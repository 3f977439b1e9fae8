"""A label delay that is shorter than the period which the target spans.

Neighbouring sums over h periods differ by the period that enters less the one that leaves, and each period that
enters leaves h rows later. So the target's changes have an autocorrelation near -1/2 at lag h, and near 0 around it.
A target that is merely persistent has no such spike.
"""

import numpy as np
from scipy import special

from schemas.leakage import Evidence
from workers.arrays import Floats
from workers.leakage.audit import FALSE_ALARM_RATE, Audit, Rule, needs_label_time, needs_series, needs_target
from workers.leakage.exhibits import bars
from workers.leakage.series import Series, autocorrelations

MAX_HORIZON = 300

# The sign of a sum has a much shallower spike than the sum.
MIN_DEPTH = 0.25
MIN_BINARY_DEPTH = 0.05

# A few switches of a persistent state can lie the same distance apart by chance.
MIN_SUPPORT = 9


def find(audit: Audit) -> list[Evidence]:
    series = audit.series
    target = _tamed(series.rows.target)
    changes = series.changes(target)
    most = min(MAX_HORIZON, series.length // 3, int(np.count_nonzero(~np.isnan(changes))) // 3)
    if most < 2:
        return []
    spikes, memory = autocorrelations(changes), autocorrelations(target)
    horizon = 2 + int(spikes[2 : most + 1].argmin())
    # A horizon or a delay in calendar time is a varying number of rows.
    delay = int(np.quantile(series.waits, 0.9)) if series.waits.size else series.length
    chance = FALSE_ALARM_RATE / np.sqrt(most)
    is_spike = any(_is_spike(series, changes, spikes, horizon, blur, chance) for blur in {0, horizon // 10})
    if horizon <= delay or not is_spike or memory[1] - memory[horizon] < 0.15:
        return []
    lags = list(range(1, 2 * horizon + 1))
    finding = Evidence(
        status="suspicious",
        features=[series.rows.data.target or ""],
        detail=f"The target behaves like a sum over {horizon} periods, yet its label counts as known after {delay}. "
        "If those periods lie ahead of the forecast, training labels overlap the rows that are scored.",
        measures={"horizon": horizon, "delay": delay, "autocorrelation_of_changes": spikes[horizon]},
        plot=bars("lag", lags, "autocorrelation", {"target": memory[lags].tolist(), "changes": spikes[lags].tolist()}),
    )
    return [finding]


def _tamed(target: Floats) -> Floats:
    """A single crash would otherwise make a spike of its own."""
    low, high = np.nanquantile(target, [0.01, 0.99])
    return np.clip(target, low, high) if low < high else target


def _is_spike(series: Series, changes: Floats, spikes: Floats, horizon: int, blur: int, chance: float) -> bool:
    """At the lags within `blur` of the horizon."""
    lags = np.arange(horizon - blur, horizon + blur + 1)
    # Persistence alone makes every early lag a little negative, so the spike is measured from the lags beside it.
    beside = spikes[[lag for lag in (lags[0] - 1, lags[-1] + 1) if lag > 1]].mean()
    depth = min(beside, 0) * (1 + blur) - spikes[lags].sum()
    # A seasonal target returns after twice the lag of its dip; a sum does not.
    is_seasonal = spikes[2 * horizon] > -0.7 * spikes[horizon]
    if is_seasonal or not depth >= (MIN_BINARY_DEPTH if series.rows.is_binary else MIN_DEPTH):
        return False
    rows = np.flatnonzero(~np.isnan(changes))
    independent = series.effective_rows(changes[rows], changes[rows], rows)
    products = np.nan_to_num(changes * np.sum([series.at(changes, lag) for lag in lags.tolist()], axis=0))
    is_broad = products.sum() ** 2 >= MIN_SUPPORT * (products @ products)
    return bool(is_broad and special.ndtr(-depth * np.sqrt(independent / len(lags))) < chance)


RULE = Rule(
    "label_overlap",
    find,
    needs=(needs_target, needs_series, needs_label_time),
    passed="Neighbouring targets show no overlap longer than the stated label delay.",
    cure="Set `label_delay` to the target's whole horizon, or date `label_available` at the end of the period that "
    "the target spans. A target that sums past periods, such as next month's year-on-year rate, needs no change.",
)
