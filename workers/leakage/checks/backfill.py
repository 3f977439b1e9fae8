"""Values copied backwards from a later report.

A run of equal values does not show which way it was filled. The target does: a value taken from the end of its run
reflects the targets inside the run but not the last one, which starts where the run ends. A value carried forward
reflects the targets before the run, and if it truly predicts, it predicts the last target too.
"""

from dataclasses import dataclass

import numpy as np

from schemas.leakage import Evidence
from workers.arrays import Floats, Positions
from workers.leakage.audit import Audit, Rule, needs_series
from workers.leakage.exhibits import close_up, extent, scatter, thinned
from workers.leakage.regression import Fit, bulk
from workers.leakage.series import Series
from workers.leakage.underlying import underlying_moves

MIN_RUNS = 12
MAX_RUNS = 3000

# In a column with scattered runs: how many rows may hold a typical row's value.
MAX_RECURRENCE = 10

# Of what the earlier targets leave unexplained in the step from one run to the next.
MIN_SHARE = 0.15
EXACT_SHARE = 1 - 1e-6

# An effect with this F statistic is not lost in the noise.
CLEAR_F = 30


@dataclass(frozen=True)
class Runs:
    """Two or more equal values in a row."""

    start: Positions
    end: Positions

    @classmethod
    def of(cls, series: Series, values: Floats) -> "Runs":
        edges = np.diff((series.changes(values) == 0).astype(np.int8), append=0)
        return cls(np.flatnonzero(edges == 1), np.flatnonzero(edges == -1))

    def take(self, which: Positions) -> "Runs":
        return Runs(self.start[which], self.end[which])

    @property
    def lengths(self) -> Positions:
        return self.end - self.start + 1

    @property
    def filled_rows(self) -> Positions:
        """Every row of a run but its last."""
        counts = self.lengths - 1
        return np.repeat(self.end - np.cumsum(counts), counts) + np.arange(counts.sum())


@dataclass(frozen=True)
class Reading:
    share: float
    is_proved: bool
    step: Floats
    explained: Floats


def backfills(audit: Audit) -> list[Evidence]:
    moves = audit.once(underlying_moves)
    witnesses = [
        (series, np.cumsum(np.nan_to_num(series.rows.target - np.nanmean(series.rows.target))))
        for series in ([moves.layout.series] if moves else []) + [audit.series]
        if not np.isnan(series.rows.target).all()
    ]

    def examine(name: str, values: Floats) -> Evidence | None:
        runs = Runs.of(audit.series, values)
        found = (_reflects_its_run(series, totals, name, values, runs, audit.chance) for series, totals in witnesses)
        return (
            next(filter(None, found), None)
            or _padded_start(audit, name, values, runs)
            or _open_end(audit, name, values, runs)
        )

    return audit.each_feature(audit.series.rows, examine)


def _reflects_its_run(
    series: Series, totals: Floats, name: str, values: Floats, runs: Runs, chance: float
) -> Evidence | None:
    if len(runs.start) < MIN_RUNS or not _is_varied(values, runs):
        return None
    some = runs.take(thinned(np.arange(len(runs.start)), MAX_RUNS))
    # A ratio such as price to book moves in proportion, although a few of its values may be negative.
    is_ratio = np.mean(values[some.start] > 0) > 0.9
    forms = [values, np.log(np.where(values > 0, values, np.nan))] if is_ratio else [values]
    readings = filter(None, (_reading(series, totals, form, some, chance) for form in forms))
    if (found := max(readings, key=lambda reading: reading.share, default=None)) is None:
        return None
    return Evidence(
        status="violation" if found.is_proved else "suspicious",
        features=[name],
        detail=f"`{name}` stays the same for about {np.median(runs.lengths):.0f} rows at a time, and the targets "
        f"inside each run explain {found.share:.0%} of the step into it. The value seems to be filled backwards "
        "from the run's last row.",
        **extent(series.rows, runs.filled_rows),
        measures={"share": found.share, "runs": len(runs.start)},
        plot=scatter("as explained by the targets inside the run", found.explained, f"step in {name}", found.step),
    )


def _surroundings(series: Series, values: Floats, runs: Runs, totals: Floats) -> list[Floats]:
    """For each run: the values before it, the targets published by its start, those inside it, and its last."""
    target, delay, start, end = series.rows.target, series.delay, runs.start, runs.end

    def total(first: Positions, last: Positions) -> Floats:
        return totals[np.maximum(last, 0)] - totals[np.maximum(first - 1, 0)]

    own = [series.at(values, -lag, start) for lag in (1, 2)]
    published = [series.at(target, -delay - lag, start) for lag in range(3)]
    published.append(target.take(start - delay - runs.lengths, mode="clip"))
    inside = [total(start - delay + 1, end - delay), target.take(end - delay, mode="clip")]
    inside += [total(start, end - 1)] if delay > 1 else []
    return [np.array(part) for part in (own, published, inside, [target[end]])]


