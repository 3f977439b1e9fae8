"""A source's rows: which entity and period each describes, and when it came out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from schemas.datasets import Dataset
from schemas.features import Period, Source
from schemas.problems import InvalidInput
from workers.arrays import Integers, Mask, Positions
from workers.features.periods import (
    Stamps,
    day_of_month,
    detect_period,
    duration_of,
    is_coarser,
    period_ends,
    slowest_period,
    spans_several,
)
from workers.features.releases import Releases
from workers.features.shapes import Shape, shape_of, with_keys
from workers.storage import Storage
from workers.tables.clock import Clock

# A quarterly column in a monthly file is empty in two rows of three.
SPARSE_SHARE = 0.6


@dataclass(frozen=True)
class SourceTable:
    """A source as far as it can be read without looking at the others."""

    spec: Source
    pointer: str
    dataset: Dataset
    shape: Shape
    keys: pd.DataFrame
    """Its time, entity and publication columns, and the columns whose gaps matter."""

    @classmethod
    def open(cls, source: Source, storage: Storage, *, pointer: str) -> "SourceTable":
        dataset = storage.dataset(source.dataset)
        source = with_keys(source, dataset, pointer=pointer)
        shape = shape_of(source, dataset, pointer=pointer)
        missing = {column.name: column.missing for column in dataset.columns}
        members = [name for block in _block_members(shape) for name in block]
        has_full_column = not source.wide and any(missing[name] == 0 for name in members)
        gappy = [name for name in members if missing[name] > has_full_column * SPARSE_SHARE * dataset.rows]
        names = [source.time, source.published, None if source.wide else source.entity, *gappy]
        return cls(source, pointer, dataset, shape, storage.read_frame(source.dataset, [n for n in names if n]))

    @property
    def time(self) -> pd.Series:
        return self.keys[str(self.spec.time)]

    def time_columns(self) -> list[pd.Series]:
        return [self.time, *([self.keys[self.spec.published]] if self.spec.published else [])]


def common_clock(tables: Sequence[SourceTable]) -> Clock:
    """Dates with no zone are read in the first zone that any source has."""
    clocks = [Clock.of(column, pointer=table.pointer) for table in tables for column in table.time_columns()]
    if not any(clock.is_calendar for clock in clocks) and tables[0].spec.period != "year":
        return Clock(is_calendar=False)
    return Clock(is_calendar=True, zone=next((clock.zone for clock in clocks if clock.zone), None))


def entity_labels(table: SourceTable) -> pd.Index:
    if table.spec.wide or table.spec.entity is None:
        return pd.Index(table.shape.blocks)
    labels: pd.Index = pd.Index(table.keys[table.spec.entity].dropna().unique()).sort_values()
    return labels


def read_releases(table: SourceTable, clock: Clock, labels: pd.Index, *, is_first: bool) -> tuple[Releases, list[str]]:
    """The rows that can be used, and notes on the others. `labels` are the first source's entities."""
    entity = _entity_codes(table, labels)
    position, notes = _usable_rows(table, entity)
    times = _times(table, clock)[position % len(table.keys)]
    order = np.lexsort((times.view(np.int64), entity[position]))
    position, times = position[order], times[order]
    rows, entity = position % len(table.keys), entity[position]
    period = table.spec.period or (detect_period(times, entity) if clock.is_calendar else "instant")
    if table.spec.period is None and clock.is_calendar:
        _refuse_slower_series(table, period, times, entity, position)
        _refuse_longer_periods(table, period, times, entity)
    if period == "instant":
        ended = clock.ticks(table.time, pointer=f"{table.pointer}/time")[rows]
    else:
        ended = period_ends(times, period, clock)
    released = ended if table.spec.published is None else _publication_ticks(table, clock, rows)
    spec = _with_defaults(table, period, clock, is_first=is_first)
    if spec.published is not None:
        order = np.lexsort((ended, released, entity))
        position, entity, ended, released = position[order], entity[order], ended[order], released[order]
    releases = Releases(spec, table.pointer, clock, position, entity, ended, released)
    _refuse_repeats(table, releases, labels)
    return releases, [*table.shape.notes, *notes]


