"""What a date stands for.

FRED dates a month by its first day, and a day's close is dated at midnight, yet neither is known before its period
is over. So a date becomes the last tick of the period that it names, and only such ticks are ever compared.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from schemas.features import Period
from workers.arrays import Integers
from workers.tables.clock import Clock

Stamps = NDArray[np.datetime64]

DAY = 86_400_000_000
MONTHS = {"year": 12, "quarter": 3, "month": 1}

# The least typical spacing of each period, in days, coarsest first. Last business days and clock changes fall short.
SPACING: dict[Period, float] = {"year": 350, "quarter": 80, "month": 26, "week": 6, "day": 0.9, "instant": 0}

# From this day on, a date stands for the end of its month; the last business day is never earlier.
MONTH_END_FROM = 25
# A week is dated by its first trading day or by its last day, and a Wednesday is too late to be the first.
WEDNESDAY, SUNDAY = 2, 6


def detect_period(stamps: Stamps, entity: Integers) -> Period:
    """The period that the typical step between an entity's dates suggests. The rows are sorted by entity and time."""
    gaps = np.diff(stamps.view(np.int64))[np.diff(entity) == 0]
    if not (gaps := gaps[gaps > 0]).size:
        return "month" if (day_of_month(stamps) == 1).all() else "day"
    return _period_of(int(np.quantile(gaps, 0.5, method="lower")))


def slowest_period(stamps: Stamps, entity: Integers) -> Period:
    """The period of the entity whose dates never come closer than any other's do."""
    gaps = np.diff(stamps.view(np.int64))
    is_step = (np.diff(entity) == 0) & (gaps > 0)
    starts = np.flatnonzero(np.diff(entity[1:][is_step], prepend=-1))
    return _period_of(int(np.minimum.reduceat(gaps[is_step], starts).max(initial=0)))


def spans_several(period: Period, stamps: Stamps, entity: Integers) -> bool:
    """Whether the dates are first days that never come in adjacent periods, as those of half-years do."""
    gaps = np.diff(stamps.view(np.int64))[np.diff(entity) == 0]
    is_sparse = period in MONTHS and len(gaps) >= 3 and gaps.min() >= 2 * SPACING[period] * DAY
    return bool(is_sparse and (day_of_month(stamps) == 1).all())


def _period_of(gap: int) -> Period:
    return next(period for period, days in SPACING.items() if gap >= days * DAY)


def is_coarser(period: Period, than: Period) -> bool:
    return SPACING[period] > SPACING[than]


def weekdays(stamps: Stamps) -> Integers:
    """Monday is 0. Day 0 was a Thursday."""
    return (stamps.astype("datetime64[D]").view(np.int64) + 3) % 7


def day_of_month(stamps: Stamps) -> Integers:
    return np.asarray(stamps.astype("datetime64[D]") - stamps.astype("datetime64[M]"), dtype=np.int64) + 1


def last_days(stamps: Stamps, period: str, *, week_end: int = SUNDAY) -> Stamps:
    """The last day of the calendar year, quarter, month, week or day that holds each stamp."""
    if period in MONTHS:
        following = (stamps.astype("datetime64[M]").view(np.int64) // MONTHS[period] + 1) * MONTHS[period]
        return (following.view("datetime64[M]").astype("datetime64[D]").view(np.int64) - 1).view("datetime64[D]")
    days = stamps.astype("datetime64[D]")
    return days + (week_end - weekdays(days)) % 7 if period == "week" else days


def period_ends(stamps: Stamps, period: Period, clock: Clock) -> Integers:
    """The last tick of the period that each date names. A fiscal period is dated by its last month's end."""
    codes, distinct = pd.factorize(stamps)
    days = last_days(distinct, period)
    if period in MONTHS:
        days = np.where(day_of_month(distinct) >= MONTH_END_FROM, last_days(distinct, "month"), days)
    elif period == "week":
        days = np.where(weekdays(distinct) >= WEDNESDAY, last_days(distinct, "day"), days)
    return day_ends(days, clock)[codes]


def day_ends(days: Stamps, clock: Clock) -> Integers:
    midnights = pd.DatetimeIndex((days + np.timedelta64(1, "D")).astype("datetime64[us]"))
    zoned = midnights.tz_localize(clock.zone, ambiguous=np.ones(len(days), dtype=bool), nonexistent="shift_forward")
    return zoned.to_numpy("datetime64[us]").view(np.int64) - 1


def wall_times(ticks: Integers, clock: Clock) -> Stamps:
    """What a clock on the wall shows at each tick."""
    return pd.DatetimeIndex(clock.column(ticks)).tz_localize(None).to_numpy("datetime64[us]")


def duration_of(count: int, period: Period) -> str:
    if period in MONTHS:
        return f"P{count * MONTHS[period]}M"
    return f"P{count}W" if period == "week" else f"P{count}D"
