"""A feature that is the target under another name."""

import math

import numpy as np

from schemas.leakage import Evidence
from workers.arrays import Floats
from workers.leakage.audit import Audit, Rule, needs_target
from workers.leakage.exhibits import extent, scatter
from workers.leakage.monotone import monotone_link
from workers.tables.observations import Observations

# With more levels than this, a category can match the target by identifying its rows.
MAX_LEVELS = 30

# A strong honest predictor can separate a handful of events from the rest.
MIN_EVENTS_FOR_PROOF = 20


def copies(audit: Audit) -> list[Evidence]:
    rows = audit.series.rows
    return audit.each_feature(rows, lambda name, values: _examine(audit, name, values), text=True)


def _examine(audit: Audit, name: str, values: Floats) -> Evidence | None:
    rows, chance = audit.series.rows, audit.chance
    if (levels := rows.features.levels.get(name)) is not None:
        if not 1 < len(levels) <= MAX_LEVELS:
            return None
        values, chance = _level_means(values, rows.target), chance / math.factorial(len(levels))
    link, scope = monotone_link(values, rows.target, chance=chance), ""
    if link is None and levels is None and _follows_on_each_date(audit, name):
        link, scope = "transform", " on each date"
    if link is None:
        return None
    both = np.flatnonzero(~np.isnan(values) & ~np.isnan(rows.target))
    is_proved = link == "transform" or _rarer_outcomes(rows, rows.target[both]) >= MIN_EVENTS_FOR_PROOF
    target = rows.data.target or ""
    what = f"is a copy or a monotone transform of `{target}`{scope}" if link == "transform" else f"fixes `{target}`"
    return Evidence(
        status="violation" if is_proved else "suspicious",
        features=[name],
        detail=f"`{name}` {what}: the two agree in order in all {len(both):,} rows that have both.",
        **extent(rows, both),
        plot=scatter(target, rows.target, name if levels is None else f"mean target at each `{name}`", values),
    )


def _follows_on_each_date(audit: Audit, name: str) -> bool:
    """A same-date rank or z-score of the target."""
    table = audit.table
    if table.data.entity is None or not audit.series.is_timed:
        return False
    values = table.features.values[audit.names.index(name)]
    return monotone_link(values, table.target, chance=audit.chance, groups=table.timeline.period) == "transform"


def _level_means(codes: Floats, target: Floats) -> Floats:
    known = ~np.isnan(codes) & ~np.isnan(target)
    levels = codes[known].astype(np.int64)
    means = np.full(len(codes), np.nan)
    means[known] = (np.bincount(levels, target[known]) / np.bincount(levels))[levels]
    return means


def _rarer_outcomes(rows: Observations, target: Floats) -> float:
    return float(min(target.sum(), len(target) - target.sum())) if rows.is_binary else len(target)


RULE = Rule(
    "target_copy",
    lambda audit: audit.once(copies),
    needs=(needs_target,),
    passed="No feature is a copy or a monotone transform of the target.",
    cure="Remove the feature. If its past values are wanted, lag it until the target it reflects was published.",
)