def _block_members(shape: Shape) -> list[list[str]]:
    """The columns that show whether a row holds an observation. A remark such as "no value" does not."""
    columns = [members for name, members in shape.members.items() if name not in shape.text]
    return [[name for name in block if name] for block in zip(*(columns or shape.members.values()), strict=True)]


def _entity_codes(table: SourceTable, labels: pd.Index) -> Integers:
    """Each stacked row's position in `labels`, or -1."""
    if table.spec.entity is None:
        return np.zeros(len(table.keys), dtype=np.int64)
    if table.spec.wide:
        codes, own = np.repeat(np.arange(len(table.shape.blocks)), len(table.keys)), table.shape.blocks
    else:
        codes, distinct = pd.factorize(table.keys[table.spec.entity])
        own = list(distinct)
    code_of = {spelling: code for code, spelling in enumerate(_spellings(labels))}
    return np.array([*(code_of.get(spelling, -1) for spelling in _spellings(own)), -1])[codes]


def _spellings(labels: Iterable[object]) -> list[str]:
    """One file may hold an identifier as 10107, another as 10107.0 or as a column's name."""
    return [str(int(label) if isinstance(label, float) and label.is_integer() else label) for label in labels]


def _usable_rows(table: SourceTable, entity: Integers) -> tuple[Positions, list[str]]:
    is_dated = np.logical_and.reduce([column.notna().to_numpy() for column in table.time_columns()])
    reasons = {
        "have no time": ~np.tile(is_dated, len(table.shape.blocks)),
        "belong to no entity of the first source": entity < 0,
        "hold no value": ~np.concatenate([_has_value(table, block) for block in _block_members(table.shape)]),
    }
    notes = [f"{rows.sum():,} rows {reason} and are left out" for reason, rows in reasons.items() if rows.any()]
    if not (position := np.flatnonzero(~np.logical_or.reduce(list(reasons.values())))).size:
        raise InvalidInput(f"This source has no row to use: {'; '.join(notes)}.", pointer=table.pointer)
    return position, notes


def _has_value(table: SourceTable, names: list[str]) -> Mask:
    if any(name not in table.keys for name in names):
        return np.ones(len(table.keys), dtype=bool)
    return np.asarray(table.keys[names].notna().to_numpy(dtype=bool).any(axis=1))


def _times(table: SourceTable, clock: Clock) -> Stamps:
    """Wall times, as written. For a clock of whole numbers, those numbers."""
    time, period, pointer = table.time, table.spec.period, f"{table.pointer}/period"
    if time.dtype.kind == "M":
        return np.asarray(time.dt.tz_localize(None), dtype="datetime64[us]")
    numbers = time.fillna(1970).to_numpy(np.int64)
    if not clock.is_calendar and period in (None, "instant"):
        return numbers.view("datetime64[us]")
    if period == "year" and numbers.min() >= 1000 and numbers.max() <= 9000:
        return (numbers - 1970).view("datetime64[Y]").astype("datetime64[us]")
    raise InvalidInput(
        f"`{time.name}` holds whole numbers, which cannot be placed among dates. If they are years, set `period` to "
        '"year"; otherwise give every source whole numbers and no `period`.',
        pointer=pointer,
    )


def _publication_ticks(table: SourceTable, clock: Clock, rows: Positions) -> Integers:
    """A release with no time of day counts from the end of its day."""
    column, pointer = table.keys[str(table.spec.published)].iloc[rows], f"{table.pointer}/published"
    if column.dtype.kind != "M":
        return clock.ticks(column, pointer=pointer)
    stamps = column.dt.tz_localize(None).to_numpy("datetime64[us]")
    is_date, day_end = stamps == stamps.astype("datetime64[D]"), period_ends(stamps, "day", clock)
    return day_end if is_date.all() else np.where(is_date, day_end, clock.ticks(column, pointer=pointer))


