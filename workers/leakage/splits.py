"""The splits by which the table checks judge: the request's own folds, where the table allows them."""

from dataclasses import replace

import numpy as np

from schemas.problems import InvalidInput
from workers.leakage.audit import Audit
from workers.leakage.series import has_label_time
from workers.selection.setup import LEAD_IN
from workers.tables.clock import NEVER
from workers.tables.folds import Fold, holdout_start, make_folds

RANDOM_FOLDS = 5


def validation_folds(audit: Audit) -> list[Fold]:
    """As positions in the whole table. Empty where the table is too short for them."""
    table = audit.table
    labelled = np.flatnonzero(~np.isnan(table.target) & (table.weight > 0))
    if table.data.time is None:
        # Such rows are ordered by a hash of their cells, so each block is a random sample.
        blocks = np.array_split(np.arange(len(labelled)), RANDOM_FOLDS)
        return [Fold(0, 0, np.delete(labelled, block), labelled[block]) for block in blocks if block.size]
    if not labelled.size:
        return []
    timeline = table.timeline.take(labelled)
    if not has_label_time(table.data):
        timeline = replace(timeline, label_available=timeline.origin)
    try:
        frozen_at = holdout_start(timeline, audit.request.holdout)
        folds = make_folds(timeline, audit.request.validation, frozen_at=frozen_at, lead_in=LEAD_IN)
    except InvalidInput:
        return []
    return [replace(fold, train=labelled[fold.train], validation=labelled[fold.validation]) for fold in folds]


def cutoffs(audit: Audit) -> list[int]:
    """The times at which training rows end and scored rows begin, in order."""
    if audit.table.data.time is None or not (folds := audit.once(validation_folds)):
        return []
    labelled = audit.table.timeline.take(np.flatnonzero(~np.isnan(audit.table.target)))
    starts = [*(fold.start for fold in folds), holdout_start(labelled, audit.request.holdout)]
    return [start for start in starts if start != NEVER]
