"""A feature that holds later values themselves, as the median, maximum or minimum of a centred window does."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workers.arrays import Floats, Integers, Positions
from workers.leakage.exhibits import thinned
from workers.leakage.windows import MIN_SAMPLE_ROWS, Layout

# Among values this distinct, another column meets few by chance.
MIN_DISTINCT = 0.9
MIN_MATCHED = 0.8
MIN_AHEAD = 0.15


@dataclass(frozen=True, eq=False)
class Source:
    layout: Layout
    noun: str
    values: Floats
    first_unknown: int
    """The earliest offset at which a value is certainly not yet known."""

    @cached_property
    def _first_seen(self) -> tuple[Floats, Positions]:
        known = np.flatnonzero(~np.isnan(self.values))
        distinct, first = np.unique(self.values[known], return_index=True)
        return (distinct, known[first]) if len(distinct) >= MIN_DISTINCT * len(known) else (distinct[:0], first[:0])

    def _matches(self, feature: Floats, rows: Positions) -> tuple[Positions, Integers]:
        """The rows whose value the source takes nearby, and how many rows later it first does."""
        (distinct, first), entity = self._first_seen, self.layout.series.rows.entity
        at = np.minimum(np.searchsorted(distinct, feature[rows]), len(distinct) - 1)
        leads = first[at] - rows
        matches = (
            (distinct[at] == feature[rows]) & (entity[first[at]] == entity[rows]) & (abs(leads) <= self.layout.reach)
        )
        return rows[matches], leads[matches]

    def foreseen_by(self, feature: Floats) -> tuple[Positions, Integers] | None:
        """The rows in which the feature holds a value before the source has shown it, with their leads."""
        rows = np.flatnonzero(~np.isnan(feature))
        glance = thinned(rows)
        if len(np.unique(feature[glance])) < MIN_SAMPLE_ROWS / 2 or not self._first_seen[0].size:
            return None
        if len(self._matches(feature, glance)[0]) < MIN_MATCHED * len(glance):
            return None
        matched, leads = self._matches(feature, rows)
        is_ahead = leads >= self.first_unknown
        return (matched[is_ahead], leads[is_ahead]) if is_ahead.mean() >= MIN_AHEAD else None
