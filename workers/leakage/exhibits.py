"""The plots and sample rows that go with a finding."""

from collections.abc import Mapping, Sequence
from typing import TypedDict, TypeVar

import numpy as np
from numpy.typing import NDArray

from schemas.leakage import Plot, Sample, Trace
from workers.arrays import Floats, Positions
from workers.tables.clock import NEVER
from workers.tables.observations import Observations

MAX_POINTS = 200
MAX_SAMPLES = 5
WINDOW_ROWS = 60

Number = TypeVar("Number", np.int64, np.float64)
Cell = int | float | str | None


class Extent(TypedDict):
    rows: int
    first: int | str | None


def thinned(rows: NDArray[Number], most: int = MAX_POINTS) -> NDArray[Number]:
    """At most `most` of the rows, evenly spread."""
    return rows if len(rows) <= most else rows[np.arange(most) * (len(rows) - 1) // (most - 1)]


def extent(table: Observations, rows: Positions) -> Extent:
    """How many rows show a finding, and since when."""
    return {"rows": len(rows), "first": instant(table, int(table.timeline.origin[rows].min()))}


def instant(table: Observations, tick: int) -> int | str | None:
    return table.timeline.clock.format(tick) if table.data.time is not None and tick != NEVER else None


def sample(table: Observations, row: int, values: Mapping[str, Cell]) -> Sample:
    entity = str(table.entity_labels[table.entity[row]]) if table.data.entity else None
    return Sample(time=instant(table, table.timeline.origin[row]), entity=entity, values=dict(values))


def scatter(x_title: str, x: Floats, y_title: str, y: Floats) -> Plot:
    rows = thinned(np.flatnonzero(np.isfinite(x) & np.isfinite(y)))
    trace = Trace(name=y_title, x=x[rows].tolist(), y=y[rows].tolist())
    return Plot(mark="point", x_type="number", x_title=x_title, y_title=y_title, traces=[trace])


def bars(
    x_title: str, labels: Sequence[int | str], y_title: str, heights: Mapping[str, Sequence[float | None]]
) -> Plot:
    traces = [Trace(name=name, x=list(labels), y=list(values)) for name, values in heights.items()]
    x_type = "text" if isinstance(labels[0], str) else "number"
    return Plot.model_validate(
        {"mark": "bar", "x_type": x_type, "x_title": x_title, "y_title": y_title, "traces": traces}
    )


def over_time(table: Observations, rows: Positions, y_title: str, lines: Mapping[str, Floats]) -> Plot:
    """`lines` hold one value for each of `rows`, which are in time order."""
    shown = thinned(np.arange(len(rows)))
    clock = table.timeline.clock
    times: list[int | float | str] = list(clock.format_all(table.timeline.origin[rows[shown]]))
    return Plot(
        mark="line",
        x_type="date" if clock.is_calendar else "number",
        x_title=table.data.time or "row",
        y_title=y_title,
        traces=[Trace(name=name, x=times, y=values[shown].tolist()) for name, values in lines.items()],
    )


def close_up(table: Observations, row: int, name: str, values: Floats) -> Plot:
    """A feature around one row, within that row's entity."""
    own = np.flatnonzero(table.entity == table.entity[row])
    start = max(int(np.searchsorted(own, row)) - WINDOW_ROWS // 4, 0)
    rows = own[start : start + WINDOW_ROWS]
    return over_time(table, rows, name, {name: values[rows]})


def rows_over_time(table: Observations, rows: Positions) -> Plot:
    """The running count of the rows that show a finding."""
    ordered = rows[np.argsort(table.timeline.origin[rows], kind="stable")]
    return over_time(table, ordered, "rows so far", {"rows at fault": np.arange(1.0, len(rows) + 1)})
