"""Checks a recipe at submission, and sizes its work."""

from schemas.features import FeaturesRequest
from schemas.plans import Plan
from workers.features.blueprint import Blueprint, draw_blueprint
from workers.features.layout import require_room
from workers.features.recipe import ancestry
from workers.storage import Storage

SECONDS_PER_CELL = 2e-8
SECONDS_PER_KEY = 5e-7
SECONDS_PER_COLUMN = 2e-4


def plan(request: FeaturesRequest, storage: Storage) -> Plan:
    blueprint = draw_blueprint(request, storage)
    cells = count_cells(blueprint)
    require_room(cells)
    keys = sum(len(feed.releases.position) for feed in blueprint.feeds)
    return Plan(
        rows=len(blueprint.grid.rows),
        features=len(blueprint.roles.features or []),
        estimated_seconds=cells * SECONDS_PER_CELL
        + keys * SECONDS_PER_KEY
        + len(blueprint.stored) * SECONDS_PER_COLUMN,
        notes=blueprint.notes,
        request=blueprint.request.model_dump(mode="json"),
    )


def count_cells(blueprint: Blueprint) -> int:
    """The cells that are held at once: the sources' own, the computed ones, and the stored ones."""
    grid, stored = blueprint.grid, blueprint.stored
    computed = ancestry([*blueprint.computed, *([blueprint.outcome] if blueprint.outcome else [])])
    cells = sum(len(grid.layout(series)) for series in computed)
    cells += len(grid.rows) * len(stored)
    for feed in blueprint.feeds:
        own = [series for joined in computed if joined.step is None and (series := feed.own_series(joined))]
        cells += len(feed.releases.position) * len(ancestry(own))
    return cells