def _reading(series: Series, totals: Floats, values: Floats, runs: Runs, chance: float) -> Reading | None:
    parts = _surroundings(series, values, runs, totals)
    usable = ~np.isnan(np.vstack([*parts, values[runs.start]])).any(axis=0)
    if usable.sum() < MIN_RUNS + 3:
        return None
    rows, (own, published, inside, last) = runs.start[usable], (part[:, usable] for part in parts)
    step = Fit.of(values[rows], own)
    news = step.plus(published)
    if news.error <= 1e-9 * np.abs(values[rows]).max():
        return None
    predictive, backward = news.plus(last), news.plus(inside)
    full = predictive.plus(inside)
    share = np.min(
        1 - np.divide([full.error**2, bulk(full.residual)], [predictive.error**2, bulk(predictive.residual)])
    )
    # Overlapping targets reach back before the run, and a rank that repeats by chance repeats with its target. In
    # both, the targets inside say less than the published ones do.
    is_regular = bool(np.mean(series.at(values, 1, rows - 2) == values[rows - 2]) > 0.9)
    is_mostly_past = _gain(news, backward) < 0.6 * _gain(step, news) and not (is_regular and series.delay == 1)
    if not share >= EXACT_SHARE and (
        is_mostly_past or not share >= MIN_SHARE or _may_predict(runs, values[rows], news, inside, last)
    ):
        return None
    explained = predictive.residual - full.residual
    independent = series.effective_rows(predictive.residual, explained, rows)
    reading = Reading(share, share >= EXACT_SHARE and is_regular, predictive.residual, explained)
    return reading if full.chance_beside(predictive, independent) < chance else None


def _may_predict(runs: Runs, values: Floats, news: Fit, inside: Floats, last: Floats) -> bool:
    """A true predictor says as much of the last target as of each one inside.

    Where the runs are too few to see that, it still works through its level, and a price only through its steps.
    """
    each_inside = _gain(news, news.plus(inside)) / (np.median(runs.lengths) - 1)
    if _gain(news, news.plus(last)) > 0.6 * each_inside:
        return True
    level = Fit.of(values, inside[:0])
    by_level, by_step = (_gain(fit, fit.plus(inside)) / fit.error**2 for fit in (level, news))
    return bool(len(values) * each_inside / news.error**2 < CLEAR_F and by_level > by_step / 2)


def _gain(smaller: Fit, larger: Fit) -> float:
    return smaller.error**2 - larger.error**2


def _padded_start(audit: Audit, name: str, values: Floats, runs: Runs) -> Evidence | None:
    """A window's warm-up gap, filled with the first value computed."""
    series = audit.series
    is_leading = series.before[runs.start] == 0
    leading, others = runs.take(np.flatnonzero(is_leading)), runs.take(np.flatnonzero(~is_leading))
    # A whole number is a default, such as 0 or 50, and no value from the future.
    if np.count_nonzero(values[leading.start] % 1) <= np.count_nonzero(series.before == 0) / 2:
        return None
    later_rows = np.count_nonzero(~np.isnan(values)) - leading.lengths.sum()
    repeat_rate = ((others.lengths - 1).sum() + 1) / (later_rows + 1)
    repeats = np.median(leading.lengths) - 1
    stands_out = repeats >= 2 * others.lengths.max(initial=1) and repeat_rate**repeats < audit.chance
    if not (stands_out and repeat_rate < 0.1 and later_rows > leading.lengths.sum()):
        return None
    return Evidence(
        status="suspicious",
        features=[name],
        detail=f"`{name}` holds one value for its first {repeats + 1:.0f} rows and then changes in nearly every row, "
        "as if an opening gap were filled backwards.",
        **extent(series.rows, leading.filled_rows),
        plot=close_up(series.rows, leading.start[0], name, values),
    )


def _open_end(audit: Audit, name: str, values: Floats, runs: Runs) -> Evidence | None:
    """Filling forwards leaves a gap before the first report. Filling backwards leaves one after the last."""
    series, gaps = audit.series, np.flatnonzero(np.isnan(values))
    if not gaps.size or len(runs.start) < MIN_RUNS or runs.lengths.sum() < 0.9 * len(values):
        return None
    is_open = np.all(series.after[gaps] < np.median(runs.lengths) - 1) and np.all(np.isnan(values[series.after == 0]))
    if not (is_open and _is_varied(values, runs)):
        return None
    return Evidence(
        status="suspicious",
        features=[name],
        detail=f"`{name}` stays the same for about {np.median(runs.lengths):.0f} rows at a time, and is empty only in "
        "its last, unfinished period. Each value seems to come from the end of its period.",
        **extent(series.rows, runs.filled_rows),
        plot=close_up(series.rows, runs.start[-1], name, values),
    )


def _is_varied(values: Floats, runs: Runs) -> bool:
    """A flag, a bucket or a rank repeats without having been filled, and comes back to the same values."""
    known = values[~np.isnan(values)]
    if runs.lengths.sum() >= len(known) / 2:
        return len(np.unique(values[runs.start])) >= min(len(runs.start) / 3, 50)
    counts = np.unique(known, return_counts=True)[1]
    return bool(counts @ counts <= MAX_RECURRENCE * len(known))


RULE = Rule(
    "backfill",
    lambda audit: audit.once(backfills),
    needs=(needs_series,),
    passed="No feature's repeated values look filled backwards.",
    cure="Fill forwards from the time each value was published, and leave the rows before the first value empty.",
)
