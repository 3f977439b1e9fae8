"""Values drawn on a straight line between two reports, the second of which was still to come."""

import numpy as np

from schemas.leakage import Evidence
from workers.arrays import Floats, Mask
from workers.leakage.audit import Audit, Rule, needs_series
from workers.leakage.exhibits import close_up, extent, thinned
from workers.leakage.series import Series

MIN_STRETCHES = 5

# Rows on the line are compared with rows that miss it narrowly, in a band this many times as wide.
BAND = 10
MIN_EXCESS = 5


def find(audit: Audit) -> list[Evidence]:
    series = audit.series
    elapsed = series.changes((series.rows.timeline.origin - series.rows.timeline.dates[0]).astype(np.float64))
    ratios = [np.ones(len(series))]
    if np.nanmin(elapsed) < np.nanmax(elapsed):
        ratios.append(series.at(elapsed, 1) / elapsed)

    def examine(name: str, values: Floats) -> Evidence | None:
        slopes = series.changes(values)
        resolution = _resolution(values)
        found = (_straight_rows(slopes, ratio, resolution) for ratio in ratios)
        rows = np.flatnonzero(max(found, key=np.count_nonzero))
        if not rows.size or _averages_a_report(series, slopes, resolution):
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
    for decimals in range(10):
        if np.all(np.abs(some - np.round(some, decimals)) <= 4e-16 * largest):
            return 10.0**-decimals
    return float(largest * (2e-7 if np.array_equal(some, some.astype(np.float32)) else 1e-13))


def _straight_rows(slopes: Floats, ratio: Floats, resolution: float) -> Mask:
    """Rows where the slope goes on unchanged; none unless there are more, and more varied, than chance gives."""
    bend = np.abs(np.append(slopes[1:], np.nan) - slopes * ratio) / (1.5 * resolution * np.maximum(ratio, 1))
    is_steep = np.abs(slopes) > 1.5 * BAND * resolution
    straight = is_steep & (bend <= 1)
    starts = np.flatnonzero(straight & ~np.roll(straight, 1))
    by_chance = (np.count_nonzero(is_steep & (bend > 1) & (bend <= BAND)) + 1) / (BAND - 1)
    # A counter, or a mean of zeros and ones, repeats a few slopes.
    variety = len(np.unique(np.round(np.abs(slopes[starts]) / (BAND * resolution))))
    is_varied = variety >= max(MIN_STRETCHES, min(len(starts) / 2, 50))
    is_excess = np.count_nonzero(straight) >= MIN_EXCESS * by_chance + 3 * np.sqrt(MIN_EXCESS * by_chance)
    return straight & (is_varied and is_excess)


def _averages_a_report(series: Series, slopes: Floats, resolution: float) -> bool:
    """A trailing mean of a forward-filled report is straight too, but it bends only after that report has moved."""
    bends = np.abs(series.changes(slopes)) > BAND * resolution
    first = int(bends.argmax())
    for values in series.rows.features.values:
        moves = series.changes(values)
        steps = np.flatnonzero(np.abs(moves) > 0)
        if not 0 < len(steps) < len(moves) / 2:
            continue
        # After each move, such a mean of w rows has the slope (value now - value w rows ago) / w.
        rows = thinned(steps[steps >= first], 30)
        for width in range(2, min(series.length // 2, 260)):
            errors = np.abs((values[rows] - series.at(values, -width, rows)) / width - slopes[rows])
            if np.count_nonzero(errors <= BAND * resolution) >= max(MIN_STRETCHES, 0.7 * len(rows)):
                return True
    return False


RULE = Rule(
    "interpolation",
    find,
    needs=(needs_series,),
    passed="No feature runs in straight lines between reports.",
    cure="Carry each report forward until the next is published, instead of interpolating. "
    "A trailing mean or running total of a forward-filled report looks the same and is honest: a rebuild tells which.",
)
