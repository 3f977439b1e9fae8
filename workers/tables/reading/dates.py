"""Dates, months and quarters as people write them. A month or a quarter is dated by its first day."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from schemas.reading import DateOrder
from workers.arrays import Floats, Mask
from workers.tables.reading.spellings import DATE_FORMS, MONTH_NUMBERS, is_time_name

Days = NDArray[np.datetime64]

ORDER_NAMES: dict[DateOrder, str] = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
# A column of two-digit years that ends below this ends in the 2000s.
CENTURY_PIVOT = 40

EARLIEST, LATEST = np.array(["1000-01-01", "9999-12-31T23:59:59"], dtype="datetime64[us]").view(np.int64)

_PARTS = ("year", "month", "day", "quarter", "first", "middle", "hour", "minute", "second", "half", "zone")
_WORDS = {**MONTH_NUMBERS, "am": 0, "pm": 12, "z": 0, "utc": 0, "gmt": 0}


@dataclass(frozen=True)
class WrittenDates:
    """The parts of each cell, NaN where it has none. `half` is 0 or 12 hours, `zone` an offset such as -500."""

    parts: dict[str, Floats]

    @classmethod
    def of(cls, cells: pa.Array) -> "WrittenDates":
        parts = {name: np.full(len(cells), np.nan) for name in _PARTS}
        lowered, pending = pc.utf8_lower(cells), np.flatnonzero(cells.is_valid())
        for form in DATE_FORMS:
            if pending.size:
                found = pc.extract_regex(lowered.take(pending), f"^{form}$")
                is_found = np.asarray(found.is_valid())
                for field, texts in zip(found.type, found.drop_null().flatten(), strict=True) if is_found.any() else ():
                    parts[field.name][pending[is_found]] = _numbers(field.name, texts)
                pending = pending[~is_found]
        return cls(parts)

    def has(self, part: str) -> Mask:
        return ~np.isnan(self.parts[part])

    def orders(self) -> list[DateOrder]:
        """The orders worth trying; any one will do unless some cell leaves it open."""
        if not self.has("first").any():
            return ["dmy"]
        return ["dmy", "mdy", "ymd"] if np.nanmax(self.parts["year"]) < 100 else ["dmy", "mdy"]

    def days(self, order: DateOrder) -> Days:
        """NaT where a cell is no date in that order."""
        year, month, day, quarter, first, middle = (self.parts[name] for name in _PARTS[:6])
        open_parts = {"dmy": (year, middle, first), "mdy": (year, first, middle), "ymd": (first, middle, year)}[order]
        year, month, day = np.where(self.has("first"), open_parts, (year, month, day))
        month = np.where(np.isnan(quarter), month, 3 * quarter - 2)
        days = _days(_with_century(year), month, np.where(np.isnan(day), 1, day))
        hour, minute, second = (np.nan_to_num(self.parts[name]) for name in ("hour", "minute", "second"))
        # In UTC, the year 9999 could spill into one that cannot be written.
        is_odd = (hour > 23) | (minute > 59) | (second >= 60) | (self.has("zone") & (year == 9999))
        return np.where(is_odd, np.datetime64("NaT", "D"), days)

    def stamps(self, order: DateOrder) -> tuple[pa.Array, list[str]]:
        hour, minute, second, zone = (np.nan_to_num(self.parts[name]) for name in ("hour", "minute", "second", "zone"))
        hour = np.where(self.has("half"), hour % 12 + self.parts["half"], hour)
        microseconds = ((hour * 60 + minute) * 60_000_000 + np.floor(second * 1e6 + 1e-4)).astype("timedelta64[us]")
        wall, habits = self.days(order) + microseconds, self._habits(order)
        if not self.has("zone").any():
            return pa.array(wall, from_pandas=True), habits
        if zone.any() and not microseconds.any():
            # yfinance writes a trading day as the exchange's midnight, which in UTC can be the day before.
            return pa.array(wall, from_pandas=True), [*habits, "Local midnights were read as plain dates"]
        offset = (np.trunc(zone / 100) * 60 + np.fmod(zone, 100)).astype("timedelta64[m]")
        utc = pa.array(wall - offset, pa.timestamp("us", "UTC"), from_pandas=True)
        return utc, habits + ["Times were converted to UTC"] * bool(zone.any())

    def _habits(self, order: DateOrder) -> list[str]:
        habits = [f"Dates were read {ORDER_NAMES[order]}"] * bool(self.has("first").any())
        if (self.has("year") & ~self.has("day") & ~self.has("first")).any():
            habits.append("Months and quarters were dated by their first day")
        if np.nanmin(self.parts["year"]) < 100:
            years = self.days(order).astype("datetime64[Y]")
            habits.append(f"Two-digit years were read as {np.nanmin(years)} to {np.nanmax(years)}")
        return habits


def regular_orders(readings: dict[DateOrder, Days]) -> list[DateOrder]:
    """The readings that make a calendar of months, where the others make no calendar.

    1/1, 2/1 and 3/1 of a single year could also be three days in a row, so that takes the whole year to settle.
    """
    distinct = {order: np.unique(days[~np.isnat(days)]) for order, days in readings.items()}
    if any(3 <= len(days) < 12 and _is_daily(days) for days in distinct.values()):
        return []
    return [order for order, days in distinct.items() if len(days) >= 3 and _is_monthly(days)]


def compact_dates(name: str, column: pa.ChunkedArray) -> tuple[pa.Array, str] | None:
    """Numbers such as 192607, 19260731, 19263 (a quarter) or 1871.01 as dates, with their form; None if they are not.

    Identifiers can look like that by chance, so the column's name or a regular calendar must agree.
    """
    is_named = bool(is_time_name(name)) or not name
    if not (is_named or pa.types.is_integer(column.type)) or column.null_count == len(column):
        return None
    if is_named and (stamps := _epoch_days(column)) is not None:
        return stamps, "seconds or milliseconds since 1970"
    if not 1600 <= (column[0].as_py() or 2000) < 22000000:
        return None
    low, high = (bound.as_py() for bound in pc.min_max(column).values())
    scale = next((scale for scale in (1, 10, 100, 10_000) if 1600 * scale <= low <= high < 2200 * scale), None)
    if scale is None or (scale == 10 and not re.search(r"(?i)yq|quarter|qtr", name)):
        return None
    distinct = pc.unique(column).drop_null()
    numbers = distinct.to_numpy().astype(np.float64)
    if scale == 1 and not (is_named and np.allclose(numbers * 100, np.round(numbers * 100), rtol=0, atol=1e-6)):
        return None
    form, days = _compact_days(np.round(numbers * 100) if scale == 1 else numbers, scale)
    if np.isnat(days).any() or not (is_named or _is_calendar(np.sort(days), form)):
        return None
    return pa.array(days.astype("datetime64[us]")).take(pc.index_in(column, distinct)), form


def _epoch_days(column: pa.ChunkedArray) -> pa.Array | None:
    """As pandas writes dates in JSON. Numbers that all fall on a midnight are no coincidence."""
    if not pa.types.is_integer(column.type) or (column[0].as_py() or 0) % 86_400:
        return None
    counts = column.drop_null().to_numpy()
    for unit, day in ("ms", 86_400_000), ("s", 86_400):
        if counts.any() and not (counts % day).any() and -150_000 < counts.min() // day <= counts.max() // day < 80_000:
            return column.cast(pa.timestamp(unit)).cast(pa.timestamp("us"))
    return None


def _compact_days(numbers: Floats, scale: int) -> tuple[str, Days]:
    numbers, ones = np.where(numbers % 1 == 0, numbers, np.nan), np.ones(len(numbers))
    if scale == 10:
        return "yyyyq", _days(numbers // 10, numbers % 10 * 3 - 2, ones)
    if scale == 10_000:
        return "yyyymmdd", _days(numbers // 10_000, numbers // 100 % 100, numbers % 100)
    return "yyyymm" if scale == 100 else "yyyy.mm", _days(numbers // 100, numbers % 100, ones)


def _is_calendar(days: Days, form: str) -> bool:
    if form == "yyyymmdd":
        return len(days) >= 6
    # A run of identifiers stays within one "year", but months go on into the next.
    months = days.astype("datetime64[M]").view(np.int64)
    return len(days) >= 6 and months[0] // 12 < months[-1] // 12 and np.median(np.diff(months)) <= 3


def _numbers(part: str, texts: pa.Array) -> Floats:
    """Each distinct spelling is worked out once, in Python, unless they are seconds, which rarely repeat."""
    if part == "second":
        return np.asarray(pc.if_else(pc.equal(texts, ""), None, texts).cast(pa.float64()))
    encoded = texts.dictionary_encode()
    spellings = [
        text.replace(":", "").ljust(5 * (part == "zone"), "0") if text[-1:].isdigit() else text
        for text in encoded.dictionary.to_pylist()
    ]
    return np.array([float(_WORDS.get(text, text or "nan")) for text in spellings]).take(np.asarray(encoded.indices))


def _days(year: Floats, month: Floats, day: Floats) -> Days:
    is_valid = (year >= 1000) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    months = np.where(is_valid, (year - 1970) * 12 + month - 1, 0).astype(np.int64).view("datetime64[M]")
    days = months.astype("datetime64[D]") + np.where(is_valid, day - 1, 0).astype(np.int64)
    return np.where(is_valid & (days.astype("datetime64[M]") == months), days, np.datetime64("NaT", "D"))


def _with_century(year: Floats) -> Floats:
    """Two-digit years are kept together: 26 to 99 and then 00 to 18 are 1926 to 2018. A full circle has no reading."""
    if not (short := np.unique(year[year < 100])).size:
        return year
    last = short[np.diff(short, append=short[0] + 100).argmax()]
    latest = np.nan if len(short) == 100 else last + (2000 if last < CENTURY_PIVOT else 1900)
    return np.where(year < 100, latest - (last - year) % 100, year)


def _is_daily(days: Days) -> bool:
    return bool((np.busday_count(days[:-1], days[1:]) <= 1).all())


def _is_monthly(days: Days) -> bool:
    """Every date is the same day of its month, or a first business day, and the months differ."""
    months = days.astype("datetime64[M]")
    offsets = (days - months).astype(np.int64)
    gaps = np.diff(months.view(np.int64))
    return bool((np.ptp(offsets) == 0 or offsets.max() <= 3) and gaps.min() >= 1 and np.median(gaps) in (1, 3, 6, 12))
