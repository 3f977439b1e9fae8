"""From a request to a study that is ready to run. The plan and the job both start here."""

from dataclasses import dataclass, replace

import numpy as np

from schemas.datasets import Dataset
from schemas.estimators import Logistic, Ridge
from schemas.problems import InvalidInput
from schemas.selection import SelectionOptions
from workers.arrays import Integers
from workers.selection.admission import fold_flaw, require_fitting, require_roles, require_sound_rows, require_usable
from workers.selection.defaults import level_counts, resolve_data, with_search
from workers.selection.study import Study
from workers.selection.units import Units
from workers.storage import Storage
from workers.tables.clock import NEVER
from workers.tables.folds import final_fold, holdout_start, make_folds
from workers.tables.observations import Observations, load_observations
from workers.tables.roles import listed

# Up to this many cells, a plan reads the features too, and so refuses a bad cell at submission.
QUICK_CELLS = 10**6

# The share of the dates before the first counted fold. With a half, the luck test finds a weak driver far less often.
LEAD_IN = 1 / 3


@dataclass(frozen=True)
class Setup:
    request: SelectionOptions
    """With the defaults of the data, the model, the metric, the holdout and the search filled in."""
    dataset: Dataset
    study: Study
    frozen_at: int
    """The holdout's start, or NEVER."""
    notes: list[str]


def prepare(request: SelectionOptions, storage: Storage, *, with_features: bool = True) -> Setup:
    dataset = storage.dataset(request.data.dataset_id)
    data, notes = resolve_data(request.data, dataset, storage)
    require_roles(data)
    is_small = dataset.rows * len(data.features or []) <= QUICK_CELLS
    table = load_observations(data, storage, with_features=with_features or is_small)
    setup = prepare_table(request, table, storage)
    return replace(setup, notes=notes + setup.notes)


def prepare_table(request: SelectionOptions, table: Observations, storage: Storage) -> Setup:
    """The same from all of a dataset's rows, loaded under `resolve_data`'s roles. They need not hold the features."""
    require_sound_rows(table)
    labelled = np.flatnonzero(~np.isnan(table.target))
    rows, dataset = (
        table if len(labelled) == len(table) else table.take(labelled),
        storage.dataset(table.data.dataset_id),
    )
    model = request.model or (Logistic(type="logistic") if rows.is_binary else Ridge(type="ridge"))
    metric = request.metric or ("brier" if rows.is_binary else "mse")
    require_fitting(model, metric, rows)
    frozen_at = holdout_start(rows.timeline, request.holdout)
    study = Study(
        rows=rows,
        folds=make_folds(rows.timeline, request.validation, frozen_at=frozen_at, lead_in=LEAD_IN),
        final=final_fold(rows.timeline, request.validation, frozen_at=frozen_at),
        model=model,
        metric=metric,
        search=request.search,
        units=Units([], [], {}),
        widths=_widths(table.data.features or [], dataset, storage),
        seed=request.seed,
    )
    require_usable(rows, study.folds, metric, name="Fold", pointer="/validation/folds")
    _require_final(study, frozen_at)
    study = with_search(study, request.search, dataset, pointer="/search")
    notes = _row_notes(study, frozen_at, unlabelled=len(table) - len(rows)) + _choice_notes(request, study)
    return Setup(_filled(request, study), dataset, study, frozen_at, notes)


def _widths(features: list[str], dataset: Dataset, storage: Storage) -> Integers:
    levels, gaps = level_counts(features, dataset, storage), {one.name: one.missing > 0 for one in dataset.columns}
    return np.array([levels[name] + gaps[name] if name in levels else 1 for name in features])


def _require_final(study: Study, frozen_at: int) -> None:
    timeline = study.rows.timeline
    if frozen_at != NEVER and not len(study.final.validation):
        raise InvalidInput(
            f"The holdout is empty: the last target is at {timeline.clock.format(timeline.origin[-1])}. "
            "Start it earlier, or set `holdout` to null.",
            pointer="/holdout/start",
        )
    if (flaw := fold_flaw(study.rows, study.final)) is not None:
        raise InvalidInput(f"The frozen model {flaw}. Move the holdout or lengthen `train_window`.", pointer="/holdout")


def _filled(request: SelectionOptions, study: Study) -> SelectionOptions:
    rows, holdout = study.rows, request.holdout
    if holdout is not None and holdout.start is None:
        holdout = holdout.model_copy(update={"start": rows.timeline.clock.format(study.final.start)})
    data = rows.data.model_copy(update={"positive": rows.positive})
    settled = {"data": data, "model": study.model, "metric": study.metric, "holdout": holdout, "search": study.search}
    return request.model_copy(update=settled)


def _row_notes(study: Study, frozen_at: int, *, unlabelled: int) -> list[str]:
    rows, timeline = study.rows, study.rows.timeline
    in_folds = sum(int(np.diff(np.searchsorted(timeline.origin, [fold.start, fold.end]))[0]) for fold in study.folds)
    counts = {
        "Rows left out because they have no target": unlabelled,
        "Rows that no fold trains on, because the table does not show when their labels arrive": int(
            np.sum((timeline.label_available == NEVER) & (timeline.origin < frozen_at))
        ),
        "Validation rows left out because their labels arrive after the holdout starts": in_folds
        - len(study.validation_rows),
        "Rows with a weight of 0": int(np.sum(rows.weight == 0)),
    }
    return [f"{what}: {count:,}." for what, count in counts.items() if count] + _gap_notes(rows)


def _gap_notes(rows: Observations) -> list[str]:
    gaps = dict(zip(rows.features.names, np.isnan(rows.features.values).sum(axis=1).tolist(), strict=True))
    notes = []
    for is_text, treatment in ((False, "take their column's training mean"), (True, "count as a level of their own")):
        if names := [name for name, count in gaps.items() if count and (name in rows.features.levels) == is_text]:
            notes.append(f"Empty cells that {treatment}: {sum(gaps[name] for name in names):,}, in {listed(names)}.")
    return notes


def _choice_notes(request: SelectionOptions, study: Study) -> list[str]:
    search, start = study.search, study.rows.timeline.clock.format(study.final.start)
    defaults = {
        f"the model `{study.model.type}`": request.model is None,
        f"the metric `{study.metric}`": request.metric is None,
        f"a holdout from {start}": request.holdout is not None and request.holdout.start is None,
        f"the search method `{search.method}`": request.search.method is None,
        f"subsets up to size {search.max_size}": request.search.max_size is None,
    }
    chosen = [what for what, is_default in defaults.items() if is_default]
    notes = [f"Chosen by default: {', '.join(chosen)}."] if chosen else []
    if study.rows.is_binary and study.model.type in ("ridge", "lasso"):
        notes.append(f"`{study.model.type}` fits the events as 0 and 1, so its predictions can leave that range.")
    return notes
