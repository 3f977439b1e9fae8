"""Values copied backwards from a later report.

A run of equal values does not show which way it was filled. The target does: a value taken from the end of its run
reflects the targets inside the run but not the last one, which starts where the run ends. A value carried forward
reflects the targets before the run, and if it truly predicts, it predicts the last target too.
"""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from schemas.leakage import Evidence
from workers.arrays import Floats, Positions
from workers.leakage.audit import Audit, Rule, needs_series
from workers.leakage.exhibits import close_up, extent, scatter, thinned
from workers.leakage.regression import Fit, bulk
from workers.leakage.series import Series

MIN_RUNS = 12
MAX_RUNS = 3000

# Of what the earlier targets leave unexplained in the step from one run to the next.
MIN_SHARE = 0.2
EXACT_SHARE = 1 - 1e-6


def find(audit: Audit) -> list[Evidence]:
    series = audit.series
    has_target = not np.isnan(series.rows.target).all()

    def examine(name: str, values: Floats) -> Evidence | None:
        runs = Runs.of(series, values)
        if runs.start.size == 0:
            return None
        return (_reflects_its_run(audit, name, values, runs) if has_target else None) or _padded_start(
            audit, name, values, runs
        )

    return audit.each_feature(series.rows, examine)


@dataclass(frozen=True)
class Runs:
    """Two or more equal values in a row."""

    start: Positions
    end: Positions

    @classmethod
    def of(cls, series: Series, values: Floats) -> "Runs":
        edges = np.diff((series.changes(values) == 0).astype(np.int8), append=0)
        return cls(np.flatnonzero(edges == 1), np.flatnonzero(edges == -1))


def _reflects_its_run(audit: Audit, name: str, values: Floats, runs: Runs) -> Evidence | None:
    series = audit.series
    # A flag or a bucket repeats without having been filled.
    if len(runs.start) < MIN_RUNS or len(np.unique(values[runs.start])) < min(len(runs.start) / 3, 50):
        return None
    chosen = thinned(np.arange(len(runs.start)), MAX_RUNS)
    start, end = runs.start[chosen], runs.end[chosen]
    level = np.log(values) if np.nanmin(values) > 0 else values
    readings = [_reading(audit, column, start, end) for column in ([level] if level is values else [level, values])]
    found = max(filter(None, readings), key=lambda reading: reading[0], default=None)
    if found is None:
        return None
    share, explained, step = found
    filled = np.flatnonzero(series.at(values, 1) == values)
    return Evidence(
        status="violation" if share >= EXACT_SHARE else "suspicious",
        features=[name],
        detail=f"`{name}` stays the same for about {np.median(end - start) + 1:.0f} rows at a time, and the targets "
        f"inside each run explain {share:.0%} of the step into it. The value seems to be filled backwards from the "
        "run's last row.",
        **extent(series.rows, filled),
        measures={"share": share, "runs": len(runs.start)},
        plot=scatter("as explained by the targets inside the run", explained, f"step in {name}", step),
    )


def _reading(audit: Audit, values: Floats, start: Positions, end: Positions) -> tuple[float, Floats, Floats] | None:
    series, target = audit.series, audit.series.rows.target
    totals = np.concatenate([[0.0], np.cumsum(np.nan_to_num(target - np.nanmean(target)))])
    # The last target that ends within the run, and the first that starts at or after its end.
    newest = np.maximum(end - series.delay, start - series.delay + 1)
    known = [series.at(values, -1, start), *(series.at(target, -series.delay - lag, start) for lag in range(2))]
    first = start - series.delay + 1
    inside = [totals[np.maximum(newest + 1, 0)] - totals[np.maximum(first, 0)], target.take(newest, mode="clip")]
    columns = np.array([*known, *inside, target[end]])
    usable = ~np.isnan(columns).any(axis=0)
    if usable.sum() < MIN_RUNS:
        return None
    columns, rows = columns[:, usable], start[usable]
    news = Fit.of(values[rows], columns[:3])
    if news.error <= 1e-9 * np.abs(values[rows]).max():
        return None
    predictive = news.plus(columns[5:])
    full = predictive.plus(columns[3:5])
    share = min(
        (predictive.error**2 - full.error**2) / predictive.error**2,
        1 - bulk(full.residual) / (bulk(predictive.residual) or np.inf),
    )
    explained = predictive.residual - full.residual
    if not (share >= MIN_SHARE and _stops_with_run(columns, values[rows], audit.chance**0.5)):
        return None
    freedom = series.effective_rows(predictive.residual, explained, rows) * full.freedom / len(rows)
    is_significant = stats.f.sf(share / max(1 - share, 1e-30) * freedom / 2, 2, freedom) < audit.chance
    return (share, explained, predictive.residual) if is_significant else None


def _stops_with_run(columns: Floats, values: Floats, chance: float) -> bool:
    """Whether the value says much more about the targets inside its run than about the last."""
    others = Fit.of(values, columns[:5])
    return bool(others.gains(columns[5:])[0] * others.freedom < stats.chi2.isf(chance, 1) or others.error < 1e-9)


def _padded_start(audit: Audit, name: str, values: Floats, runs: Runs) -> Evidence | None:
    """A window's warm-up gap, filled with the first value computed."""
    series = audit.series
    lengths = runs.end - runs.start + 1
    is_leading = series.before[runs.start] == 0
    leading = runs.start[is_leading]
    # A whole number is a default, such as 0 or 50, and no value from the future.
    if not leading.size or np.mean(values[leading] % 1 != 0) < 0.5:
        return None
    later_rows = np.count_nonzero(~np.isnan(values)) - lengths[is_leading].sum()
    repeat_rate = ((lengths[~is_leading] - 1).sum() + 1) / (later_rows + 1)
    repeats = np.median(lengths[is_leading]) - 1
    is_common = len(leading) >= np.count_nonzero(series.before == 0) / 2
    stands_out = repeats >= 2 * lengths[~is_leading].max(initial=1) and repeat_rate**repeats < audit.chance
    if not (is_common and stands_out and repeat_rate < 0.1 and later_rows > lengths[is_leading].sum()):
        return None
    filled = np.flatnonzero(series.at(values, 1) == values)
    filled = filled[is_leading[np.searchsorted(runs.start, filled, side="right") - 1]]
    return Evidence(
        status="suspicious",
        features=[name],
        detail=f"`{name}` holds one value for its first {repeats + 1:.0f} rows and then changes in nearly every row, "
        "as if an opening gap were filled backwards.",
        **extent(series.rows, filled),
        plot=close_up(series.rows, leading[0], name, values),
    )


RULE = Rule(
    "backfill",
    find,
    needs=(needs_series,),
    passed="No feature's repeated values look filled backwards.",
    cure="Fill forwards from the time each value was published, and leave the rows before the first value empty.",
)
