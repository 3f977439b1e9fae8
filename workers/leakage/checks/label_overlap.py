"""A label delay that is shorter than the period which the target spans.

Neighbouring sums over h periods differ by the period that enters less the one that leaves, and each period that
enters leaves h rows later. So the target's changes have an autocorrelation near -1/2 at lag h, and near 0 around it.
A target that is merely persistent has no such spike.
"""

import numpy as np
from scipy import stats

from schemas.leakage import Evidence
from workers.arrays import Floats
from workers.leakage.audit import FALSE_ALARM_RATE, Audit, Rule, needs_label_time, needs_series, needs_target
from workers.leakage.exhibits import bars
from workers.leakage.series import Series, autocorrelations

MAX_HORIZON = 300


def find(audit: Audit) -> list[Evidence]:
    series = audit.series
    target = series.rows.target
    changes = series.changes(_tamed(target))
    rows = np.flatnonzero(~np.isnan(changes))
    most = min(MAX_HORIZON, series.length // 3, len(rows) // 3)
    if most < 2 or not np.any(changes[rows]):
        return []
    spikes, memory = autocorrelations(changes), autocorrelations(_tamed(target))
    horizon = 2 + int(spikes[2 : most + 1].argmin())
    # A delay in calendar time is a varying number of rows.
    delay = int(np.quantile(series.waits, 0.9)) if series.waits.size else series.length
    if horizon <= delay or not _is_overlap(series, changes, spikes, memory, horizon, most):
        return []
    lags = list(range(1, min(2 * horizon + 3, len(memory))))
    heights = {"target": memory[lags].tolist(), "its changes": spikes[lags].tolist()}
    finding = Evidence(
        status="suspicious",
        features=[series.rows.data.target or ""],
        detail=f"The target behaves like a sum over {horizon} periods, yet its label counts as known after {delay}. "
        "If those periods lie ahead of the forecast, training labels overlap the rows that are scored.",
        measures={"horizon": horizon, "delay": delay, "autocorrelation_of_changes": spikes[horizon]},
        plot=bars("lag in periods", lags, "autocorrelation", heights),
    )
    return [finding]


def _tamed(target: Floats) -> Floats:
    """A single crash would otherwise make a spike of its own."""
    low, high = np.nanquantile(target, [0.01, 0.99])
    return np.clip(target, low, high) if low < high else target


def _is_overlap(series: Series, changes: Floats, spikes: Floats, memory: Floats, horizon: int, most: int) -> bool:
    # Persistence alone makes every early lag negative, so the spike is measured from the lag after it.
    depth = min(spikes[horizon + 1], spikes[horizon - 1] if horizon > 2 else 0, 0) - spikes[horizon]
    if horizon > 2 and not series.rows.is_binary:
        depth = min((spikes[horizon - 1] + spikes[horizon + 1]) / 2, 0) - spikes[horizon]
    rows = np.flatnonzero(~np.isnan(changes))
    independent = series.effective_rows(changes[rows], changes[rows], rows)
    is_significant = depth * np.sqrt(independent) > stats.norm.isf(FALSE_ALARM_RATE / np.sqrt(most))
    # A seasonal target returns after twice the lag of its dip; a sum does not.
    is_seasonal = spikes[min(2 * horizon, len(spikes) - 1)] > -spikes[horizon] * 0.7
    is_deep = depth >= (0.05 if series.rows.is_binary else 0.25)
    return bool(is_significant and is_deep and not is_seasonal and memory[1] - memory[horizon] > 0.15)


RULE = Rule(
    "label_overlap",
    find,
    needs=(needs_target, needs_series, needs_label_time),
    passed="Neighbouring targets show no overlap longer than the stated label delay.",
    cure="Set `label_delay` to the target's whole horizon, or date `label_available` at the end of the period that "
    "the target spans. A target that sums past periods, such as next month's year-on-year rate, needs no change.",
)
