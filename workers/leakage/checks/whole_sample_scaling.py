"""Features that were scaled, ranked or filled with statistics of the whole sample."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import stats

from schemas.leakage import Evidence
from workers.arrays import Floats, Integers, Positions
from workers.leakage.audit import FALSE_ALARM_RATE, MIN_ROWS, Audit, NotChecked, Rule
from workers.leakage.exhibits import extent, over_time
from workers.leakage.splits import cutoffs

# Admits single precision and six printed decimals.
EXACT = 2e-6

# A column that was standardised before a few rows were dropped is far nearer to mean 0 and SD 1 than a sample
# from a standard normal: within this many standard errors, in both.
NEAR = 0.35


@dataclass(frozen=True)
class Column:
    """A feature's values where it has one, in time order."""

    values: Floats
    date: Integers
    entity: Integers
    first_cutoff: int
    """How many of the values precede the first fold."""

    @cached_property
    def levels(self) -> tuple[Floats, Integers]:
        return np.unique(self.values, return_counts=True)

    @property
    def is_continuous(self) -> bool:
        return len(self.levels[0]) >= max(MIN_ROWS, len(self.values) / 20)

    @property
    def is_by_design(self) -> bool:
        """Centred on each date, or symmetric like a balanced dummy, a seasonal wave or a trend: nothing was learned."""
        levels, counts = self.levels
        is_symmetric = np.allclose(np.repeat(levels, counts), -np.repeat(levels, counts)[::-1], atol=EXACT)
        return is_symmetric or np.abs(np.bincount(self.date, self.values)).max() <= 1e-3 * self.values.std() * np.sqrt(
            np.bincount(self.date).max()
        )


def _standardised(column: Column) -> str | None:
    if _is_standard(column.values) and not column.is_by_design:
        return "has a mean of exactly 0 and a standard deviation of exactly 1 over the whole table"
    if _is_standard(np.append(column.values, -column.values.sum()), EXACT / np.sqrt(len(column.values))):
        if not column.is_by_design:
            return "has a mean of exactly 0 and a standard deviation of exactly 1 once one dropped row is put back"
    return None


def _is_standard(values: Floats, tolerance: float = EXACT) -> bool:
    errors = np.abs(values @ values / np.array([len(values), len(values) - 1]) - 1)
    return bool(abs(values.mean()) <= EXACT and errors.min() <= tolerance)


def _centred(column: Column) -> str | None:
    values = column.values
    counts = np.bincount(column.entity)
    # Each further entity that agrees makes chance less likely, but one mean is near 0 quite often.
    tolerance = values.std() * (EXACT if np.count_nonzero(counts) > 2 else 1e-7 / np.sqrt(len(values)))
    if np.all(np.abs(np.bincount(column.entity, values)) <= tolerance * counts) and column.is_continuous:
        scope = "for each entity" if np.count_nonzero(counts) > 1 else "over the whole table"
        return None if column.is_by_design or _sums_to_zero_by_rounding(column) else f"has a mean of exactly 0 {scope}"
    return _centred_overall(column)


def _centred_overall(column: Column) -> str | None:
    values = column.values
    is_centred = abs(values.mean()) <= values.std() * 1e-7 / np.sqrt(len(values))
    if is_centred and column.is_continuous and not column.is_by_design and not _sums_to_zero_by_rounding(column):
        return "has a mean of exactly 0 over the whole table"
    return None


def _sums_to_zero_by_rounding(column: Column) -> bool:
    """Changes in a quoted price add up to 0 whenever it ends where it began."""
    return _is_round(column.values[column.values != 0][:MIN_ROWS], decimals=6)


def _is_round(values: Floats, *, decimals: int) -> bool:
    return bool(np.all(np.abs(values - np.round(values, decimals)) <= 1e-10 * np.maximum(np.abs(values), 1)))


def _filled_with_mean(column: Column) -> str | None:
    levels, counts = column.levels
    mode = levels[counts.argmax()]
    tolerance = 1e-7 * column.values.std() / np.sqrt(len(column.values))
    if counts.max() > 1 and abs(mode - column.values.mean()) <= tolerance and column.is_continuous:
        if abs(mode) > tolerance and not _is_round(np.array([mode]), decimals=3):
            return f"holds the mean of the whole column in {counts.max():,} rows, as if its gaps were filled with it"
    return None


def _filled_with_median(column: Column) -> str | None:
    levels, counts = column.levels
    top = counts.argmax()
    below, above = counts[:top].sum(), counts[top + 1 :].sum()
    stands_out = counts[top] >= 5 and len(levels) > 0.9 * (below + above) and min(below, above) >= MIN_ROWS
    if stands_out and below == above and not _is_round(levels[top : top + 1], decimals=0):
        return f"holds the median of the whole column in {counts[top]:,} rows, as if its gaps were filled with it"
    return None


def _ranked(column: Column) -> str | None:
    levels, counts = column.levels
    percentiles = (np.cumsum(counts) - (counts - 1) / 2) / len(column.values)
    is_trend = np.all(np.diff(column.values) >= 0)
    if np.abs(levels - percentiles).max() <= EXACT and len(levels) >= len(column.values) / 2 and not is_trend:
        return "holds each value's percentile among all rows of the table"
    return None


def _min_max_scaled(column: Column) -> str | None:
    levels, counts = column.levels
    spans = abs(levels[-1] - 1) <= 1e-12 and min(abs(levels[0]), abs(levels[0] + 1)) <= 1e-12
    if not (spans and column.is_continuous and counts[0] == counts[-1] == 1) or np.all(np.diff(column.values) >= 0):
        return None
    # Extremes that the first training rows hold already are what an honest scaler would have found.
    if max(column.values.argmin(), column.values.argmax()) < column.first_cutoff:
        return None
    return f"runs from exactly {levels[0]:.0f} to exactly 1 over the whole table, touching each bound once"


def _robustly_scaled(column: Column) -> str | None:
    if not column.is_continuous or len(column.levels[0]) < 0.9 * len(column.values):
        return None
    low, median, high = np.quantile(np.repeat(*column.levels), [0.25, 0.5, 0.75])
    if abs(median) <= 1e-12 and abs(high - low - 1) <= 1e-12 and not column.is_by_design:
        return "has a median of exactly 0 and an interquartile range of exactly 1 over the whole table"
    return None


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
        column = Column(values[rows], date[rows], table.entity[rows], early)
        for signature in (*PROOFS, *HINTS):
            if (sign := signature(column)) is not None:
                # Without a time column, the table may be no more than the training rows.
                return _finding(audit, name, values, rows, sign, signature in PROOFS and table.data.time is not None)
        if (distance := _distance_from_standard(column.values)) <= 4 and not column.is_by_design:
            distances[name] = (distance, values, rows)
        return None

    findings = audit.each_feature(table, examine)
    sign = "is, like other columns, nearer to mean 0 and standard deviation 1 than chance allows"
    near = _nearly_standard({name: distances[name][0] for name in audit.names if name in distances})
    return findings + [_finding(audit, name, *distances[name][1:], sign, False) for name in near]


def _distance_from_standard(values: Floats) -> float:
    """In standard errors of a standard normal sample."""
    return float(max(abs(values.mean()), abs(values.std() - 1) * np.sqrt(2)) * np.sqrt(len(values)))


def _nearly_standard(distances: dict[str, float]) -> list[str]:
    near = [name for name, distance in distances.items() if distance <= NEAR]
    chance = (2 * stats.norm.cdf(NEAR) - 1) ** 2
    return near if stats.binom.sf(len(near) - 1, len(distances), chance) < FALSE_ALARM_RATE else []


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
