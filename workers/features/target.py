"""The forward target, and when it becomes known.

Features see a value when it is published. A target instead takes it in the period that it describes, and reports the
publication as its label time. So a late release delays the label and never moves the outcome.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from schemas.features import Change, CrossSection, Exponential, Lags, Target, Trailing, TransformCodes
from schemas.problems import InvalidInput
from workers.arrays import Floats, Integers
from workers.context import Context
from workers.features.blueprint import already_known
from workers.features.columns import SourceColumn, origin_of
from workers.features.grid import Grid
from workers.features.joins import Placement
from workers.features.layout import Layout
from workers.features.operations import COMBINATIONS, Workspace
from workers.features.recipe import Series, ancestry
from workers.features.releases import Releases
from workers.features.windows import trailing
from workers.tables.clock import NEVER
from workers.tables.roles import require_name

_CHANGES = {"change": "difference", "return": "return", "log_return": "log_difference"}


@dataclass(frozen=True)
class Labels:
    """One of each for every stored row."""

    values: Floats
    available: Integers
    """NEVER where there is no value."""


def forward_labels(
    target: Target,
    outcome: Series,
    columns: Mapping[Series, SourceColumn],
    first: Releases,
    grid: Grid,
    context: Context,
) -> Labels:
    origins = {series: columns[series] for series in ancestry([outcome]) if series.step is None}
    placed = {s: Placement.when_ended(column.source, grid.calendar, grid.layout(s)) for s, column in origins.items()}
    workspace = Workspace(grid.shared, grid.panel)
    if _is_pooled(outcome):
        workspace.members = grid.panel.by_step(np.unique(Placement.when_ended(first, grid.calendar, grid.panel).cells))
    workspace.compute([outcome], lambda s: placed[s].place(origins[s].values, origins[s].aggregate), context)
    layout, levels = grid.layout(outcome), origins[origin_of(outcome)].levels
    with np.errstate(all="ignore"):
        realised = _realised(target, workspace.values[outcome], layout, levels)
    ticks, latest = _last_publication(target, outcome, origins, placed, grid)
    values, position = (grid.on_panel(layout.later(x, target.horizon), outcome)[grid.rows] for x in (realised, latest))
    has_label = np.isfinite(values) & ~np.isnan(position)
    steps = grid.panel.step[grid.rows[has_label]]
    available = np.full(len(values), NEVER)
    available[has_label] = np.maximum(
        ticks[position[has_label].astype(int)], grid.calendar.ends[steps + target.horizon]
    )
    _check(target, available[has_label], grid.calendar.ends[steps])
    return Labels(np.where(available == NEVER, np.nan, values), available)


def _realised(target: Target, values: Floats, layout: Layout, levels: list[str] | None) -> Floats:
    """The outcome of the horizon that ends at each cell."""
    horizon = target.horizon
    if target.type in _CHANGES:
        values = COMBINATIONS[_CHANGES[target.type]](values, layout.earlier(values, horizon))
    elif target.type == "sum" or target.type == "compound":
        values = trailing(values, layout, target.type, window=horizon, least=horizon)
    values = _judged(target, np.where(np.isinf(values), np.nan, values), levels)
    # A window that is cut short gives no label even if it holds an event, or the last labels could only be ones.
    return trailing(values, layout, "max", window=horizon, least=horizon) if target.type == "any_event" else values


def _judged(target: Target, values: Floats, levels: list[str] | None) -> Floats:
    if target.equals is not None and levels is not None:
        require_name(target.equals, levels, pointer="/target/equals", what="label")
        happened = values == levels.index(target.equals)
    elif target.above is not None:
        happened = values > target.above
    elif target.below is not None:
        happened = values < target.below
    elif target.type in ("event", "any_event") and not np.isin(values[~np.isnan(values)], (0, 1)).all():
        raise InvalidInput(
            f"`{target.column}` holds more than 0 and 1. Say what the event is with `above` or `below`.",
            pointer="/target",
        )
    else:
        return values
    return np.where(np.isnan(values), np.nan, happened)


def _last_publication(
    target: Target,
    outcome: Series,
    origins: Mapping[Series, SourceColumn],
    placed: Mapping[Series, Placement],
    grid: Grid,
) -> tuple[Integers, Floats]:
    """Sorted ticks, and for each cell the position among them of the last release that its outcome may rest on."""
    ticks = np.unique(np.concatenate([pd.unique(column.known) for column in origins.values()]))
    layout = grid.layout(outcome)
    is_pooled = _is_pooled(outcome)
    own_reach = {"value": 0, "event": 0}.get(target.type, target.horizon)
    window = min(_reach(outcome, len(grid.calendar)) + own_reach + 1, len(grid.calendar))
    latest = np.full(len(layout), np.nan)
    for series, column in origins.items():
        order = np.where(np.isnan(column.values), np.nan, np.searchsorted(ticks, column.known))
        cells, own = placed[series].place(order, "max" if placed[series].shares_cells else "last"), grid.layout(series)
        if is_pooled:
            pooled = np.full(len(grid.shared), np.nan)
            np.fmax.at(pooled, own.step, cells)
            cells, own = pooled, grid.shared
        cells = trailing(cells, own, "max", window=window, least=1)
        latest = np.fmax(latest, cells if own is layout else cells[layout.step])
    return ticks, latest


def _is_pooled(outcome: Series) -> bool:
    """A cross-section rests on every entity's releases."""
    return any(isinstance(series.step, CrossSection) for series in ancestry([outcome]))


def _reach(outcome: Series, history: int) -> int:
    """How many steps back the values lie that a cell of the series is made from."""
    reach: dict[Series, int] = {}
    for series in ancestry([outcome]):
        match step := series.step:
            case Lags():
                own = series.setting
            case Change():
                own = step.periods
            case Trailing():
                own = (step.window or history) - 1
            case Exponential():
                own = history
            case _:
                own = 2 * isinstance(step, TransformCodes)
        reach[series] = own + max((reach[source] for source in series.inputs), default=0)
    return reach[outcome]


def _check(target: Target, available: Integers, origin: Integers) -> None:
    if not (available != NEVER).any():
        raise InvalidInput(
            f"No row has a target: `{target.column}` has no {target.type} {target.horizon} periods after any of them. "
            "Check the `horizon`, and that the sources' dates overlap.",
            pointer="/target",
        )
    if (available <= origin).any():
        raise already_known(target.column)
