"""The times at which forecasts are made. Lags, windows and horizons count steps of such a calendar."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from schemas.features import CalendarName, Period
from workers.arrays import Integers
from workers.features.layout import require_dense
from workers.features.periods import DAY, day_ends, last_days, wall_times
from workers.tables.clock import Clock

REGULAR = ("year", "quarter", "month", "week", "day")


# Data for every day of the week has two sevenths on weekends.
WEEKEND_SHARE = 0.2
# Times that fill this much of an even grid are that grid with holes; trading hours fill far less.
TIMESTAMP_COVERAGE = 0.8
NUMBER_COVERAGE = 0.1
_DAY = np.timedelta64(1, "D")


@dataclass(frozen=True)
class Calendar:
    name: CalendarName
    clock: Clock
    ends: Integers
    """The last tick of each step. What is known by then may be used."""
    opening: int
    """The last tick before the first step."""

    def __len__(self) -> int:
        return len(self.ends)

    def step_of(self, ticks: Integers) -> Integers:
        """The step that holds each tick: -1 before the first, and `len(self)` after the last."""
        return np.searchsorted(self.ends, ticks) - (ticks <= self.opening)

    @property
    def is_dated(self) -> bool:
        """Whether its times are written as dates, each standing for the end of that day."""
        return self.name not in ("even", "observed")

    @property
    def written_clock(self) -> Clock:
        return Clock(is_calendar=True) if self.is_dated else self.clock

    def written(self, ticks: Integers) -> Integers:
        """Ticks as the new dataset holds them, on `written_clock`."""
        return wall_times(ticks, self.clock).view(np.int64) // DAY * DAY if self.is_dated else ticks


def period_of_calendar(name: CalendarName) -> Period:
    return "day" if name == "trading_day" else "instant" if name == "even" or name == "observed" else name


def own_calendar(period: Period, ended: Integers, clock: Clock) -> CalendarName:
    """The calendar that rows ending at these ticks follow."""
    if period not in ("day", "instant"):
        return period
    times = np.unique(ended)
    if period == "day":
        on_weekends = ~np.is_busday(wall_times(times, clock).astype("datetime64[D]"))
        return "day" if on_weekends.mean() >= WEEKEND_SHARE else "trading_day"
    coverage = len(times) / ((int(times[-1]) - int(times[0])) // _spacing(times) + 1)
    return "even" if coverage >= (TIMESTAMP_COVERAGE if clock.is_calendar else NUMBER_COVERAGE) else "observed"


def make_calendar(name: CalendarName, clock: Clock, *, observed: Integers, span: Integers, week_end: int) -> Calendar:
    """A regular calendar covers the ticks in `span`; the others follow the `observed` ones."""
    if name in REGULAR:
        first, last = last_days(wall_times(np.array([span.min(), span.max()]), clock), name, week_end=week_end)
        days = np.unique(last_days(np.arange(first - 366 * _DAY, last + _DAY, _DAY), name, week_end=week_end))
        ends = day_ends(days[np.searchsorted(days, first) - 1 :], clock)
        return Calendar(name, clock, ends[1:], int(ends[0]))
    times = np.sort(pd.unique(observed))
    if name == "trading_day":
        days = np.unique(last_days(wall_times(times, clock), "day"))
        return Calendar(name, clock, day_ends(days, clock), int(day_ends(days[:1] - _DAY, clock)[0]))
    return Calendar(name, clock, _even(times) if name == "even" else times, int(times[0]) - 1)


def _spacing(times: Integers) -> int:
    return int(np.gcd.reduce(np.diff(times))) or 1


def _even(times: Integers) -> Integers:
    steps = (int(times[-1]) - int(times[0])) // _spacing(times) + 1
    require_dense(cells=steps, rows=len(times))
    return int(times[0]) + np.arange(steps) * _spacing(times)
