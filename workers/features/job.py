"""Builds a point-in-time dataset from a recipe."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa

from schemas.datasets import Annotations
from schemas.features import FeaturesRequest, FeaturesResult, TargetSummary
from workers.arrays import Floats, Integers
from workers.context import Context, provenance
from workers.features.blueprint import LABEL_AVAILABLE, TIME, Blueprint, draw_blueprint
from workers.features.calendars import Calendar
from workers.features.columns import SourceColumn, load_columns, origin_of
from workers.features.operations import Workspace
from workers.features.recipe import Series, ancestry
from workers.features.target import Labels, forward_labels
from workers.storage import content_id
from workers.tables.clock import NEVER
from workers.tables.roles import listed

# Part of each dataset's id, so that no table built before a change to this code is taken for one built after it.
_WORKERS = Path(__file__).parents[1]
CODE_ID = content_id(
    *(file.read_bytes() for name in ("features", "tables") for file in sorted(_WORKERS.glob(f"{name}/*.py")))
)


def run(request: FeaturesRequest, context: Context) -> FeaturesResult:
    blueprint = draw_blueprint(request, context.storage)
    grid, target = blueprint.grid, request.target
    columns, undefined = _source_columns(blueprint, context.part(0.1, 0.3))
    table, labels = _key_columns(blueprint), None
    if target and blueprint.outcome:
        first = blueprint.feeds[0].releases
        labels = forward_labels(target, blueprint.outcome, columns, first, grid, context.part(0.3, 0.4))
        table[target.name] = _with_gaps(labels.values)
        table[LABEL_AVAILABLE] = _time_column(labels.available, grid.calendar)
    table |= _stored_columns(blueprint, columns, undefined, context.part(0.4, 0.9))
    notes = [*blueprint.notes, *_notes(blueprint, table, undefined)]
    annotations = Annotations(notes=notes, roles=blueprint.roles, groups=blueprint.groups)
    origin = provenance(blueprint.request)
    # The recipe, its sources and the code settle every cell, and are far quicker to digest.
    dataset_id = content_id(origin.model_dump_json(), CODE_ID)
    dataset = context.storage.save_dataset(pa.table(table), annotations, dataset_id=dataset_id)
    span = grid.calendar.written(grid.calendar.ends[grid.panel.step[grid.rows[[0, -1]]]])
    first_time, last_time = grid.calendar.written_clock.format_all(span)
    return FeaturesResult(
        dataset=dataset.id,
        rows=dataset.rows,
        entities=int(np.count_nonzero(np.bincount(grid.panel.entity[grid.rows]))) if dataset.roles.entity else None,
        calendar=grid.calendar.name,
        first_time=first_time,
        last_time=last_time,
        roles=dataset.roles,
        groups=dataset.groups,
        target=_summary(labels) if labels else None,
        notes=notes,
        provenance=origin,
    )


def _source_columns(blueprint: Blueprint, context: Context) -> tuple[dict[Series, SourceColumn], dict[str, int]]:
    wanted = [*blueprint.stored, *([blueprint.outcome] if blueprint.outcome else [])]
    joined = [series for series in ancestry(wanted) if series.step is None]
    columns: dict[Series, SourceColumn] = {}
    undefined: dict[str, int] = {}
    for index, feed in enumerate(blueprint.feeds):
        part = context.part(index / len(blueprint.feeds), (index + 1) / len(blueprint.feeds))
        loaded, counts = load_columns(feed, joined, blueprint.grid, part)
        columns |= loaded
        undefined |= counts
    return columns, undefined


def _key_columns(blueprint: Blueprint) -> dict[str, pa.Array]:
    grid = blueprint.grid
    keys = {TIME: _time_column(grid.calendar.ends, grid.calendar).take(grid.panel.step[grid.rows])}
    if blueprint.roles.entity:
        keys[blueprint.roles.entity] = pa.array(blueprint.labels.tolist()).take(grid.panel.entity[grid.rows])
    return keys


def _time_column(ticks: Integers, calendar: Calendar) -> pa.Array:
    is_missing = ticks == NEVER
    return pa.array(calendar.written_clock.column(calendar.written(np.where(is_missing, 0, ticks))), mask=is_missing)


def _stored_columns(
    blueprint: Blueprint, columns: Mapping[Series, SourceColumn], undefined: dict[str, int], context: Context
) -> dict[str, pa.Array]:
    grid = blueprint.grid
    workspace = Workspace(grid.shared, grid.panel, grid.present, undefined=undefined)

    def as_known(series: Series) -> Floats:
        column = columns[series]
        return column.when_known.place(column.values, column.aggregate)

    def stored(series: Series) -> pa.Array:
        source, lag = series.unlagged
        cells, ages = (grid.rows, ages_in_panel) if series.is_panel else (steps, steps)
        numbers = workspace.values[source].take(cells - lag, mode="clip")
        numbers[ages < lag] = np.nan
        values, levels = _with_gaps(numbers), columns[origin_of(series)].levels
        return values if levels is None else pa.array(levels, pa.string()).take(values.cast(pa.int64()))

    steps, ages_in_panel = grid.panel.step[grid.rows], grid.panel.age[grid.rows]
    workspace.compute(blueprint.computed, as_known, context.part(0, 0.7))
    arrays = workspace.map(stored, blueprint.stored, context.part(0.7, 1))
    return {series.name: array for series, array in zip(blueprint.stored, arrays, strict=True)}


def _with_gaps(numbers: Floats) -> pa.Array:
    """The numbers without a copy, each NaN a null."""
    is_valid = np.packbits(~np.isnan(numbers), bitorder="little")
    return pa.Array.from_buffers(pa.float64(), len(numbers), [pa.py_buffer(is_valid), pa.py_buffer(numbers)])


def _notes(blueprint: Blueprint, table: Mapping[str, pa.Array], undefined: Mapping[str, int]) -> Iterator[str]:
    grid, target = blueprint.grid, blueprint.roles.target
    if grid.calendar.name in ("trading_day", "observed"):
        yield "Lags, windows and the horizon count the times at which the first source has a row for any entity."
    first = blueprint.feeds[0].releases
    last_step = grid.panel.step[grid.rows[-1]]
    if grid.calendar.step_of(np.array([first.ended.max(), first.next_due()])).tolist() == [last_step, last_step]:
        yield "The first source stops before the last period ends. That period has a row, but enters no target."
    if undefined:
        yield (
            f"{sum(undefined.values()):,} cells of {listed(sorted(undefined))} are left empty because they divide by "
            "zero, or take the log or the growth of a value that is not positive."
        )
    if empty := [name for name, column in table.items() if column.null_count == len(column)]:
        yield f"These columns have no value in any row: {listed(empty)}."
    if target and table[target].null_count:
        yield f"{table[target].null_count:,} rows have no target, since the data does not show their outcome."


def _summary(labels: Labels) -> TargetSummary:
    values = labels.values[~np.isnan(labels.values)]
    return TargetSummary(rows=len(values), mean=values.mean())
