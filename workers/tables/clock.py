"""Times as 64-bit ticks, whether a table counts in dates, timestamps or whole numbers."""

import re
from dataclasses import dataclass
from datetime import tzinfo

import numpy as np
import pandas as pd

from schemas.base import DURATION_PATTERN
from schemas.problems import InvalidInput
from workers.arrays import Integers

# The tick of a time that is missing, or later than the table reaches.
NEVER = np.iinfo(np.int64).max

_ISO_DATE = re.compile(r"\d{4}-\d{2}(-\d{2}([T ].+)?)?")


@dataclass(frozen=True)
class Clock:
    """For dates a tick is a microsecond since 1970, in UTC where the column has a zone."""

    is_calendar: bool
    zone: tzinfo | None = None

    @classmethod
    def of(cls, column: pd.Series, *, pointer: str) -> "Clock":
        if column.dtype.kind == "M":
            return cls(is_calendar=True, zone=column.dt.tz)
        if column.dtype.kind in "iu" or (column.dtype.kind == "f" and _is_whole(column.dropna())):
            return cls(is_calendar=False)
        raise InvalidInput(f"`{column.name}` must hold dates, timestamps or whole numbers.", pointer=pointer)

    @property
    def unit(self) -> str:
        if not self.is_calendar:
            return "whole numbers"
        return "times with a zone" if self.zone else "dates without a zone"

    def ticks(self, column: pd.Series, *, pointer: str) -> Integers:
        """The column's times, with NEVER for a gap. It must count in this clock's unit."""
        unit = Clock.of(column, pointer=pointer).unit
        if unit != self.unit:
            raise InvalidInput(
                f"`{column.name}` holds {unit} but the time column holds {self.unit}. Use one kind for both.",
                pointer=pointer,
            )
        values = column.to_numpy("datetime64[us]").view(np.int64) if self.is_calendar else column.fillna(0)
        return np.where(column.isna(), NEVER, np.asarray(values, dtype=np.int64))

    def parse(self, instant: int | str, *, pointer: str) -> int:
        """A time from a request. A date with no zone is read in the column's zone."""
        if not self.is_calendar:
            if isinstance(instant, str):
                raise InvalidInput(f"The time column holds whole numbers, but `{instant}` is text.", pointer=pointer)
            return instant
        try:
            stamp = pd.to_datetime(instant, format="ISO8601") if _ISO_DATE.fullmatch(str(instant)) else None
        except ValueError:
            stamp = None
        if stamp is None:
            raise InvalidInput(
                f'The time column holds dates, so `{instant}` must be an ISO 8601 date such as "2015-01-31".',
                pointer=pointer,
            )
        if stamp.tz is not None and self.zone is None:
            raise InvalidInput(f"`{instant}` has a zone but the time column has none. Leave it out.", pointer=pointer)
        stamps = pd.DatetimeIndex([stamp])
        return int(_to_ticks(stamps if stamp.tz else self._localized(stamps))[0])

    def format(self, tick: int) -> int | str:
        return self.format_all(np.array([tick]))[0]

    def format_all(self, ticks: Integers) -> list[int | str]:
        """Times as a request would spell them."""
        if not self.is_calendar:
            return list(ticks.tolist())
        return [stamp.isoformat().removesuffix("T00:00:00") for stamp in self._stamps(ticks)]

    def column(self, ticks: Integers) -> pd.Index:
        """Times as a dataset's column."""
        return self._stamps(ticks) if self.is_calendar else pd.Index(ticks)

    def add(self, ticks: Integers, duration: str, *, pointer: str, sign: int = 1) -> Integers:
        """Each time moved by an ISO 8601 duration. Whole months take a month's last day to a month's last day."""
        match = re.fullmatch(DURATION_PATTERN, duration)
        if not self.is_calendar or match is None:
            raise InvalidInput(f"The duration `{duration}` needs dates. Give a number of periods.", pointer=pointer)
        years, months, weeks, days, hours, minutes, seconds = (sign * int(part or 0) for part in match.groups())
        stamps = self._stamps(ticks)
        if years or months or weeks or days:
            wall = stamps.tz_localize(None)
            moved = wall + pd.DateOffset(months=12 * years + months)
            moved = moved.where(~wall.is_month_end, moved + pd.offsets.MonthEnd(0))
            stamps = self._localized(moved + np.timedelta64(7 * weeks + days, "D"))
        return _to_ticks(stamps) + (3600 * hours + 60 * minutes + seconds) * 1_000_000

    def _stamps(self, ticks: Integers) -> pd.DatetimeIndex:
        stamps = pd.DatetimeIndex(ticks.astype("datetime64[us]"))
        return stamps.tz_localize("UTC").tz_convert(self.zone) if self.zone else stamps

    def _localized(self, wall: pd.DatetimeIndex) -> pd.DatetimeIndex:
        # Around a clock change take the later reading, so that nothing counts as known early.
        return wall.tz_localize(self.zone, ambiguous=np.zeros(len(wall), dtype=bool), nonexistent="shift_forward")


def _to_ticks(stamps: pd.DatetimeIndex) -> Integers:
    return stamps.to_numpy("datetime64[us]").view(np.int64)


def _is_whole(column: pd.Series) -> bool:
    return bool(((column % 1 == 0) & (column.abs() < 2**62)).all())
