"""Features that were scaled, ranked or filled with statistics of the whole sample."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from schemas.leakage import Evidence
from workers.arrays import Floats, Integers, Positions
from workers.leakage.audit import FALSE_ALARM_RATE, MIN_ROWS, Audit, NotChecked, Rule
from workers.leakage.exhibits import extent, over_time, thinned
from workers.leakage.splits import cutoffs

# In standard errors of a standard normal sample. The first admits columns rounded to four decimals. The second is
# for columns that lost a few rows after they were standardised, and means something only for several at once.
EXACT = 1e-3
NEAR = 0.35
ROUGHLY = 4

# Of the column's spread, for a single coincidence that rounding cannot be allowed for.
ROUND_OFF = 1e-10


@dataclass(frozen=True)
class Column:
    """A feature's values where it has one, in time order."""

    values: Floats
    date: Integers
    first_cutoff: int
    """How many of the values precede the first fold."""

    @cached_property
    def ordered(self) -> Floats:
        return np.sort(self.values)

    @cached_property
    def starts(self) -> Positions:
        """Where each distinct value begins in `ordered`."""
        return np.flatnonzero(np.append(True, self.ordered[1:] != self.ordered[:-1]))

    @cached_property
    def counts(self) -> Integers:
        return np.diff(self.starts, append=len(self.values))

    @cached_property
    def mode(self) -> float:
        return float(self.ordered[self.starts[self.counts.argmax()]])

    @cached_property
    def mean(self) -> float:
        return float(self.values.mean())

    @cached_property
    def spread(self) -> float:
        return float(self.values.std())

    @property
    def is_continuous(self) -> bool:
        return len(self.starts) >= max(MIN_ROWS, len(self.values) / 20)

    @property
    def is_trend(self) -> bool:
        return np.array_equal(self.values, self.ordered)

    @property
    def is_by_design(self) -> bool:
        """Centred on each date, or symmetric like a balanced dummy or a seasonal wave: no later row was needed."""
        totals = np.bincount(self.date, self.values)
        return bool(totals @ totals < self.values @ self.values / 4) or np.allclose(self.ordered, -self.ordered[::-1])

    @property
    def distance_from_standard(self) -> float:
        """With either way of counting the degrees of freedom."""
        count = len(self.values)
        spread = min(abs(self.spread * correction - 1) for correction in (1, np.sqrt(count / (count - 1))))
        return float(max(abs(self.mean), spread * np.sqrt(2)) * np.sqrt(count))


def _standardised(column: Column) -> str | None:
    sign, count = "has a mean of exactly 0 and a standard deviation of exactly 1", len(column.values)
    # The last row has no target, and is often dropped afterwards. Its value is whatever brings the sum to 0.
    squares = count * (column.spread**2 + column.mean**2) + (count * column.mean) ** 2
    if column.distance_from_standard <= EXACT and not column.is_by_design:
        return f"{sign} over the whole table"
    if min(abs(squares - count), abs(squares - count - 1)) <= ROUND_OFF * count * 100 and not column.is_by_design:
        return f"{sign} once one dropped row is put back"
    return None


def _centred(column: Column) -> str | None:
    # Changes in a quoted price add up to 0 whenever it ends where it began.
    is_centred = abs(column.mean) <= ROUND_OFF * column.spread and not _is_round(thinned(column.values), decimals=6)
    return "has a mean of exactly 0 over the whole table" if is_centred and not column.is_by_design else None


def _is_round(values: Floats | float, *, decimals: int) -> bool:
    return np.allclose(values, np.round(values, decimals), rtol=1e-12, atol=1e-11)


def _filled_with_mean(column: Column) -> str | None:
    is_mean = column.counts.max() > 1 and abs(column.mode - column.mean) <= ROUND_OFF * column.spread
    if is_mean and column.is_continuous and not _is_round(column.mode, decimals=3):
        return f"holds the mean of the whole column in {column.counts.max():,} rows, as if to fill its gaps"
    return None


def _filled_with_median(column: Column) -> str | None:
    below, filled = column.starts[column.counts.argmax()], column.counts.max()
    is_median = filled >= 5 and MIN_ROWS <= below == len(column.values) - below - filled
    if is_median and len(column.starts) > 1.8 * below and not _is_round(column.mode, decimals=1):
        return f"holds the median of the whole column in {filled:,} rows, as if to fill its gaps"
    return None