def _with_defaults(table: SourceTable, period: Period, clock: Clock, *, is_first: bool) -> Source:
    spec, is_slow = table.spec, is_coarser(period, "day")
    if is_slow and spec.delay is None and spec.published is None and table.dataset.roles.time is None:
        raise InvalidInput(
            f"Each row of this source covers a {period}, and such figures often come out well after the {period} ends. "
            'Give that `delay`: 0 for market prices, "P1M" for most monthly statistics, "P3M" for company accounts. '
            'Or name a `published` column, or set `period` to "day" if each date is the day its values were known.',
            pointer=f"{table.pointer}/delay",
        )
    max_age: int | str = 0
    if is_slow and (spec.published or not is_first):
        # Release dates wander, so one release may follow another by more than a period.
        max_age = duration_of(2 if spec.published else 1, period)
    elif clock.is_calendar and not is_first:
        max_age = "P1W"
    defaults = {"period": period, "delay": 0, "max_age": max_age}
    return spec.model_copy(update={name: value for name, value in defaults.items() if getattr(spec, name) is None})


def _refuse_slower_series(
    table: SourceTable, period: Period, times: Stamps, entity: Integers, position: Positions
) -> None:
    """FRED puts a quarterly series into a monthly file on each quarter's first day, months before it is known."""
    codes, distinct = pd.factorize(times)
    is_first_day = (day_of_month(distinct) == 1)[codes]
    # The columns with no gaps that matter share their dates, so one stands for all.
    kinds = {
        tuple(m if m in table.keys else m and "*" for m in members): n for n, members in table.shape.members.items()
    }
    for name in (name for name in kinds.values() if name not in table.shape.text):
        filled = np.concatenate([_has_value(table, [m] if m else []) for m in table.shape.members[name]])[position]
        owner = entity[filled]
        is_suspect = (np.bincount(owner) >= 3) & (np.bincount(owner, ~is_first_day[filled]) == 0)
        if is_coarser(own := slowest_period(times[filled][is_suspect[owner]], owner[is_suspect[owner]]), period):
            raise InvalidInput(
                f"`{name}`{', for some entities,' * bool(table.spec.entity)} has one value a {own}, dated by its first "
                f"day, among rows that each cover a {period}. Take such series as a source of their own, with "
                f'`columns`; or set `period` to "{period}" if each value does cover only that.',
                pointer=f"{table.pointer}/columns",
            )


def _refuse_longer_periods(table: SourceTable, period: Period, times: Stamps, entity: Integers) -> None:
    """A half-year that is dated January 1 would otherwise count as over in March."""
    if table.spec.published is None and spans_several(period, times, entity):
        raise InvalidInput(
            f"This source's dates are first days two or more {period}s apart, so a row may cover more than its "
            f'{period}. Set `period` to "{period}", and make `delay` count from that {period}\'s end.',
            pointer=f"{table.pointer}/period",
        )


def _refuse_repeats(table: SourceTable, releases: Releases, labels: pd.Index) -> None:
    same = (np.diff(releases.entity) == 0) & (np.diff(releases.ended) == 0) & (np.diff(releases.released) == 0)
    if not (repeats := np.flatnonzero(same)).size:
        return
    first, second = table.time.iloc[releases.position[repeats[0] : repeats[0] + 2] % len(table.keys)]
    owner = f" of `{labels[releases.entity[repeats[0]]]}`" if table.spec.entity else ""
    if first != second:
        cure = f"lie in the same {releases.spec.period}. Remove one, or set a shorter `period`"
    else:
        cure = "repeat one time. Remove one, or name the source's `entity` or `published` column"
    times = " and ".join(dict.fromkeys(str(time).removesuffix(" 00:00:00") for time in (first, second)))
    raise InvalidInput(f"Two rows{owner}, at {times}, {cure}.", pointer=table.pointer)
