"""The rows to average over where not all of them can be.

Unusual rows, such as those in a fat tail or with a rare dummy, are drawn more often and weigh less for it. The draws
are spread evenly over the kinds of unusual row and over the predictions, then dealt into groups whose disagreement
measures the sampling error.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workers.arrays import Floats, Positions
from workers.fingerprint.dependence import Table

GROUPS = 8

# A row this many standard deviations out in some feature is sampled together with its like.
_UNUSUAL = 3.0
_LEAST_ROWS_IN_A_FULL_GROUP = 128


@dataclass(frozen=True)
class Background:
    groups: list[tuple[Positions, Floats]]
    """Rows and their weights, which sum to 1 over all the groups."""
    predictions: Floats
    """Each group's weighted sum of predictions."""
    is_complete: bool

    def __len__(self) -> int:
        return sum(len(rows) for rows, _ in self.groups)


class Sampler:
    def __init__(self, table: Table, prediction: Floats, seed: int) -> None:
        self._table, self._prediction, self._seed = table, prediction, seed
        self._rows = np.flatnonzero(table.share)
        self._share = table.share[self._rows]

    def __len__(self) -> int:
        return len(self._rows)

    def draw(self, size: int) -> Background:
        if size >= len(self):
            groups = np.array_split(self._rows, np.clip(len(self) // _LEAST_ROWS_IN_A_FULL_GROUP, 1, GROUPS))
            return self._background([(rows, self._table.share[rows]) for rows in groups], is_complete=True)
        order, oddness = self._strata
        reached = np.cumsum((self._share * oddness)[order])
        places = (np.arange(size) + np.random.default_rng([self._seed, size]).random(size)) / size
        drawn = order[np.searchsorted(reached, places * reached[-1])]
        rows, weight = self._rows[drawn], 1 / oddness[drawn]
        weight /= weight.sum()
        return self._background(
            [(rows[group::GROUPS], weight[group::GROUPS]) for group in range(GROUPS)], is_complete=False
        )

    def _background(self, groups: list[tuple[Positions, Floats]], *, is_complete: bool) -> Background:
        return Background(groups, np.array([weight @ self._prediction[rows] for rows, weight in groups]), is_complete)

    @cached_property
    def _strata(self) -> tuple[Positions, Floats]:
        """The rows with like beside like, in an order that the table's own does not affect, and how odd each is."""
        prediction, generator = self._prediction[self._rows], np.random.default_rng(0)
        oddness, kind, blend = np.ones(len(self)), np.zeros(len(self)), np.zeros(len(self))
        for feature, values in enumerate(self._table.features.values):
            score = _scores(values[self._rows], self._share, is_category=self._table.is_category(feature))
            kind = np.where(np.abs(score) > np.maximum(oddness, _UNUSUAL), np.copysign(feature + 1, score), kind)
            oddness = np.maximum(oddness, np.abs(score))
            blend += generator.random() * np.nan_to_num(values[self._rows])
        oddness = np.maximum(oddness, np.abs(_scores(prediction, self._share, is_category=False)))
        return np.lexsort((blend, prediction, kind)), oddness


def _scores(values: Floats, share: Floats, *, is_category: bool) -> Floats:
    """Standard scores. A level or a gap scores as a dummy that rare would."""
    gaps = np.isnan(values)
    if is_category:
        level = np.where(gaps, 0, values + 1).astype(np.int64)
        return np.asarray(np.bincount(level, share)[level] ** -0.5)
    present = np.where(gaps, 0.0, share)
    distance = np.nan_to_num(values) / (np.nanmax(np.abs(values), initial=0) or 1)
    distance -= present @ distance / (present.sum() or 1)
    spread = np.sqrt(present @ np.square(distance))
    return np.where(gaps, (share[gaps].sum() or 1) ** -0.5, distance / (spread if spread > 1e-14 else np.inf))