def _ranked(column: Column) -> str | None:
    if len(column.starts) < len(column.values) / 2 or abs(column.mean - 0.5) > 1 / len(column.values):
        return None
    percentiles = (column.starts + (column.counts + 1) / 2) / len(column.values)
    is_ranked = np.allclose(column.ordered[column.starts], percentiles, rtol=0, atol=1e-6) and not column.is_trend
    return "holds each value's percentile among all rows of the table" if is_ranked else None


def _min_max_scaled(column: Column) -> str | None:
    lowest, highest = column.ordered[[0, -1]]
    spans = max(abs(highest - 1), min(abs(lowest), abs(lowest + 1))) <= ROUND_OFF
    if not (spans and column.is_continuous and column.counts[0] == column.counts[-1] == 1) or column.is_trend:
        return None
    # Extremes that the first training rows hold already are what an honest scaler would have found.
    if max(column.values.argmin(), column.values.argmax()) < column.first_cutoff:
        return None
    return f"runs from exactly {lowest:.0f} to exactly 1 over the whole table, touching each bound once"


def _robustly_scaled(column: Column) -> str | None:
    count = len(column.values)
    if len(column.starts) < 0.9 * count or abs(column.ordered[[(count - 1) // 2, count // 2]].sum()) > ROUND_OFF:
        return None
    if abs(np.diff(np.quantile(column.ordered, [0.25, 0.75]))[0] - 1) > ROUND_OFF or column.is_by_design:
        return None
    return "has a median of exactly 0 and an interquartile range of exactly 1 over the whole table"


Signature = Callable[[Column], str | None]
PROOFS: tuple[Signature, ...] = (_standardised, _robustly_scaled, _ranked, _filled_with_mean)
HINTS: tuple[Signature, ...] = (_centred, _min_max_scaled, _filled_with_median)


def find(audit: Audit) -> list[Evidence]:
    table = audit.table
    if len(table) < MIN_ROWS:
        raise NotChecked(f"Needs at least {MIN_ROWS} rows.")
    first_cutoff = next(iter(cutoffs(audit)), table.timeline.origin[0])
    date, distances = table.timeline.period, {}

    def examine(name: str, values: Floats) -> Evidence | None:
        rows = np.flatnonzero(~np.isnan(values))
        if len(rows) < MIN_ROWS or np.ptp(values[rows]) == 0:
            return None
        early = int(np.searchsorted(table.timeline.origin[rows], first_cutoff))
        column = Column(values[rows], date[rows], early)
        for signature in (*PROOFS, *HINTS):
            if (sign := signature(column)) is not None:
                # Without a time column, the table may be no more than the training rows.
                return _finding(audit, name, values, rows, sign, signature in PROOFS and table.data.time is not None)
        if (distance := column.distance_from_standard) <= ROUGHLY and not column.is_by_design:
            distances[name] = (distance, values, rows)
        return None

    findings = audit.each_feature(table, examine)
    sign = "is, like other columns, nearer to mean 0 and standard deviation 1 than chance allows"
    near = _nearly_standard({name: distances[name][:2] for name in audit.names if name in distances})
    return findings + [_finding(audit, name, *distances[name][1:], sign, False) for name in near]


def _nearly_standard(columns: dict[str, tuple[float, Floats]]) -> list[str]:
    """Takes each column's distance and values. Lags of one series share their maximum, and count once."""
    near = [name for name, (distance, _) in columns.items() if distance <= NEAR]
    hits, trials = (len({np.nanmax(columns[name][1]) for name in names}) for names in (near, list(columns)))
    chance = special.erf(NEAR / np.sqrt(2)) * special.erf(1.2 * NEAR / np.sqrt(2))
    return near if near and special.bdtrc(hits - 1, trials, chance) < FALSE_ALARM_RATE else []


def _finding(audit: Audit, name: str, values: Floats, rows: Positions, sign: str, is_proved: bool) -> Evidence:
    count = np.arange(1, len(rows) + 1)
    mean = np.cumsum(values[rows]) / count
    spread = np.sqrt(np.maximum(np.cumsum(values[rows] ** 2) / count - mean**2, 0))
    return Evidence(
        status="violation" if is_proved else "suspicious",
        features=[name],
        detail=f"`{name}` {sign}. Its early values then depend on its later ones.",
        **extent(audit.table, rows),
        measures={"mean": mean[-1], "sd": spread[-1]},
        plot=over_time(audit.table, rows, name, {"mean so far": mean, "standard deviation so far": spread}),
    )


RULE = Rule(
    "whole_sample_scaling",
    find,
    needs=(),
    passed="No feature shows the marks of scaling, ranking or filling over the whole sample.",
    cure="Send the raw values with their gaps: a selection job fills and scales within each fold. "
    "Or use trailing or same-date statistics.",
)
