"""When each row of a source becomes known, and for how long it stays in force."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from schemas.features import Period, Source
from schemas.problems import InvalidInput
from workers.arrays import Integers, Mask, Positions
from workers.features.calendars import Calendar, make_calendar, own_calendar
from workers.features.periods import MONTHS, SUNDAY, day_ends, duration_of, is_coarser, wall_times, weekdays
from workers.tables.clock import NEVER, Clock

MAX_DELAY_MONTHS = 1200


@dataclass(frozen=True)
class Releases:
    """Rows sorted by entity, then by when they came out."""

    spec: Source
    """With its defaults filled in."""
    pointer: str
    clock: Clock
    position: Positions
    """Each row's position among the dataset's stacked rows."""
    entity: Integers
    ended: Integers
    """The last tick of the period that the row describes."""
    released: Integers
    """Its publication, or else `ended`. Delays count from here."""

    @property
    def period(self) -> Period:
        assert self.spec.period is not None
        return self.spec.period

    @cached_property
    def calendar(self) -> Calendar:
        name = own_calendar(self.period, pd.unique(self.ended), self.clock)
        return make_calendar(name, self.clock, observed=self.ended, span=self.ended, week_end=self.week_end)

    @cached_property
    def week_end(self) -> int:
        """A weekly source keeps its own weekday, or other sources would run ahead of its Wednesday's price."""
        if self.period != "week":
            return SUNDAY
        return int(np.bincount(weekdays(wall_times(pd.unique(self.ended), self.clock))).argmax())

    @cached_property
    def is_newest(self) -> Mask:
        """Whether a row, when it came out, described its entity's latest period so far."""
        if self.spec.published is None:
            return np.ones(len(self.ended), dtype=bool)
        return np.asarray(self.ended == pd.Series(self.ended).groupby(self.entity).cummax().to_numpy())

    @cached_property
    def is_first_release(self) -> Mask:
        if self.spec.published is None:
            return self.is_newest
        return ~pd.DataFrame({"entity": self.entity, "ended": self.ended}).duplicated().to_numpy()

    def known(self, delays: Iterable[int | str]) -> Integers:
        """The tick by which all of these delays have passed, for each row."""
        return np.asarray(np.maximum.reduce([self.after(self.released, delay, "delay") for delay in delays]))

    def in_force(self, known: Integers, calendar: Calendar) -> tuple[Integers, Integers]:
        """The first and last step at which each row may be used. It may always be used in the step that brings it."""
        first = calendar.step_of(known)
        if not self.spec.max_age:
            return first, first
        expiry = self.after(known, self.spec.max_age, "max_age")
        return first, np.maximum(first, np.searchsorted(calendar.ends, expiry) - 1)

    def next_due(self) -> int:
        """The end of the period that follows the last one. A step that reaches it is not complete yet."""
        ends = self.calendar.ends
        if self.calendar.name == "trading_day":
            last_day = wall_times(ends[-1:], self.clock).astype("datetime64[D]")
            return int(day_ends(np.busday_offset(last_day, 1, roll="backward"), self.clock)[0])
        if self.period == "instant":
            return int(ends[-1] + (np.diff(ends).min() if len(ends) > 1 else 1))
        return int(self.after(self.ended.max(keepdims=True), duration_of(1, self.period), "period")[0])

    def after(self, ticks: Integers, span: int | str, field: str) -> Integers:
        """Each tick plus a duration, or plus a number of the source's own periods; NEVER past its last trading day."""
        pointer = f"{self.pointer}/{field}"
        if span == 0:
            return ticks
        if isinstance(span, int) and is_coarser(self.period, "day"):
            if span * MONTHS.get(self.period, 1) > MAX_DELAY_MONTHS:
                raise InvalidInput(f"{span:,} {self.period}s is too long. Give a shorter `{field}`.", pointer=pointer)
            span = duration_of(span, self.period)
        codes, distinct = pd.factorize(ticks)
        if isinstance(span, str):
            moved = self.clock.add(np.where(distinct == NEVER, 0, distinct), span, pointer=pointer)
        else:
            ends = self.calendar.ends
            moved = np.append(ends, NEVER)[np.minimum(np.searchsorted(ends, distinct) + span, len(ends))]
        return np.where(distinct == NEVER, NEVER, moved)[codes]
