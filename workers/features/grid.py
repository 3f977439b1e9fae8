"""The cells that a features job computes, and which of them become rows."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from schemas.problems import InvalidInput
from workers.arrays import Floats, Integers, Mask, Positions
from workers.features.calendars import Calendar
from workers.features.layout import Layout, require_dense, require_room
from workers.features.recipe import Series
from workers.features.releases import Releases

# A layout keeps a few arrays of its own, each the size of a column.
LAYOUT_COLUMNS = 8


@dataclass(frozen=True)
class Grid:
    calendar: Calendar
    shared: Layout
    """For a series that is the same for all entities."""
    panel: Layout
    """The same as `shared` where there are no entities."""
    present: Positions
    """The panel's cells at which the first source has a row in force, by time and then entity."""
    rows: Positions
    """Those of them that are stored."""

    @classmethod
    def around(
        cls,
        calendar: Calendar,
        first: Releases,
        panels: Sequence[tuple[Releases, Collection[int | str]]],
        *,
        entities: int,
        start: int | str | None,
        end: int | str | None,
    ) -> "Grid":
        shared = Layout.single(len(calendar))
        panel = _panel_layout(calendar, panels, entities) if panels else shared
        require_dense(cells=len(panel), rows=sum(len(source.ended) for source, _ in panels) or len(first.ended))
        require_room(len(panel) * LAYOUT_COLUMNS)
        present = panel.by_step(np.flatnonzero(_presence(first, calendar, panel)))
        rows = present[_is_wanted(calendar, start, end)[panel.step[present]]]
        if not rows.size:
            raise InvalidInput(
                "The first source has no row that is known at any time from `start` to `end`. "
                "Check those two and its `delay`.",
                pointer="/start" if start is not None else "/end" if end is not None else "/sources/0",
            )
        return cls(calendar, shared, panel, present, rows)

    def layout(self, series: Series) -> Layout:
        return self.panel if series.is_panel else self.shared

    def on_panel(self, values: Floats, series: Series) -> Floats:
        return values if self.layout(series) is self.panel else values[self.panel.step]


def _panel_layout(calendar: Calendar, panels: Sequence[tuple[Releases, Collection[int | str]]], count: int) -> Layout:
    """From the first step that any source describes for an entity to the last at which a row of it is in force."""
    entities: list[Integers] = []
    steps: list[Integers] = []
    for source, delays in panels:
        starts = np.flatnonzero(np.diff(source.entity, prepend=-1))
        earliest = np.minimum.reduceat(np.minimum(source.ended, source.released), starts)
        latest = np.maximum.reduceat(np.maximum(source.ended, source.released), starts)
        steps += [calendar.step_of(earliest)]
        steps += [
            source.in_force(source.after(latest, d, "delay"), calendar)[1] for d in {*delays, source.spec.delay or 0}
        ]
        entities += [source.entity[starts]] * (len(steps) - len(entities))
    return Layout.covering(np.concatenate(entities), np.concatenate(steps).clip(0, len(calendar) - 1), entities=count)


def _presence(first: Releases, calendar: Calendar, panel: Layout) -> Mask:
    since, until = first.in_force(first.known([first.spec.delay or 0]), calendar)
    last = min(int(since.max()), len(calendar) - 1)
    rows = first.is_newest & (since <= last) & (until >= 0)
    opened = np.bincount(panel.cell_of(first.entity[rows], since[rows].clip(0)), minlength=len(panel) + 1)
    closed = np.bincount(panel.cell_of(first.entity[rows], until[rows].clip(max=last)) + 1, minlength=len(panel) + 1)
    return np.cumsum(opened - closed)[:-1] > 0


def _is_wanted(calendar: Calendar, start: int | str | None, end: int | str | None) -> Mask:
    times, wanted = calendar.written(calendar.ends), np.ones(len(calendar), dtype=bool)
    if start is not None:
        wanted &= times >= calendar.written_clock.parse(start, pointer="/start")
    if end is not None:
        wanted &= times < calendar.written_clock.parse(end, pointer="/end")
    return wanted
