"""Values drawn on a straight line between two reports, the second of which was still to come."""

import numpy as np

from schemas.leakage import Evidence
from workers.arrays import Floats, Mask, Positions
from workers.leakage.audit import Audit, Rule, needs_series
from workers.leakage.checks.backfill import backfills
from workers.leakage.exhibits import close_up, extent, thinned
from workers.leakage.series import Series

MIN_STRETCHES = 5

# Rows on the line are compared with rows that miss it narrowly, in a band this many times as wide.
BAND = 10
MIN_EXCESS = 5

MAX_WIDTH = 260
PROBES = 12


def find(audit: Audit) -> list[Evidence]:
    series, timeline = audit.series, audit.series.rows.timeline
    elapsed = series.changes((timeline.origin - timeline.dates[0]).astype(np.float64))
    # A line may be drawn against the row number or against the calendar.
    ratios = [np.ones(len(series))]
    if np.nanmin(elapsed) < np.nanmax(elapsed):
        ratios.append(series.at(elapsed, 1) / elapsed)
    backward = {finding.features[0] for finding in audit.once(backfills)}
    reports = audit.each_feature(
        series.rows, lambda name, values: None if name in backward else _as_report(series, values)
    )

    def examine(name: str, values: Floats) -> Evidence | None:
        slopes, resolution = series.changes(values), _resolution(values)
        rows = np.flatnonzero(
            max((_straight_rows(slopes, ratio, resolution) for ratio in ratios), key=np.count_nonzero)
        )
        if not rows.size or any(_is_mean_of(series, *report, slopes, resolution) for report in reports):
            return None
        return Evidence(
            status="suspicious",
            features=[name],
            detail=f"In {len(rows):,} rows `{name}` lies exactly on the line between its neighbours, as if it were "
            "interpolated between reports. Each such value then depends on the next report.",
            **extent(series.rows, rows),
            plot=close_up(series.rows, rows[len(rows) // 2], name, values),
        )

    return audit.each_feature(series.rows, examine)


def _resolution(values: Floats) -> float:
    """The last decimal place that the column was written with, or its round-off."""
    some = values[thinned(np.flatnonzero(~np.isnan(values)))]
    largest = np.abs(some).max(initial=0.0)
    scaled = some * 10.0 ** np.arange(9)[:, None]
    decimals = np.flatnonzero((np.abs(scaled - np.round(scaled)) <= 1e-5).all(axis=1) & scaled.round().any(axis=1))
    round_off = float(largest * (2e-7 if np.array_equal(some, some.astype(np.float32)) else 1e-13))
    return max(10.0 ** -int(decimals[0]), round_off) if decimals.size else round_off


def _straight_rows(slopes: Floats, ratio: Floats, resolution: float) -> Mask:
    """Rows where the slope goes on unchanged; none unless there are more, and more varied, than chance gives."""
    tolerance = 1.5 * resolution
    bend = np.abs(np.append(slopes[1:], np.nan) - slopes * ratio) / (tolerance * np.maximum(ratio, 1))
    is_steep = np.abs(slopes) > BAND * tolerance
    straight = is_steep & (bend <= 1)
    starts = np.flatnonzero(straight & ~np.roll(straight, 1))
    # A counter, or a mean of zeros and ones, repeats a few slopes.
    variety = len(np.unique(np.round(np.abs(slopes[starts]) / (BAND * resolution))))
    if variety < max(MIN_STRETCHES, min(len(starts) / 2, 50)):
        return np.zeros(len(slopes), dtype=bool)
    near_misses = np.count_nonzero(is_steep & (bend > 1) & (bend <= BAND)) / (BAND - 1)
    # Values on a coarse grid repeat a slope as readily after a bend as straight away.
    bent = np.flatnonzero((is_steep & (bend > BAND))[:-4])
    echoes = max(
        np.count_nonzero(np.abs(np.abs(slopes[bent + k]) - np.abs(slopes[bent])) <= tolerance) for k in (1, 2, 3)
    )
    is_excess = np.count_nonzero(straight) >= MIN_EXCESS * (max(near_misses, echoes) + 1)
    return np.asarray(straight & is_excess)


def _as_report(series: Series, values: Floats) -> tuple[Floats, Positions] | None:
    """A column that moves in steps, with some of the rows at which it does, and the rows after those."""
    steps = np.flatnonzero((np.abs(series.changes(values)) > 0) & (series.after > 0))
    if not 2 * MIN_STRETCHES <= len(steps) <= len(values) / 2:
        return None
    some = thinned(steps[len(steps) // 2 :], PROBES)
    return values, np.concatenate([some, some + 1])


def _is_mean_of(series: Series, report: Floats, steps: Positions, slopes: Floats, resolution: float) -> bool:
    """A trailing mean of a forward-filled report is straight too: its slope is (value now - value w rows ago) / w."""
    widths = np.arange(2, min(series.length // 2, MAX_WIDTH))[:, None]
    errors = np.abs((report[steps] - report.take(steps - widths, mode="clip")) / widths - slopes[steps])
    return bool(np.any(np.count_nonzero(errors <= 2 * resolution, axis=1) >= 0.8 * len(steps)))


RULE = Rule(
    "interpolation",
    find,
    needs=(needs_series,),
    passed="No feature runs in straight lines between reports.",
    cure="Carry each report forward until the next is published, instead of interpolating. "
    "A trailing mean or running total of a forward-filled report looks the same and is honest: a rebuild tells which.",
)
