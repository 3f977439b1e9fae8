"""The sources' values, with their own steps applied, ready to be put on the calendar."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from schemas.features import Aggregate
from workers.arrays import Floats, Integers
from workers.context import Context
from workers.features.blueprint import Feed
from workers.features.grid import Grid
from workers.features.joins import Placement
from workers.features.layout import Layout, require_room
from workers.features.operations import Workspace
from workers.features.recipe import Series, ancestry
from workers.features.releases import Releases


@dataclass(frozen=True)
class SourceColumn:
    source: Releases
    values: Floats
    """One for each of the source's rows."""
    levels: list[str] | None
    """The labels of a text column, whose values are positions among them."""
    aggregate: Aggregate
    known: Integers
    when_known: Placement


def load_columns(
    feed: Feed, joined: Sequence[Series], grid: Grid, context: Context
) -> tuple[dict[Series, SourceColumn], dict[str, int]]:
    """Those of the `joined` series that come from this source, and its steps' counts of undefined cells."""
    own = {series: found for series in joined if (found := feed.own_series(series))}
    if not own:
        return {}, {}
    source, needed = feed.releases, ancestry(own.values())
    values, levels = _read(feed, [series for series in needed if series.step is None], context)
    undefined = _run_steps(source, [series for series in own.values() if series.step], values, context)
    layout = grid.layout(next(iter(own)))
    delays = {series: feed.delays_of(series) for series in own.values()}
    known = {each: source.known(each) for each in set(delays.values())}
    placements = {each: Placement.when_known(source, ticks, grid.calendar, layout) for each, ticks in known.items()}
    columns = {
        name: SourceColumn(
            source=source,
            values=values[series],
            levels=levels[origin_of(series)],
            aggregate=feed.aggregates.get(series.name, "last"),
            known=known[delays[series]],
            when_known=placements[delays[series]],
        )
        for name, series in own.items()
    }
    return columns, {source.spec.prefix + name: count for name, count in undefined.items()}


def origin_of(series: Series) -> Series:
    """The column that a series was first made from. Text keeps that column's labels."""
    while series.inputs:
        series = series.inputs[0]
    return series


def _read(
    feed: Feed, columns: Sequence[Series], context: Context
) -> tuple[dict[Series, Floats], dict[Series, list[str] | None]]:
    shape = feed.table.shape
    members = [member for series in columns for member in shape.members[series.name] if member]
    frame = context.storage.read_frame(feed.releases.spec.dataset, members)
    values, levels = {}, {}
    for series in columns:
        stacked, levels[series] = shape.stacked(frame, series.name, pointer=feed.table.pointer)
        values[series] = stacked[feed.releases.position]
    return values, levels


def _run_steps(
    source: Releases, wanted: Sequence[Series], values: dict[Series, Floats], context: Context
) -> dict[str, int]:
    """Adds the `wanted` series to `values`.

    They are computed on each period's first release, unless it came out after a later period's. What is left came
    out in the order of its periods, so a value that looks back in time is known as soon as its own row is.
    """
    if not wanted:
        return {}
    rows = np.flatnonzero(source.is_newest & source.is_first_release)
    entity, step = source.entity[rows], source.calendar.step_of(source.ended[rows])
    layout = Layout.covering(entity, step, entities=int(entity.max()) + 1)
    require_room(len(layout) * len(ancestry(wanted)))
    cells = layout.cell_of(entity, step)
    # When a fiscal year moves, two of its quarters can end in one quarter of the calendar.
    is_first = np.diff(cells, prepend=-1) > 0
    rows, cells = rows[is_first], cells[is_first]
    placement = Placement(len(layout), rows, cells, cells, is_first[is_first])
    workspace = Workspace(layout, layout)
    workspace.compute(wanted, lambda series: placement.place(values[series]), context)
    for series in wanted:
        values[series] = np.full(len(source.position), np.nan)
        values[series][rows] = workspace.values.pop(series)[cells]
    return workspace.undefined
