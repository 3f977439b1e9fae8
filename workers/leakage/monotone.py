"""Whether one column is a monotone function of another, beyond chance."""

import math
from typing import Literal

import numpy as np

from workers.arrays import Floats, Integers

Link = Literal["transform", "threshold"]

# Nearly every pair of columns is cleared on its first rows, without sorting the rest.
GLANCE_ROWS = 300

# Values this close, as a share of the column's range, are the same but for round-off.
TIE = 1e-9


def monotone_link(feature: Floats, target: Floats, *, chance: float, groups: Integers | None = None) -> Link | None:
    """`transform` where the target fixes the feature, `threshold` where only the feature fixes the target.

    The columns are in series order. With `groups`, each group may have a function of its own.
    """
    rows = np.flatnonzero(~np.isnan(feature) & ~np.isnan(target))
    x, y = feature[rows], target[rows]
    group = np.zeros(len(rows), dtype=np.int64) if groups is None else groups[rows]
    if not rows.size or _link(x[:GLANCE_ROWS], y[:GLANCE_ROWS], group[:GLANCE_ROWS]) is None:
        return None
    if groups is not None:
        order = np.argsort(group, kind="stable")
        x, y, group = x[order], y[order], group[order]
    # Two trends are monotone in each other, so only turns count: the rarer of the rises and the falls that both share.
    moves = np.sign(np.diff(y))[(np.abs(np.diff(x)) > TIE * np.ptp(x)) & (np.diff(group) == 0)]
    turns = min(np.count_nonzero(moves > 0), np.count_nonzero(moves < 0))
    choices = len(rows) if groups is None else 2
    return _link(x, y, group) if turns * math.log(choices) > -math.log(chance) else None


def _link(x: Floats, y: Floats, group: Integers) -> Link | None:
    for signed in (x, -x):
        order = np.lexsort((signed, y, group))
        within = np.diff(group[order]) == 0
        steps, is_tied = np.diff(signed[order])[within], np.diff(y[order])[within] == 0
        tolerance = TIE * np.ptp(x)
        if np.all(steps >= -tolerance):
            if np.all(steps[is_tied] <= tolerance):
                return "transform"
            if np.all(steps[~is_tied] > 0):
                return "threshold"
    return None
