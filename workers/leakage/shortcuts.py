"""The shortcuts that a caller's own study took, as changes to an honest selection's folds."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from schemas.leakage import Shortcut
from workers.selection.setup import Setup
from workers.selection.study import Study
from workers.tables.folds import Fold, final_fold, make_fold


def with_shortcuts(setup: Setup, shortcuts: Collection[Shortcut]) -> Study:
    study = _unpurged(setup) if "no_purge" in shortcuts else setup.study
    everything = np.arange(len(study.rows))
    if "shuffled_folds" in shortcuts:
        study = replace(study, folds=_shuffled(study, with_holdout="select_on_holdout" in shortcuts))
    elif "select_on_holdout" in shortcuts:
        study = replace(study, folds=[study.final])
    scale_rows = everything if "scale_on_all_rows" in shortcuts else None
    filter_rows = everything if "filter_on_all_rows" in shortcuts else None
    *folds, final = (
        replace(fold, scale_rows=scale_rows, filter_rows=filter_rows) for fold in [*study.folds, study.final]
    )
    return replace(study, folds=folds, final=final)


def _unpurged(setup: Setup) -> Study:
    """The same windows, with every label taken as known at its own row's time."""
    study, frozen_at = setup.study, setup.frozen_at
    timeline = replace(study.rows.timeline, label_available=study.rows.timeline.origin)
    validation = setup.request.validation.model_copy(update={"embargo": 0})
    folds = [make_fold(timeline, validation, start=fold.start, end=fold.end) for fold in study.folds]
    return replace(study, folds=folds, final=final_fold(timeline, validation, frozen_at=frozen_at))


def _shuffled(study: Study, *, with_holdout: bool) -> list[Fold]:
    """Ordinary k-fold. Such a fold has no cutoff, so it is judged at its middle row: `start` is that row's time."""
    origin = study.rows.timeline.origin
    rows = np.arange(len(origin)) if with_holdout else study.final.train
    blocks = np.array_split(np.random.default_rng(study.seed).permutation(rows), max(len(study.folds), 2))
    validations = [np.sort(block) for block in blocks if block.size]
    middles = [int(origin[validation[len(validation) // 2]]) for validation in validations]
    return [
        Fold(middle, middle + 1, np.setdiff1d(rows, validation), validation)
        for middle, validation in zip(middles, validations, strict=True)
    ]
